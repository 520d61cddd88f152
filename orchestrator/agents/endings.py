"""What the end of a launch means for its job, and what the launch cost."""

from orchestrator.agents.causes import classify
from orchestrator.errors import WAIT_REASONS, JobError
from orchestrator.hosts.driver import Finished, Launch, Reply
from orchestrator.text.plain import one_line, shorten
from orchestrator.text.redaction import redact


def problem(name: str, launch: Launch, finished: Finished, reply: Reply, *, slept: bool) -> JobError | None:
    """The error that a launch ended in, if any. `slept` is whether the machine was suspended meanwhile."""
    if finished.end == "flooded":
        return JobError("agent_failed", f"{name} printed without end and was stopped.")
    if finished.end == "stopped":
        return JobError("agent_failed", f"{name} was stopped by a signal.")
    reason = reply.reason or (classify(launch.agent, reply.error, reply.status) if reply.error else None)
    if slept and reason is None and (reply.error or finished.end == "timeout"):
        return JobError("unavailable", f"{name} was cut off when this machine went to sleep.")
    # A CLI that is still retrying at the deadline has said what it waits for.
    if finished.end == "timeout" and reason not in WAIT_REASONS:
        return JobError(
            "timeout",
            f"{name} did not finish in {launch.timeout:g} s. If it needs longer, raise timeout_seconds.",
        )
    if finished.is_cut and not launch.writes:  # In write mode the files are the answer.
        return JobError("bad_reply", f"{name} answered with over 2 MB. Nothing was stored.")
    if reply.error is None:
        return None
    said = shorten(one_line(redact(reply.error)), 400)
    match reason:
        case "auth":
            return JobError("auth", f"{name} is not logged in: {said} {launch.agent.login or ''}".strip())
        case "quota":
            return JobError("quota", f"{name} has reached a usage limit: {said}")
        case "unavailable":
            return JobError("unavailable", f"{name} cannot reach its model for now: {said}")
        case _:
            return JobError(reason or "agent_failed", f"{name} failed: {said}")


def was_free(launch: Launch, reply: Reply, error: JobError | None) -> bool:
    """Whether a launch that reported no tokens was turned away before any model ran."""
    if error is None or reply.was_answered or not (error.is_wait or error.reason == "no_model"):
        return False
    # In write mode a limit can strike after several paid steps, which not every CLI reports.
    return reply.tokens == 0 or not launch.writes or error.reason != "quota"
