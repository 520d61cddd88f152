"""The projects that were merged into others."""

from collections.abc import Iterable
from typing import NamedTuple

from orchestrator.store.database import Database


class Merge(NamedTuple):
    source_id: str
    target_id: str
    to_forget: list[str]  # The facts that one side had forgotten, and the other still had.


def add(db: Database, source_id: str, target_id: str, to_forget: Iterable[str]) -> None:
    db.execute("REPLACE INTO merges VALUES (?, ?, ?, 0)", source_id, target_id, " ".join(to_forget))


def was_merged(db: Database, project_id: str) -> bool:
    return bool(db.value("SELECT 1 FROM merges WHERE source_id = ?", project_id))


def parts_of(db: Database, project_id: str) -> list[str]:
    """A project, and all that have gone into it."""
    query = """
        WITH RECURSIVE parts (id) AS (
            SELECT ? UNION SELECT source_id FROM merges JOIN parts ON target_id = id
        )
        SELECT id FROM parts
    """
    return [id_ for [id_] in db.execute(query, project_id)]


def unfinished(db: Database) -> list[Merge]:
    rows = db.execute("SELECT source_id, target_id, to_forget FROM merges WHERE NOT is_finished")
    return [Merge(source, target, ids.split()) for source, target, ids in rows.fetchall()]


def mark_finished(db: Database, source_id: str) -> None:
    db.execute("UPDATE merges SET is_finished = 1, to_forget = '' WHERE source_id = ?", source_id)
