"""Waiting for background work, and having the deferred part done at once."""

import math
import time
from collections.abc import Callable

from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.wake import DONE, Errand
from orchestrator.jobs.outcome import Outcome, gravest
from orchestrator.project import Project
from orchestrator.store import capture, events, jobs, milestones, unconverted
from orchestrator.store.database import Database


def drain(
    data_dir: DataDir, db: Database, project: Project, timeout: float | None, progress: Callable[[str], None]
) -> Outcome:
    """Start a worker that honours no wait, and wait for it.

    It is a process of its own, so that giving up the wait wastes none of its work.
    """
    started_at, milestone = time.time(), milestones.latest(db)
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    shown = events.last_id(db)
    has_ended = False
    unconverted.retry_all(db)
    with Errand("main", data_dir, "now") as worker:
        while not has_ended:
            has_ended = worker.ends_within(0.05)
            shown = _show_launches(db, shown, progress)
            if not has_ended and time.monotonic() > deadline:
                return Outcome("running")
    if worker.last_line != DONE:
        return Outcome("error", "worker_failed", data_dir.read_problem() or "The worker was killed.")
    left = [
        job
        for job in jobs.unfinished(db)
        if job.project_id == project.id or (job.finished_at or 0) >= started_at
    ]
    outcomes = [Outcome.of_job(job) for job in left if not capture.is_paused(db, job.project_id)]
    outcomes += [Outcome("error", "convert_failed", each) for each in unconverted.problems(db).values()]
    worked = milestones.has_completed_work(db, after=milestone)
    return gravest([*outcomes, Outcome("completed" if worked else "idle")])


def _show_launches(db: Database, shown: int, progress: Callable[[str], None]) -> int:
    """Show the launches that were logged after the event `shown`. Returns the id of the last event."""
    for id_, event in events.after(db, shown):
        shown = id_
        if event["event"] == "started":
            progress(f"Running {event['stage']} for {event['project']} with {event['agent']}")
    return shown
