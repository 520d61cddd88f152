"""`log`: the latest events."""

from typing import Any

from orchestrator.memory.root import ProjectMemory
from orchestrator.store import events


def log(memory: ProjectMemory, limit: int, *, all_projects: bool) -> list[dict[str, Any]]:
    """The events, oldest first. Beside `time`, `project` and `event`, each kind has fields of its own."""
    return events.latest(memory.db, None if all_projects else memory.project.id, limit)
