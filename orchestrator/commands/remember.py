"""`remember`: saving one fact now."""

from typing import TypedDict

from orchestrator.memory import control
from orchestrator.memory.root import ProjectMemory

Remembered = TypedDict("Remembered", {"id": str, "text": str, "source": str, "global": bool})


def remember(memory: ProjectMemory, text: str, *, by_agent: bool) -> Remembered:
    fact = control.remember(memory, text, by_agent=by_agent)
    return {"id": fact.id, "text": fact.text, "source": fact.source, "global": memory.project.is_global}
