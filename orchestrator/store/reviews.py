"""The user's verdicts on skills, each for one exact content."""

from orchestrator.store.database import Database


def verdicts(db: Database, project_id: str) -> dict[str, bool]:
    """Whether it was approved, by digest."""
    return {
        row[0]: bool(row[1])
        for row in db.execute("SELECT digest, approved FROM skill_reviews WHERE project_id = ?", project_id)
    }


def give(db: Database, project_id: str, digest: str, *, approved: bool) -> None:
    db.execute("INSERT OR REPLACE INTO skill_reviews VALUES (?, ?, ?)", project_id, digest, approved)
