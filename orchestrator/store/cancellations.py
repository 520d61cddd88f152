"""Whether work was called off after it began. Rows are counted, since the clock may jump."""

from typing import NamedTuple

from orchestrator.store import milestones
from orchestrator.store.database import Database


class Mark(NamedTuple):
    """The latest milestone and the latest pause when some work began."""

    milestone: int
    pause: int


def mark(db: Database) -> Mark:
    return Mark(milestones.latest(db), db.value("SELECT coalesce(max(rowid), 0) FROM pauses"))


def has_forgotten(db: Database, since: Mark, project_id: str) -> bool:
    return milestones.has_forgotten(db, project_id, after=since.milestone)


def has_paused(db: Database, since: Mark, project_id: str, session_scope: str) -> bool:
    """Whether a pause began that covers the project or the session, even if it is over."""
    query = "SELECT 1 FROM pauses WHERE rowid > ? AND (project_id IS NULL OR project_id IN (?, ?))"
    return bool(db.value(query, since.pause, project_id, session_scope))
