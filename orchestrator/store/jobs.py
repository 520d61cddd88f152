"""Jobs as leased rows. Whoever holds the token owns the job; nothing else decides that."""

import os
import secrets
import time
from dataclasses import dataclass
from typing import Literal, NamedTuple

from orchestrator.errors import JobError, Reason
from orchestrator.settings.stages import Stage
from orchestrator.store.database import Database

MAX_TRIES = 3
BACK_OFF_SECONDS = (120, 900)
WAIT_SECONDS = {"auth": 900, "quota": 3600, "agent_missing": 900}
MIN_WAIT_SECONDS, MAX_WAIT_SECONDS = 120, 3600
ABANDONED = JobError("lease_lost", "The worker that ran this job died or froze. Its input is kept.")

State = Literal["queued", "running", "waiting", "error", "done"]


class JobKey(NamedTuple):
    project_id: str
    stage: Stage
    thread_id: str = ""


@dataclass(frozen=True)
class Job:
    project_id: str
    stage: Stage
    thread_id: str
    path: bytes | None
    state: State
    dirty: int  # How often input has arrived.
    claimed: int  # What `dirty` was when the run took its input.
    token: str | None
    owner: str | None
    lease_until: float | None
    tries: int
    next_attempt: float | None
    reason: Reason | None
    message: str | None
    finished_at: float | None
    stuck_since: float | None

    @property
    def key(self) -> JobKey:
        return JobKey(self.project_id, self.stage, self.thread_id)

    @property
    def is_deferred(self) -> bool:
        return self.state == "waiting" and self.reason == "deferred"


_IS = "project_id = ? AND stage = ? AND thread_id = ?"
_RELEASED = "token = NULL, owner = NULL, lease_until = NULL"


def get(db: Database, key: JobKey) -> Job | None:
    row = db.row(f"SELECT * FROM jobs WHERE {_IS}", *key)
    return Job(*row) if row else None


def unfinished(db: Database, project_id: str | None = None) -> list[Job]:
    query = (
        "SELECT * FROM jobs WHERE state IN ('queued', 'running', 'waiting', 'error')"
        " AND project_id = coalesce(?, project_id) ORDER BY finished_at DESC"
    )
    return [Job(*row) for row in db.execute(query, project_id)]


def last_finished_at(db: Database, project_id: str) -> float | None:
    at: float | None = db.value("SELECT max(finished_at) FROM jobs WHERE project_id = ?", project_id)
    return at


def mark_dirty(db: Database, key: JobKey, path: str | None = None) -> None:
    """Note new input. A failed job gets fresh tries; a waiting one goes on waiting."""
    db.execute(
        "INSERT INTO jobs (project_id, stage, thread_id, path, state, dirty) VALUES (?, ?, ?, ?, 'queued', 1)"
        " ON CONFLICT DO UPDATE SET dirty = dirty + 1, tries = 0, path = coalesce(excluded.path, path),"
        "  next_attempt = iif(state = 'waiting', next_attempt, NULL),"
        "  state = iif(state IN ('done', 'error'), 'queued', state)",
        *key,
        path and os.fsencode(path),
    )


def claim(db: Database, key: JobKey, owner: str, lease_seconds: float) -> str:
    """Take the job, from whoever had it. A run that was abandoned counts as a try."""
    token = secrets.token_hex(16)
    db.execute(
        "UPDATE jobs SET tries = tries + (state = 'running'), state = 'running', claimed = dirty,"
        f" token = ?, owner = ?, lease_until = ? WHERE {_IS}",
        *(token, owner, time.time() + lease_seconds, *key),
    )
    return token


def renew(db: Database, key: JobKey, token: str, lease_seconds: float) -> bool:
    update = f"UPDATE jobs SET lease_until = ? WHERE {_IS} AND token = ?"
    return db.execute(update, time.time() + lease_seconds, *key, token).rowcount == 1


def finish(db: Database, key: JobKey, token: str) -> bool:
    """End the job, unless input arrived during the run: then keep the lease and return False."""
    with db.transaction():
        if db.execute(
            f"UPDATE jobs SET claimed = dirty WHERE {_IS} AND token = ? AND dirty > claimed", *key, token
        ).rowcount:
            return False
        db.execute(
            f"UPDATE jobs SET state = 'done', {_RELEASED}, tries = 0, next_attempt = NULL, reason = NULL,"
            f" message = NULL, stuck_since = NULL, finished_at = ? WHERE {_IS} AND token = ?",
            *(time.time(), *key, token),
        )
    return True


def fail(db: Database, key: JobKey, token: str | None, error: JobError, *, back_off: bool = True) -> None:
    """Record a failure or a wait. With no token, it applies only to a job that nobody holds."""
    with db.transaction():
        job = get(db, key)
        if job is None or job.token != token:
            return
        now = time.time()
        next_attempt: float | None
        if error.is_wait:
            state, tries = "waiting", job.tries
            next_attempt = error.retry_at or now + _wait_seconds(job, error.reason, now)
        else:
            state, tries = "error", job.tries + 1
            if tries >= MAX_TRIES:
                next_attempt = None
            else:
                next_attempt = now + BACK_OFF_SECONDS[tries - 1] if back_off else now
        db.execute(
            f"UPDATE jobs SET state = ?, {_RELEASED}, tries = ?, next_attempt = ?, reason = ?, message = ?,"
            f" finished_at = ?, stuck_since = ? WHERE {_IS}",
            *(state, tries, next_attempt, error.reason, str(error), now, job.stuck_since or now, *key),
        )


def _wait_seconds(job: Job, reason: str, now: float) -> float:
    """How long to wait. An outage may last a minute or a week, so its wait is as long as it has lasted."""
    if reason == "unavailable":
        return min(max(now - (job.stuck_since or now), MIN_WAIT_SECONDS), MAX_WAIT_SECONDS)
    return WAIT_SECONDS.get(reason, MAX_WAIT_SECONDS)


def release(db: Database, key: JobKey, token: str) -> None:
    """Give the job back untouched."""
    db.execute(f"UPDATE jobs SET state = 'queued', {_RELEASED} WHERE {_IS} AND token = ?", *key, token)


def discard(db: Database, key: JobKey) -> None:
    db.execute(f"DELETE FROM jobs WHERE {_IS} AND state != 'running'", *key)


def settle(db: Database, key: JobKey) -> None:
    """Close a job that turned out to have nothing left to do."""
    db.execute(
        "UPDATE jobs SET state = 'done', tries = 0, next_attempt = NULL, reason = NULL, message = NULL,"
        f" stuck_since = NULL WHERE {_IS} AND state IN ('queued', 'waiting', 'error')",
        *key,
    )


def defer(db: Database, key: JobKey, until: float, message: str) -> None:
    """Put off a job that could run, or is put off already."""
    db.execute(
        "UPDATE jobs SET state = 'waiting', reason = 'deferred', next_attempt = ?, message = ?"
        f" WHERE {_IS} AND state != 'running'"
        " AND (state = 'queued' OR reason = 'deferred' OR next_attempt <= ?)",
        *(until, message, *key, time.time()),
    )


def hurry(db: Database, key: JobKey) -> None:
    """Queue a job that was put off."""
    db.execute(
        f"UPDATE jobs SET state = 'queued' WHERE {_IS} AND state = 'waiting' AND reason = 'deferred'", *key
    )


def retry_all(db: Database) -> None:
    """Queue whatever failed or waits, since new settings may be its cure."""
    db.execute(
        "UPDATE jobs SET state = 'queued', tries = 0"
        " WHERE state IN ('waiting', 'error') AND reason != 'deferred'"
    )
