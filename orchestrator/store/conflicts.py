"""Pairs of facts that may contradict each other."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from orchestrator.store.database import Database

_PAIR = "project_id = ?1 AND older IN (?2, ?3) AND newer IN (?2, ?3)"  # In either order.


class Conflict(NamedTuple):
    older: str
    newer: str


def add(db: Database, project_id: str, conflicts: Iterable[Conflict]) -> None:
    """Note each pair. One that the user has settled stays settled."""
    insert = (
        "INSERT INTO conflicts (project_id, older, newer) SELECT ?1, ?2, ?3"
        f" WHERE NOT EXISTS (SELECT 1 FROM conflicts WHERE {_PAIR})"
    )
    db.execute_many(insert, ((project_id, *conflict) for conflict in conflicts))


def unsettled(db: Database, project_id: str) -> list[Conflict]:
    """The pairs of which both facts stand. A fact that was said again may have become the newer."""
    query = (
        "SELECT older, newer, first.said_at > second.said_at FROM conflicts"
        " JOIN facts AS first ON (first.project_id, first.id) = (conflicts.project_id, older)"
        " JOIN facts AS second ON (second.project_id, second.id) = (conflicts.project_id, newer)"
        " WHERE conflicts.project_id = ? AND NOT is_settled"
        " AND 'retired' NOT IN (first.state, second.state) ORDER BY second.seq, first.seq"
    )
    return [
        Conflict(newer, older) if has_turned else Conflict(older, newer)
        for older, newer, has_turned in db.execute(query, project_id)
    ]


def settle(db: Database, project_id: str, conflict: Conflict, revision: int) -> None:
    """Note that the user keeps both."""
    db.execute(
        f"UPDATE conflicts SET is_settled = 1, settled_in = ?4 WHERE {_PAIR}", project_id, *conflict, revision
    )


def settle_only_in(db: Database, project_id: str, revisions: list[int]) -> None:
    """Let just the verdicts of these revisions hold."""
    db.execute(
        "UPDATE conflicts SET is_settled = settled_in IN (SELECT value FROM json_each(?))"
        " WHERE project_id = ? AND settled_in IS NOT NULL",
        *(json.dumps(revisions), project_id),
    )
