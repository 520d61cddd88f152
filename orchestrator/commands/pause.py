"""`pause` and `resume`. Each returns the project that it acted on, or None for every project."""

from orchestrator.errors import AfterwordError
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import Project
from orchestrator.store import capture, events


def pause(memory: ProjectMemory, *, everywhere: bool) -> Project | None:
    """Stop learning. A run in flight notices, and stops too."""
    scope = None if everywhere else memory.project.id
    capture.pause(memory.db, scope)
    events.add(memory.db, scope, "paused", {})
    return None if everywhere else memory.project


def resume(memory: ProjectMemory, *, everywhere: bool) -> Project | None:
    """Start learning again. Raises if a pause of every project still covers this one."""
    scope = None if everywhere else memory.project.id
    capture.resume(memory.db, scope)
    if capture.is_paused(memory.db, memory.project.id):
        raise AfterwordError("Capture is paused everywhere. Run `afterword resume --all`.")
    events.add(memory.db, scope, "resumed", {})
    return None if everywhere else memory.project
