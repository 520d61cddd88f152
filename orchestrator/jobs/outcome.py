"""How a job, or a whole run, ended."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from orchestrator.errors import JobError, Reason
from orchestrator.store.jobs import ABANDONED, Job

Status = Literal["error", "waiting", "running", "completed", "idle"]
_GRAVEST_FIRST: tuple[Status, ...] = ("error", "waiting", "running", "completed", "idle")


@dataclass(frozen=True)
class Outcome:
    status: Status
    reason: Reason | None = None
    message: str | None = None

    @classmethod
    def of_error(cls, error: JobError, thread_id: str = "") -> "Outcome":
        if error.is_wait:
            return cls("waiting", error.reason, str(error))
        return cls("error", error.reason, f"Session {thread_id}: {error}" if thread_id else str(error))

    @classmethod
    def of_job(cls, job: Job) -> "Outcome":
        """How an unfinished job stands."""
        if job.state == "running":
            from orchestrator.jobs.lease import is_held  # Brings psutil, which `status` seldom needs.

            return cls("running") if is_held(job) else cls.of_error(ABANDONED)
        if job.state == "queued":
            return cls("waiting", "deferred", "Queued. `afterword drain` does it now.")
        return cls("error" if job.state == "error" else "waiting", job.reason, job.message)


def gravest(outcomes: Iterable[Outcome]) -> Outcome:
    return min(outcomes, key=lambda outcome: _GRAVEST_FIRST.index(outcome.status), default=Outcome("idle"))
