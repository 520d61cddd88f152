"""The detached worker: DATA CONFIG and the descriptor of its lock, or `now` for a drain."""

import os
import sqlite3
import threading
import time
from contextlib import closing, suppress

from orchestrator.agents.runtime import on_signals
from orchestrator.errors import AfterwordError
from orchestrator.hook import json_files
from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.environment import provider_environment
from orchestrator.hook.wake import DONE, try_lock
from orchestrator.jobs.lease import is_held
from orchestrator.memory.database_repair import explain, open_database
from orchestrator.store import jobs
from orchestrator.text.plain import one_line
from orchestrator.worker.schedule import Scheduler
from orchestrator.worker.spool import remove_old_files, spooled

_TOUCH_SECONDS = 5


def _keep_fresh(lock: int, done: threading.Event) -> None:
    while not done.wait(_TOUCH_SECONDS):
        os.utime(lock)


def _serve(scheduler: Scheduler, name: str, lock: int | None) -> None:
    while lock is not None:
        os.set_inheritable(lock, False)
        done = threading.Event()
        toucher = threading.Thread(target=_keep_fresh, args=(lock, done))
        toucher.start()
        try:
            scheduler.run()
        finally:
            done.set()
            toucher.join()
            os.close(lock)
        # A hook that came just now found the lock held, and counts on us.
        has_more = spooled(scheduler.spools()) and not scheduler.cancelled.is_set()
        lock = try_lock(scheduler.data_dir.lock(name)) if has_more else None


def _others_are_busy(scheduler: Scheduler) -> bool:
    for spool in scheduler.spools():
        if (lock := try_lock(scheduler.data_dir.lock(spool.name))) is None:
            return True
        os.close(lock)
    return any(map(is_held, jobs.unfinished(scheduler.db)))


def _drain(scheduler: Scheduler) -> None:
    is_done = False
    while not scheduler.cancelled.is_set():
        if _others_are_busy(scheduler):
            is_done = False
            time.sleep(0.05)
        elif is_done and not spooled(scheduler.spools()):
            return
        else:
            scheduler.run()
            is_done = True


def main(data: str, config: str, mode: str) -> None:
    data_dir = DataDir(data, config)
    name = provider_environment()
    try:
        with closing(open_database(data_dir)) as db:
            scheduler = Scheduler(data_dir, db, None if mode == "now" else name)
            with on_signals(scheduler.cancelled.set):
                if mode == "now":
                    _drain(scheduler)
                else:
                    _serve(scheduler, name, int(mode))
            remove_old_files(scheduler.data_dir.states)
            remove_old_files(str(data_dir.submitted))
    except Exception as error:
        if isinstance(error, sqlite3.DatabaseError):
            cause = explain(data_dir, error)
        else:
            cause = (
                str(error)
                if isinstance(error, AfterwordError | OSError)
                else f"internal error ({type(error).__name__})."
            )
        with suppress(OSError):
            json_files.write(data_dir.problem, {"line": f"Background work has stopped: {one_line(cause)}"})
    else:
        print(DONE)
