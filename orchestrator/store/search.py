"""The full-text index of facts and summaries."""

import time

from orchestrator.store.database import Database
from orchestrator.store.facts import COLUMNS, LAPSE_SECONDS, Fact

# Only the newest matches are ranked, so a common word costs the same however much is stored.
CANDIDATES = 1000


def expression(terms: list[str], operator: str) -> str:
    return f" {operator} ".join(f'"{term}"' for term in terms)


def matching_facts(
    db: Database, project_ids: tuple[str, str], match: str, *, everything: bool
) -> list[tuple[float, str, Fact]]:
    """Each with its rank (lower is better) and its project."""
    query = (
        f"SELECT bm25(fact_index), project_id, {COLUMNS}"
        " FROM fact_index CROSS JOIN facts ON seq = fact_index.rowid"
        " WHERE fact_index MATCH ? AND project_id IN (?, ?) "
        " AND (? OR (trusted AND state != 'retired' AND (kind != 'ask' OR said_at >= ?)))"
        " ORDER BY fact_index.rowid DESC LIMIT ?"
    )
    rows = db.execute(query, match, *project_ids, everything, time.time() - LAPSE_SECONDS, CANDIDATES)
    return [(rank, project_id, Fact(*values)) for rank, project_id, *values in rows]


def newest_rows(db: Database, project_id: str, match: str, limit: int, *, only_live: bool) -> list[int]:
    """The rows of a project's trusted, unretired facts that match."""
    query = (
        "SELECT seq FROM fact_index CROSS JOIN facts ON seq = fact_index.rowid"
        " WHERE fact_index MATCH ? AND project_id = ? AND trusted AND state IN ('live', ?) AND kind != 'ask'"
        " ORDER BY fact_index.rowid DESC LIMIT ?"
    )
    return [row[0] for row in db.execute(query, match, project_id, "live" if only_live else "pending", limit)]


def facts_in_rows(db: Database, rows: list[int]) -> list[Fact]:
    query = f"SELECT {COLUMNS} FROM facts WHERE seq IN ({', '.join('?' * len(rows))})"
    return [Fact(*values) for values in db.execute(query, *rows)]


def matching_summaries(
    db: Database, project_id: str, match: str, *, everything: bool
) -> list[tuple[float, str, str, float, str]]:
    """Rank, thread, tool, time and text. A summary may repeat what its session's facts were held back for."""
    query = (
        "SELECT bm25(summary_index), thread_id, tool, until_at, text FROM summary_index"
        " CROSS JOIN summaries ON summaries.id = summary_index.rowid"
        " JOIN sessions ON sessions.id = session_id"
        " WHERE summary_index MATCH ? AND project_id = ?2 AND (?4 OR thread_id NOT IN ("
        "  SELECT thread_id FROM facts"
        "  WHERE project_id = ?2 AND state IN ('pending', 'retired') AND trusted = 0))"
        " ORDER BY summary_index.rowid DESC LIMIT ?3"
    )
    return [tuple(row) for row in db.execute(query, match, project_id, CANDIDATES, everything)]
