"""Possible conflicts: two facts that both stay until the user keeps one or both."""

import hashlib
from dataclasses import dataclass

from orchestrator.memory import replacing
from orchestrator.memory.book import Book
from orchestrator.memory.reconcile import changing
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import conflicts, facts
from orchestrator.store.conflicts import Conflict
from orchestrator.store.facts import Fact


@dataclass(frozen=True)
class Pair:
    older: Fact
    newer: Fact

    @property
    def id(self) -> str:
        """The same whichever of the two is newer."""
        return hashlib.sha256(" ".join(sorted([self.older.id, self.newer.id])).encode()).hexdigest()[:12]


def waiting(memory: ProjectMemory) -> list[Pair]:
    """The pairs that the user has yet to settle. Two facts that have become one entry are none."""
    db, project_id = memory.db, memory.project.id
    if not (unsettled := conflicts.unsettled(db, project_id)):
        return []
    merged = [{*each.entry.ids} for each in Book(memory.head_files()).placed() if len(each.entry.ids) > 1]
    pairs = []
    for conflict in unsettled:
        older, newer = (facts.get(db, project_id, id_) for id_ in conflict)
        if older and newer and not any(ids.issuperset(conflict) for ids in merged):
            pairs.append(Pair(older, newer))
    return pairs


def settle(memory: ProjectMemory, pair: Pair, leaving: Fact | None) -> bool:
    """Keep both facts, or all but the one `leaving`, as a revision. False if the conflict has ended."""
    with changing(memory):
        if pair.id not in {each.id for each in waiting(memory)}:
            return False
        book, retired = Book(memory.head_files()), {}
        if leaving:
            kept = pair.newer if leaving.id == pair.older.id else pair.older
            retired = replacing.retirements(memory, [leaving], kept.id)
            replacing.take_out(memory, book, retired.keys())
        details = {"item": pair.id, "retired": [*retired]}
        number = memory.commit(
            book.files(), cause="review", author="user", retired=retired, event="settled", details=details
        )
        if not leaving:
            conflicts.settle(memory.db, memory.project.id, Conflict(pair.older.id, pair.newer.id), number)
    return True
