"""`rollback`: going back to an earlier revision."""

from dataclasses import dataclass

from orchestrator.memory.rollback import restore
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import revisions


@dataclass(frozen=True)
class RolledBack:
    revision: int  # The new one.
    restores: int
    passed_a_forgetting: bool


def rollback(memory: ProjectMemory, target: int | None) -> RolledBack:
    """Restore a revision; without a target, the one before the last change."""
    restored, number = restore(memory, target)
    passed = revisions.every(memory.db, memory.project.id)[restored:]
    return RolledBack(number, restored, any(each.cause == "forget" for each in passed))
