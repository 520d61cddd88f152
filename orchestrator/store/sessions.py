"""Sessions and their stage-1 summaries."""

import json
from collections.abc import Container
from dataclasses import dataclass
from typing import Final

from orchestrator.store.database import Database
from orchestrator.text.terms import indexed

IMPORTED: Final = "imported"


@dataclass(frozen=True)
class Session:
    id: int
    project_id: str
    thread_id: str
    host: str
    slug: str
    active_at: float


@dataclass(frozen=True)
class Summary:
    reader: str
    text: str
    from_at: float
    until_at: float
    level: int = 1
    id: int = 0


def find(db: Database, project_id: str, thread_id: str) -> Session | None:
    row = db.row("SELECT * FROM sessions WHERE project_id = ? AND thread_id = ?", project_id, thread_id)
    return Session(*row) if row else None


def of_project(db: Database, project_id: str) -> list[Session]:
    return [Session(*row) for row in db.execute("SELECT * FROM sessions WHERE project_id = ?", project_id)]


def add_summary(
    db: Database, project_id: str, thread_id: str, host: str, slug: str, summary: Summary
) -> None:
    """Add a summary in place of those that it outdates: an earlier import, or an earlier reading."""
    session_id = db.value(
        "INSERT INTO sessions (project_id, thread_id, tool, slug, active_at) VALUES (?, ?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET active_at = max(active_at, excluded.active_at),"
        "  slug = iif(excluded.slug = '', slug, excluded.slug), tool = iif(tool = ?, excluded.tool, tool)"
        " RETURNING id",
        *(project_id, thread_id, host, slug, summary.until_at, IMPORTED),
    )
    db.execute(
        "DELETE FROM summaries WHERE session_id = ?1 AND (reader = ?2 OR (reader, ?2) = ('builtin', 'model'))"
        " AND (reader = ?5 OR (from_at <= ?4 AND until_at >= ?3))",
        *(session_id, summary.reader, summary.from_at, summary.until_at, IMPORTED),
    )
    _insert(db, session_id, summary, [])


def _insert(db: Database, session_id: int, summary: Summary, sources: list[int]) -> int:
    id_: int = db.value(
        "INSERT INTO summaries (session_id, reader, text, from_at, until_at, level, sources)"
        " VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
        session_id,
        summary.reader,
        summary.text,
        summary.from_at,
        summary.until_at,
        summary.level,
        json.dumps(sources),
    )
    db.execute("INSERT INTO summary_index (rowid, terms) VALUES (?, ?)", id_, indexed(summary.text))
    return id_


def add_merged(db: Database, session: Session, group: list[Summary], text: str) -> None:
    merged = Summary(
        group[-1].reader, text, min(each.from_at for each in group), group[-1].until_at, group[0].level + 1
    )
    id_ = _insert(db, session.id, merged, [each.id for each in group])
    db.execute_many("UPDATE summaries SET merged_into = ? WHERE id = ?", ((id_, each.id) for each in group))


def _summaries(db: Database, condition: str, value: int) -> list[Summary]:
    query = f"SELECT reader, text, from_at, until_at, level, id FROM summaries WHERE {condition}"
    return [Summary(*row) for row in db.execute(f"{query} ORDER BY until_at, id", value)]


def summaries(db: Database, session: Session) -> list[Summary]:
    """Those that are not merged into another: together they cover the session once."""
    return _summaries(db, "session_id = ? AND merged_into IS NULL", session.id)


def sources(db: Database, merged: Summary) -> list[Summary]:
    return _summaries(
        db, "id IN (SELECT value FROM json_each((SELECT sources FROM summaries WHERE id = ?)))", merged.id
    )


def count(db: Database, project_id: str) -> int:
    return int(db.value("SELECT count(*) FROM sessions WHERE project_id = ?", project_id))


def last_host(db: Database, project_id: str, among: Container[str]) -> str | None:
    query = "SELECT tool FROM sessions WHERE project_id = ? GROUP BY tool ORDER BY max(active_at) DESC"
    return next((row[0] for row in db.execute(query, project_id).fetchall() if row[0] in among), None)
