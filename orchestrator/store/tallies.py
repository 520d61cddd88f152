"""Whether each host's sessions still give typed turns. If not, its format has probably changed."""

import time

from orchestrator.store.database import Database

_RECENT_SECONDS = 30 * 86_400
_LATEST_SESSIONS = 3
_LEAST_SESSIONS = 2  # One session may well hold only a plan, or a command without arguments.


def save(db: Database, host: str, thread_id: str, active_at: float, *, has_typed_turns: bool) -> None:
    insert = "INSERT OR REPLACE INTO transcript_tallies VALUES (?, ?, ?, ?)"
    db.execute(insert, host, thread_id, active_at, has_typed_turns)


def hosts_without_typed_turns(db: Database) -> list[str]:
    """The hosts whose latest sessions all had answers, and nothing that counted as typed."""
    query = """
        SELECT host FROM (
            SELECT *, row_number() OVER (PARTITION BY host ORDER BY active_at DESC) AS place
            FROM transcript_tallies WHERE active_at > ?
        ) WHERE place <= ? GROUP BY host HAVING count(*) >= ? AND NOT max(has_typed_turns)"""
    rows = db.execute(query, time.time() - _RECENT_SECONDS, _LATEST_SESSIONS, _LEAST_SESSIONS)
    return [row["host"] for row in rows]
