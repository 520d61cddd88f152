"""Pairs of facts that may contradict each other."""

from collections.abc import Iterable
from typing import NamedTuple

from orchestrator.store.database import Database


class Conflict(NamedTuple):
    older: str
    newer: str


def add(db: Database, project_id: str, conflicts: Iterable[Conflict]) -> None:
    """Note each pair. One that the user has settled stays settled."""
    insert = "INSERT OR IGNORE INTO conflicts (project_id, older, newer) VALUES (?, ?, ?)"
    db.execute_many(insert, ((project_id, *conflict) for conflict in conflicts))
