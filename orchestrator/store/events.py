"""The log of what happened. It holds ids, counts and reasons, never a transcript's words."""

import json
import sqlite3
import time
from collections.abc import Mapping
from typing import Any, Literal

from orchestrator.store.database import Database
from orchestrator.text.plain import iso_time

MAX_EVENTS = 5000

Event = Literal[
    "captured",
    "coalesced",
    "hurried",
    "started",
    "completed",
    "skipped",
    "waiting",
    "failed",
    "cancelled",
    "fell_back",
    "damaged",
    "injected",
    "stopped",
    "sent_back",
    "imported",
    "rewound",
    "paused",
    "resumed",
    "edited",
    "remembered",
    "replaced",
    "enforced",
    "corrected",
    "settled",
    "approved",
    "rejected",
    "forgotten",
    "rolled_back",
    "synced",
    "recovered",
    "moved",
    "merged",
    "removed",
]


def add(
    db: Database, project_id: str | None, event: Event, details: Mapping[str, object], at: float | None = None
) -> None:
    """Log an event without its empty details, and drop the oldest past the cap."""
    kept = {name: value for name, value in details.items() if value not in (None, "", [], {})}
    with db.transaction():
        newest = db.value(
            "INSERT INTO events (at, project_id, event, details) VALUES (?, ?, ?, ?) RETURNING id",
            *(at or time.time(), project_id, event, json.dumps(kept)),
        )
        db.execute("DELETE FROM events WHERE id <= ?", newest - MAX_EVENTS)


def latest(db: Database, project_id: str | None, limit: int) -> list[dict[str, Any]]:
    """The last events of a project, with those that belong to none; oldest first."""
    rows = db.execute(
        "SELECT * FROM events WHERE ?1 IS NULL OR project_id IS NULL OR project_id = ?1"
        " ORDER BY at DESC, id DESC LIMIT ?2",
        *(project_id, min(limit, MAX_EVENTS)),
    ).fetchall()
    return [_event(row) for row in reversed(rows)]


def _event(row: sqlite3.Row) -> dict[str, Any]:
    about = {"time": iso_time(row["at"]), "project": row["project_id"], "event": row["event"]}
    return about | dict(json.loads(row["details"]))


def last_id(db: Database) -> int:
    return int(db.value("SELECT max(id) FROM events") or 0)


def after(db: Database, id_: int) -> list[tuple[int, dict[str, Any]]]:
    return [(row["id"], _event(row)) for row in db.execute("SELECT * FROM events WHERE id > ?", id_)]


def last_at(db: Database, project_id: str, event: Event) -> float:
    query = "SELECT max(at) FROM events WHERE project_id = ? AND event = ?"
    return float(db.value(query, project_id, event) or 0)


def last_time(db: Database, event: Event, host: str) -> str | None:
    at = db.value(
        "SELECT max(at) FROM events WHERE event = ? AND json_extract(details, '$.tool') = ?", event, host
    )
    return iso_time(at) if at else None
