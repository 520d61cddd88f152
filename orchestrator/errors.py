"""Every error that is meant for the user. Its message names the cause and the fix."""

from typing import Literal

# Why a launch or a job failed, or waits. The codes are stored, and `--json` prints them, so none is renamed.
Reason = Literal[
    # Launching an agent.
    "agent_failed",
    "agent_missing",
    "auth",
    "bad_reply",
    "budget",
    "context_overflow",
    "no_model",
    "no_sandbox",
    "no_writes",
    "quota",
    "timeout",
    "unavailable",
    # Reading a session.
    "bad_transcript",
    "convert_failed",
    "unknown_format",
    "unreadable",
    # The gate.
    "inputs_modified",
    "memory_missing",
    "no_progress",
    "unsafe_output",
    # Any job.
    "deferred",
    "internal",
    "io_error",
    "lease_lost",
    "sync_failed",
    "worker_failed",
]

# These pass by themselves or when the user acts, so they use up none of a job's tries.
WAIT_REASONS: tuple[Reason, ...] = ("auth", "quota", "unavailable", "budget", "agent_missing", "deferred")


class AfterwordError(Exception):
    exit_code = 1


class UsageError(AfterwordError):
    """Bad arguments or settings."""

    exit_code = 2


class JobError(AfterwordError):
    """A job could not finish. `reason` is a stable code for programs."""

    def __init__(self, reason: Reason, message: str, retry_at: float | None = None) -> None:
        super().__init__(message)
        self.reason = reason
        self.retry_at = retry_at

    @property
    def is_wait(self) -> bool:
        return self.reason in WAIT_REASONS


class Cancelled(Exception):
    """The work was called off. Its input is kept."""
