"""Every error that is meant for the user. Its message names the cause and the fix."""

# These pass by themselves or when the user acts, so they use up none of a job's tries.
WAIT_REASONS = frozenset({"auth", "quota", "unavailable", "budget", "agent_missing", "deferred"})


class AfterwordError(Exception):
    exit_code = 1


class UsageError(AfterwordError):
    """Bad arguments or settings."""

    exit_code = 2


class JobError(AfterwordError):
    """A job could not finish. `reason` is a stable code for programs."""

    def __init__(self, reason: str, message: str, retry_at: float | None = None) -> None:
        super().__init__(message)
        self.reason = reason
        self.retry_at = retry_at

    @property
    def is_wait(self) -> bool:
        return self.reason in WAIT_REASONS


class Cancelled(Exception):
    """The work was called off. Its input is kept."""
