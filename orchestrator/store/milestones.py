"""Whether a forgetting or completed work came after some point. A trigger records both."""

from orchestrator.store.database import Database


def latest(db: Database) -> int:
    """The number to pass as `after` later on."""
    return int(db.value("SELECT coalesce(max(number), 0) FROM milestones"))


def has_forgotten(db: Database, project_id: str, *, after: int) -> bool:
    """Whether anything was forgotten in the project or in global memory."""
    query = "SELECT 1 FROM milestones WHERE number > ? AND kind = 'forgotten' AND project_id IN (?, 'global')"
    return bool(db.value(query, after, project_id))


def call_off_work(db: Database, project_id: str) -> None:
    """Stop the project's runs as a forgetting does, since they have its old state in mind."""
    db.execute("REPLACE INTO milestones (project_id, kind) VALUES (?, 'forgotten')", project_id)


def has_completed_work(db: Database, *, after: int) -> bool:
    """Whether a chunk was read or a batch was published, in any project."""
    return bool(db.value("SELECT 1 FROM milestones WHERE number > ? AND kind = 'completed'", after))
