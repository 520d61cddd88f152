"""Holding a job: taking it, keeping it with a heartbeat, and clearing up after whoever lost it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.errors import JobError
from orchestrator.hook.data_dir import DataDir
from orchestrator.jobs import leftovers, processes
from orchestrator.store import jobs
from orchestrator.store.database import Database

if TYPE_CHECKING:
    from orchestrator.settings.schema import Consolidate

_STOP_SECONDS = 3


@dataclass
class Lease:
    db: Database
    key: jobs.JobKey
    token: str
    timing: "Consolidate"
    check_cancelled: Callable[[], None]
    _renewed_at: float = field(default_factory=time.time)

    def beat(self) -> None:
        """The heartbeat: renew the lease when that is due, and raise once the work must stop. Call often."""
        self.check_cancelled()
        if abs(time.time() - self._renewed_at) >= self.timing.heartbeat_seconds:
            self.confirm()

    def renew(self) -> bool:
        """Extend the lease. False if another worker has taken the job."""
        self._renewed_at = time.time()
        return jobs.renew(self.db, self.key, self.token, self.timing.lease_seconds)

    def confirm(self) -> None:
        """Renew the lease, or raise if it is lost. Inside a transaction, it then holds until the commit."""
        if not self.renew():
            raise JobError(
                "lease_lost", "Another worker took this job over; this run's result was discarded."
            )


def is_held(job: jobs.Job) -> bool:
    return (
        job.state == "running"
        and time.time() < (job.lease_until or 0)
        and not processes.has_died(job.owner or "")
    )


def scratch_dir(data_dir: DataDir, token: str) -> Path:
    return data_dir.launches / token


def acquire(
    db: Database,
    data_dir: DataDir,
    key: jobs.JobKey,
    timing: "Consolidate",
    check_cancelled: Callable[[], None],
) -> Lease | None:
    """Take the job, and end what its last holder left running. None if another worker holds it."""
    with db.transaction():
        before = jobs.get(db, key)
        if before is None:
            jobs.mark_dirty(db, key)
        elif is_held(before):
            return None
        token = jobs.claim(db, key, processes.own_identity(), timing.lease_seconds)
    if before and before.token:
        end_run(data_dir, before.token)
    return Lease(db, key, token, timing, check_cancelled)


def end_run(data_dir: DataDir, token: str) -> None:
    """End the processes of the run that held this token, and remove its files."""
    processes.end_all(lambda: processes.marked(token))
    leftovers.clean_up(scratch_dir(data_dir, token))


@contextmanager
def stopping_runs(db: Database, data_dir: DataDir, project_id: str) -> Iterator[None]:
    """Around a change that takes a project's jobs away. Its runs may notice, or else are ended."""
    scratches = [scratch_dir(data_dir, job.token) for job in jobs.unfinished(db, project_id) if job.token]
    yield
    deadline = time.monotonic() + _STOP_SECONDS
    while any(each.exists() for each in scratches) and time.monotonic() < deadline:
        time.sleep(0.05)
    end_abandoned_runs(db, data_dir)


def end_abandoned_runs(db: Database, data_dir: DataDir) -> None:
    """End the agents of workers that died, and remove their prompts, whether or not their jobs run again."""
    launched = {folder.name for folder in data_dir.launches.glob("*")}
    for job in jobs.unfinished(db):
        if job.token and is_held(job):
            launched.discard(job.token)
        elif job.token:
            with db.transaction():
                if jobs.get(db, job.key) != job:
                    launched.discard(job.token)
                    continue
                jobs.fail(db, job.key, job.token, jobs.ABANDONED, back_off=False)
    for token in launched:
        end_run(data_dir, token)
