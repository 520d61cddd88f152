"""`remember`: saving one fact now."""

from collections.abc import Iterable
from typing import TypedDict

from orchestrator.errors import UsageError
from orchestrator.memory import control, replacing
from orchestrator.memory.lookup import Hit
from orchestrator.memory.root import ProjectMemory
from orchestrator.store.fact_edits import Traits
from orchestrator.store.facts import fact_id

Remembered = TypedDict(
    "Remembered",
    {"id": str, "text": str, "source": str, "global": bool, "replaced": list[Hit], "close": list[Hit]},
)


def remember(
    memory: ProjectMemory,
    text: str,
    *,
    by_agent: bool,
    shared: bool = False,
    replaces: Iterable[str] = (),
    traits: Traits | None = None,
) -> Remembered:
    """Save a fact in the project, or in global memory. It can replace entries of either."""
    target = memory.shared if shared else memory
    replaced = replacing.find(memory, replaces, fact_id(control.entry_text(text)))
    if by_agent and any(
        scope.project.is_global or fact.is_guarded for scope, old in replaced.items() for fact in old
    ):
        raise UsageError(
            "An agent cannot replace the user's words, or a pinned or global entry. Nothing was changed."
        )
    if any(fact.private for old in replaced.values() for fact in old):
        traits = Traits(private=True) | (traits or {})
    fact = control.remember(target, text, by_agent=by_agent, replaces=replaced.get(target, []), traits=traits)
    for scope in replaced.keys() - {target}:
        replacing.supersede(scope, replaced[scope], fact.id, "remember")
    return {
        "id": fact.id,
        "text": fact.text,
        "source": fact.source,
        "global": target.project.is_global,
        "replaced": replacing.report(replaced),
        "close": replacing.close_entries(memory, fact.text),
    }
