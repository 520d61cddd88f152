"""Whether work was called off after it began. Rows are counted, since the clock may jump."""

from typing import NamedTuple

from orchestrator.store import events
from orchestrator.store.database import Database


class Mark(NamedTuple):
    event: int
    pause: int


def mark(db: Database) -> Mark:
    return Mark(events.last_id(db), db.value("SELECT coalesce(max(rowid), 0) FROM pauses"))


def has_forgotten(db: Database, since: Mark, project_id: str) -> bool:
    query = "SELECT 1 FROM events WHERE id > ? AND event = 'forgotten' AND project_id IN (?, 'global')"
    return bool(db.value(query, since.event, project_id))


def has_paused(db: Database, since: Mark, project_id: str, session_scope: str) -> bool:
    query = "SELECT 1 FROM pauses WHERE rowid > ? AND (project_id IS NULL OR project_id IN (?, ?))"
    return bool(db.value(query, since.pause, project_id, session_scope))
