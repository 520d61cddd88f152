"""`drain`: waiting for background work, and having what was deferred done now."""

from collections.abc import Callable
from dataclasses import dataclass

from orchestrator.commands import status
from orchestrator.jobs.outcome import Outcome
from orchestrator.memory.root import ProjectMemory
from orchestrator.worker import drain as worker


@dataclass(frozen=True)
class DrainReport:
    outcome: Outcome
    state: status.State


def drain(memory: ProjectMemory, timeout: float | None, progress: Callable[[str], None]) -> DrainReport:
    """Drain every project, and report on this one."""
    outcome = worker.drain(memory.data_dir, memory.db, memory.project, timeout, progress)
    return DrainReport(outcome, status.state_of(memory.db, memory.data_dir, [memory.project], outcome))
