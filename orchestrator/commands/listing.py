"""`list`: every entry, and whether and why sessions get it."""

from pathlib import Path
from typing import get_args

from orchestrator.hook.check_shape import Flags
from orchestrator.hook.repository import working_tree
from orchestrator.memory.lookup import Hit, hit
from orchestrator.memory.root import ProjectMemory
from orchestrator.recall.delivery import Deliveries, Way
from orchestrator.store import checks, facts, habits


class Listed(Hit):
    """A fact, as `list --json` prints it."""

    sessions: int
    when: str | None
    pinned: bool
    private: bool
    check: Flags | None
    delivery: Way
    reason: str


def entries(memory: ProjectMemory, directory: Path, *, everything: bool) -> list[Listed]:
    """The project's facts, global memory's and a submodule's outer rules, by how they arrive and by rank."""
    deliveries = Deliveries(memory, (working_tree(str(directory)), memory.project.root))
    listed: list[Listed] = []
    for scope in dict.fromkeys([memory, memory.shared, *memory.outer]):
        db, project_id = scope.db, scope.project.id
        sessions, enforced = habits.sessions_by_fact(db, project_id), checks.of_project(db, project_id)
        if scope in (memory, memory.shared):
            shown = list(facts.every(db, project_id) if everything else facts.standing(db, project_id))
            enforced = deliveries.outer_checks | enforced
        else:
            shown = [rule for owner, rule in deliveries.outer_rules.values() if owner == scope]
            enforced = deliveries.outer_checks
        for fact in shown:
            if fact.text and (everything or fact.kind != "ask"):
                way, reason = deliveries.of(fact)
                listed.append(
                    {
                        **hit(fact, project_id),
                        "sessions": sessions.get(fact.id, 0),
                        "when": fact.applies_when,
                        "pinned": bool(fact.pinned),
                        "private": bool(fact.private),
                        "check": enforced.get(fact.id),
                        "delivery": way,
                        "reason": reason,
                    }
                )
    ranks = {id_: place for place, id_ in enumerate(deliveries.ranked)}
    ways = get_args(Way)
    return sorted(listed, key=lambda each: (ways.index(each["delivery"]), ranks.get(each["id"], len(ranks))))
