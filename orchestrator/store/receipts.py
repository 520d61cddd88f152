"""Reading the evidence of facts."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from orchestrator.store.database import Database
from orchestrator.store.facts import Quote, Source


@dataclass(frozen=True)
class Receipt:
    fact_id: str
    turn_key: int
    thread_id: str
    host: str | None
    source: Source
    said_at: float
    quotes: tuple[Quote, ...]


def _select(db: Database, condition: str, *values: object) -> list[Receipt]:
    query = (
        "SELECT fact_id, turn_key, thread_id, tool, source, said_at, quotes FROM receipts"
        f" LEFT JOIN sessions USING (project_id, thread_id) WHERE project_id = ? AND {condition} "
        "ORDER BY said_at"
    )
    return [
        Receipt(id_, key, thread_id, host, source, at, tuple(Quote(**quote) for quote in json.loads(quotes)))
        for id_, key, thread_id, host, source, at, quotes in db.execute(query, *values)
    ]


def of_fact(db: Database, project_id: str, fact_id: str) -> list[Receipt]:
    return _select(db, "fact_id = ?", project_id, fact_id)


def of_project(db: Database, project_id: str) -> list[Receipt]:
    return _select(db, "1", project_id)


def count_by_fact(db: Database, project_id: str) -> dict[str, int]:
    query = "SELECT fact_id, count(*) FROM receipts WHERE project_id = ? GROUP BY fact_id"
    return {row[0]: row[1] for row in db.execute(query, project_id)}


def count_repeated_rules(db: Database, project_id: str) -> int:
    query = "SELECT count(DISTINCT fact_id) FROM receipts WHERE project_id = ? AND was_in_memory"
    return int(db.value(query, project_id))


def repetitions(db: Database, project_id: str) -> list[tuple[str, float]]:
    """Each time that the user said a rule which memory already held: its id, and when."""
    query = "SELECT fact_id, said_at FROM receipts WHERE project_id = ? AND was_in_memory"
    return [(id_, at) for id_, at in db.execute(query, project_id)]


def note_repetition(db: Database, project_id: str, older_id: str, later_id: str) -> None:
    """Two rules turned out to be one. The later was a repetition if the older was known by then."""
    db.execute(
        "UPDATE receipts SET was_in_memory = 1 WHERE project_id = ?1 AND fact_id = ?3 AND source = 'user'"
        " AND said_at > (SELECT learned_at FROM facts WHERE project_id = ?1 AND id = ?2)",
        *(project_id, older_id, later_id),
    )


def facts_of_turns(db: Database, project_id: str, turn_keys: Iterable[int]) -> list[str]:
    query = "SELECT fact_id FROM receipts WHERE project_id = ? AND turn_key = ?"
    return sorted({row[0] for key in turn_keys for row in db.execute(query, project_id, key)})


def remove(db: Database, project_id: str, fact_id: str, turn_keys: Iterable[int]) -> None:
    db.execute_many(
        "DELETE FROM receipts WHERE project_id = ? AND fact_id = ? AND turn_key = ?",
        ((project_id, fact_id, key) for key in turn_keys),
    )


def copy(db: Database, project_id: str, from_id: str, to_id: str) -> None:
    """Give a fact the evidence of the one that it rewords. A repetition still counts only once."""
    db.execute(
        "INSERT OR IGNORE INTO receipts SELECT project_id, ?, turn_key, thread_id, source, said_at, quotes, 0"
        " FROM receipts WHERE project_id = ? AND fact_id = ?",
        *(to_id, project_id, from_id),
    )
