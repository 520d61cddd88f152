"""The detached worker: DATA CONFIG and the descriptor of its lock, or `now` for a drain."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from orchestrator.agents.runtime import cancelled_by_signals
from orchestrator.errors import AfterwordError
from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.environment import provider_environment
from orchestrator.hook.wake import DONE, try_lock
from orchestrator.jobs.lease import is_held
from orchestrator.memory.database_repair import explain, open_database
from orchestrator.store import jobs
from orchestrator.text.plain import one_line
from orchestrator.worker.schedule import BackgroundSchedule
from orchestrator.worker.spool import remove_old_files, spooled

_TOUCH_SECONDS = 5


def main(data: str, config: str, lock: str) -> int:
    """Work until nothing is due, and return an exit code. The next session is told of a fault."""
    data_dir = DataDir(data, config)
    try:
        with closing(open_database(data_dir)) as db, cancelled_by_signals() as cancelled:
            if lock == "now":
                _drain(BackgroundSchedule(data_dir, db, "drain", cancelled), cancelled)
            else:
                _serve(BackgroundSchedule(data_dir, db, "hook", cancelled), cancelled, int(lock))
        remove_old_files(data_dir.states)
        remove_old_files(str(data_dir.submitted))
    except Exception as error:
        line = f"Background work has stopped: {one_line(_cause(data_dir, error))}"
        with suppress(OSError):
            data_dir.write_problem(line)
        return 1
    print(DONE)
    return 0


def _cause(data_dir: DataDir, error: Exception) -> str:
    if isinstance(error, sqlite3.DatabaseError):
        return explain(data_dir, error)
    if isinstance(error, AfterwordError | OSError):
        return str(error)
    return f"internal error ({type(error).__name__})."


def _serve(schedule: BackgroundSchedule, cancelled: threading.Event, lock: int | None) -> None:
    """Work for the hooks, under the lock that one of them handed over."""
    while lock is not None:
        with _holding(lock):
            schedule.run()
        # A hook that came just now found the lock held, and counts on us.
        if cancelled.is_set() or not spooled(schedule.spools()):
            return
        lock = try_lock(schedule.data_dir.lock(provider_environment(schedule.data_dir)))


@contextmanager
def _holding(lock: int) -> Iterator[None]:
    """Touch the lock every few seconds, to show that we are alive, and let go of it at the end."""
    done = threading.Event()

    def keep_fresh() -> None:
        while not done.wait(_TOUCH_SECONDS):
            os.utime(lock)

    os.set_inheritable(lock, False)
    toucher = threading.Thread(target=keep_fresh)
    toucher.start()
    try:
        yield
    finally:
        done.set()
        toucher.join()
        os.close(lock)


def _drain(schedule: BackgroundSchedule, cancelled: threading.Event) -> None:
    """Wait for the other workers, and do all that they leave."""
    is_done = False
    while not cancelled.is_set():
        if _others_are_busy(schedule):
            is_done = False
            time.sleep(0.05)
        elif is_done and not spooled(schedule.spools()):
            return
        else:
            schedule.run()
            is_done = True


def _others_are_busy(schedule: BackgroundSchedule) -> bool:
    for spool in schedule.spools():
        if (lock := try_lock(schedule.data_dir.lock(spool.name))) is None:
            return True
        os.close(lock)
    return any(map(is_held, jobs.unfinished(schedule.db)))
