"""Later words that were taken to contradict a fact."""

from collections.abc import Iterable
from typing import NamedTuple

from orchestrator.store.database import Database
from orchestrator.store.facts import Source


class Objection(NamedTuple):
    fact_id: str
    turn_key: int
    thread_id: str
    speaker: Source
    said_at: float
    quote: str  # Empty if its words were forgotten.


_SELECT = f"SELECT {', '.join(f'objections.{name}' for name in Objection._fields)} FROM objections"


def add(db: Database, project_id: str, objection: Objection, *, is_open: bool) -> None:
    db.execute("INSERT INTO objections VALUES (?, ?, ?, ?, ?, ?, ?, ?)", project_id, *objection, is_open)


def of_fact(db: Database, project_id: str, fact_id: str) -> list[Objection]:
    """Oldest first."""
    query = f"{_SELECT} WHERE project_id = ? AND fact_id = ? ORDER BY said_at"
    return [Objection(*row) for row in db.execute(query, project_id, fact_id)]


def of_project(db: Database, project_id: str) -> list[Objection]:
    """Oldest first."""
    return [
        Objection(*row) for row in db.execute(f"{_SELECT} WHERE project_id = ? ORDER BY said_at", project_id)
    ]


def count_in_session(db: Database, project_id: str, thread_id: str) -> int:
    query = "SELECT count(*) FROM objections WHERE project_id = ? AND thread_id = ?"
    return int(db.value(query, project_id, thread_id))


def waiting(db: Database, project_id: str) -> list[Objection]:
    """The latest open one for each fact that still stands and has not been said again since."""
    query = (
        f"{_SELECT} JOIN facts ON (facts.project_id, id) = (objections.project_id, fact_id)"
        " WHERE objections.project_id = ? AND is_open AND state != 'retired'"
        " AND facts.said_at < objections.said_at ORDER BY objections.said_at"
    )
    return list({row["fact_id"]: Objection(*row) for row in db.execute(query, project_id)}.values())


def close(db: Database, project_id: str, fact_id: str) -> None:
    db.execute("UPDATE objections SET is_open = 0 WHERE project_id = ? AND fact_id = ?", project_id, fact_id)


def remove_of_turns(db: Database, project_id: str, turn_keys: Iterable[int]) -> set[str]:
    """Remove what was said in these turns. Returns the ids of the facts that it was said against."""
    delete = "DELETE FROM objections WHERE project_id = ? AND turn_key = ? RETURNING fact_id"
    return {row[0] for key in turn_keys for row in db.execute(delete, project_id, key).fetchall()}
