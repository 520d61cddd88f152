"""Every launch of an agent, and what it cost."""

import time
from dataclasses import dataclass

from orchestrator.store.database import Database

DAY_SECONDS = 86_400

# A launch that was turned away before any model ran costs nothing, so it does not use up the day.
_SPENDING = (
    "SELECT count(*), coalesce(sum(tokens), 0), min(started_at) FROM ledger"
    " WHERE (tokens > 0 OR outcome IS NULL) AND "
)


@dataclass(frozen=True)
class Spending:
    runs: int
    tokens: int
    oldest_at: float | None


def last_day(db: Database, project_id: str | None = None) -> Spending:
    """What counts towards the budget."""
    condition = "started_at > ? AND project_id = coalesce(?, project_id) AND own_ceiling IS NULL"
    return _spending(db, condition, time.time() - DAY_SECONDS, project_id)


def last_day_outside_budget(db: Database) -> Spending:
    return _spending(db, "started_at > ? AND own_ceiling IS NOT NULL", time.time() - DAY_SECONDS)


def in_all(db: Database, project_id: str) -> Spending:
    return _spending(db, "project_id = ?", project_id)


def under_ceiling(db: Database, ceiling_id: str) -> Spending:
    return _spending(db, "own_ceiling = ?", ceiling_id)


def _spending(db: Database, condition: str, *values: object) -> Spending:
    return Spending(*db.execute(_SPENDING + condition, *values).fetchall()[0])


def pull_back_from_the_future(db: Database) -> None:
    """Date to now what a clock that ran ahead has dated later, so that it counts for only a day."""
    db.execute("UPDATE ledger SET started_at = ?1 WHERE started_at > ?1 + 60", time.time())


def open_entry(
    db: Database, project_id: str, stage: str, agent: str, estimate: int, ceiling_id: str | None
) -> int:
    """Record a launch at its estimate, so that it counts even if it never reports back."""
    insert = (
        "INSERT INTO ledger (project_id, stage, agent, started_at, tokens, estimated, own_ceiling)"
        " VALUES (?, ?, ?, ?, ?, 1, ?) RETURNING id"
    )
    return int(db.value(insert, project_id, stage, agent, time.time(), estimate, ceiling_id))


def close_entry(db: Database, entry: int, outcome: str, tokens: int, *, estimated: bool) -> None:
    update = "UPDATE ledger SET ended_at = ?, outcome = ?, tokens = ?, estimated = ? WHERE id = ?"
    db.execute(update, time.time(), outcome, tokens, estimated, entry)


def carry_over(present: Database, restored: Database) -> None:
    """Add the last day's launches to a database that takes this one's place, so that the budget holds."""
    since = time.time() - DAY_SECONDS
    for row in present.execute("SELECT * FROM ledger WHERE started_at > ?", since):
        restored.execute("DELETE FROM ledger WHERE started_at = ?", row["started_at"])
        restored.execute(f"INSERT INTO ledger VALUES (NULL{', ?' * (len(row) - 1)})", *row[1:])


def tokens_by_day(db: Database, project_id: str) -> dict[str, int]:
    query = (
        "SELECT date(started_at, 'unixepoch', 'localtime'), sum(tokens) FROM ledger"
        " WHERE project_id = ? GROUP BY 1"
    )
    return dict(db.execute(query, project_id).fetchall())
