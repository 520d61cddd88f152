"""Taking back what was learned from turns that the user rewound after they were read."""

from collections.abc import Iterator
from dataclasses import replace

from orchestrator.memory import control
from orchestrator.memory.reconcile import changing
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import events, facts, habits, jobs, objections, receipts, transcripts
from orchestrator.store.database import Database
from orchestrator.store.facts import Retirement


def keys_to_take_back(db: Database, project_id: str, rewound_keys: list[int]) -> set[int]:
    return {key for key in rewound_keys if transcripts.was_read(db, project_id, key, "builtin")}


def take_back(memory: ProjectMemory, rewound_keys: list[int], habit_sessions: int) -> bool:
    """Retire each fact that only these turns gave, and bring back what they took away.

    The turns then count as unread, so this happens once. Returns whether any had been read.
    """
    db, project_id = memory.db, memory.project.id
    if not (keys := keys_to_take_back(db, project_id, rewound_keys)):
        return False
    with changing(memory):
        retired, asks = {}, []
        for id_ in receipts.facts_of_turns(db, project_id, keys):
            fact = facts.get(db, project_id, id_)
            if fact is None:
                continue
            standing = [each for each in receipts.of_fact(db, project_id, id_) if each.turn_key not in keys]
            if any(each.source == fact.source for each in standing):
                receipts.remove(db, project_id, id_, keys)
                is_habit = fact.kind == "habit" and fact.state != "retired"
                if is_habit and not habits.has_recurred(db, project_id, id_, habit_sessions):
                    asks.append(replace(fact, kind="ask", state="pending"))
            elif fact.state != "retired" and not fact.pinned:
                retired[id_] = Retirement("rewound")
        restored = [id_ for successor in retired for id_ in _displaced(memory, successor, keys)]
        disputed = (
            facts.get(db, project_id, id_) for id_ in objections.remove_of_turns(db, project_id, keys)
        )
        restored += [fact.id for fact in disputed if fact and fact.retired_as == "contradicted"]
        leaving = retired | {ask.id: Retirement("rewound") for ask in asks}
        control.apply_from_elsewhere(memory, [], leaving, cause="rewind", author="user")
        for ask in asks:
            facts.save(db, project_id, ask)
        facts.make_pending(db, project_id, restored)
        transcripts.mark_unread(db, project_id, keys)
        if restored:
            jobs.mark_dirty(db, jobs.JobKey(project_id, "consolidate"))
        if retired:
            events.add(db, project_id, "rewound", {"retired": sorted(retired), "restored": restored})
    return True


def _displaced(memory: ProjectMemory, successor: str, keys: set[int]) -> Iterator[str]:
    """The facts that a rewound one superseded, looking past those that were rewound with it."""
    for old in facts.superseded_by(memory.db, memory.project.id, successor):
        evidence = receipts.of_fact(memory.db, memory.project.id, old.id)
        if evidence and all(each.turn_key in keys for each in evidence):
            yield from _displaced(memory, old.id, keys)
        elif old.text:
            yield old.id
