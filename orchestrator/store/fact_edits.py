"""The user's changes to a fact's traits, kept with their revisions for `history`, `why` and `rollback`."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any, TypedDict, cast

from orchestrator.store import facts
from orchestrator.store.database import Database
from orchestrator.store.facts import Fact, Kind


class Traits(TypedDict, total=False):
    """New values for some fields of a fact."""

    applies_when: str | None
    pinned: bool
    private: bool
    kind: Kind
    protected: bool
    text: str  # Only another spelling, which has the same id.


@dataclass(frozen=True)
class FactEdit:
    number: int
    made_at: float
    fact_id: str
    name: str
    now: Any


def differing(fact: Fact, traits: Traits) -> Traits:
    """Those of the traits that the fact does not have yet."""
    return cast(Traits, {name: value for name, value in traits.items() if getattr(fact, name) != value})


def apply(db: Database, project_id: str, number: int, fact_id: str, traits: Traits) -> None:
    """Give a fact these traits, as part of a revision."""
    fact = facts.get(db, project_id, fact_id)
    if fact and (changed := differing(fact, traits)):
        db.execute_many(
            "INSERT INTO fact_edits VALUES (?, ?, ?, ?, ?, ?)",
            ((project_id, number, fact_id, name, getattr(fact, name), now) for name, now in changed.items()),
        )
        facts.save(db, project_id, replace(fact, **changed))


def traits_at(db: Database, project_id: str, number: int) -> dict[str, Traits]:
    """For each fact, what the traits that were changed since a revision were at the time."""
    query = "SELECT fact_id, name, was FROM fact_edits WHERE project_id = ? AND number > ? ORDER BY number"
    found: dict[str, Any] = defaultdict(dict)
    for id_, name, was in db.execute(query, project_id, number):
        found[id_].setdefault(name, was)
    return dict(found)


def _select(db: Database, condition: str, *values: object) -> list[FactEdit]:
    query = (
        "SELECT number, made_at, fact_id, name, now FROM fact_edits JOIN revisions USING (project_id, number)"
        f" WHERE project_id = ? AND {condition} ORDER BY number, fact_id, name"
    )
    return [FactEdit(*row) for row in db.execute(query, *values)]


def of_fact(db: Database, project_id: str, fact_id: str) -> list[FactEdit]:
    return _select(db, "fact_id = ?", project_id, fact_id)


def of_project(db: Database, project_id: str) -> list[FactEdit]:
    return _select(db, "1", project_id)


def of_revision(db: Database, project_id: str, number: int) -> list[FactEdit]:
    return _select(db, "number = ?", project_id, number)
