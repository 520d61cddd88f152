"""Sessions and their stage-1 summaries."""

from dataclasses import dataclass

from orchestrator.store.database import Database
from orchestrator.terms import indexed

IMPORTED = "imported"


@dataclass(frozen=True)
class Session:
    id: int
    project_id: str
    thread_id: str
    tool: str
    slug: str
    active_at: float


@dataclass(frozen=True)
class Summary:
    reader: str
    text: str
    from_at: float
    until_at: float


def find(db: Database, project_id: str, thread_id: str) -> Session | None:
    row = db.row("SELECT * FROM sessions WHERE project_id = ? AND thread_id = ?", project_id, thread_id)
    return Session(*row) if row else None


def of_project(db: Database, project_id: str) -> list[Session]:
    return [Session(*row) for row in db.execute("SELECT * FROM sessions WHERE project_id = ?", project_id)]


def add_summary(
    db: Database, project_id: str, thread_id: str, tool: str, slug: str, summary: Summary
) -> None:
    """Add a summary in place of those that it outdates: an earlier import, or an earlier reading."""
    session_id = db.value(
        "INSERT INTO sessions (project_id, thread_id, tool, slug, active_at) VALUES (?, ?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET active_at = max(active_at, excluded.active_at),"
        "  slug = iif(excluded.slug = '', slug, excluded.slug), tool = iif(tool = ?, excluded.tool, tool)"
        " RETURNING id",
        *(project_id, thread_id, tool, slug, summary.until_at, IMPORTED),
    )
    db.execute(
        "DELETE FROM summaries WHERE session_id = ?1 AND (reader = ?2 OR (reader, ?2) = ('builtin', 'model'))"
        " AND (reader = ?5 OR (from_at >= ?3 AND until_at <= ?4))",
        *(session_id, summary.reader, summary.from_at, summary.until_at, IMPORTED),
    )
    id_ = db.value(
        "INSERT INTO summaries (session_id, reader, text, from_at, until_at) VALUES (?, ?, ?, ?, "
        "?) RETURNING id",
        *(session_id, summary.reader, summary.text, summary.from_at, summary.until_at),
    )
    db.execute("INSERT INTO summary_index (rowid, terms) VALUES (?, ?)", id_, indexed(summary.text))


def summaries(db: Database, session: Session) -> list[Summary]:
    query = "SELECT reader, text, from_at, until_at FROM summaries WHERE session_id = ? ORDER BY until_at, id"
    return [Summary(*row) for row in db.execute(query, session.id)]


def count(db: Database, project_id: str) -> int:
    return int(db.value("SELECT count(*) FROM sessions WHERE project_id = ?", project_id))


def last_tool(db: Database, project_id: str) -> str | None:
    query = "SELECT tool FROM sessions WHERE project_id = ? AND tool != ? ORDER BY active_at DESC LIMIT 1"
    tool: str | None = db.value(query, project_id, IMPORTED)
    return tool
