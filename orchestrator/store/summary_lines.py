"""Which facts the user put into the summary by hand."""

from collections.abc import Iterable

from orchestrator.store.database import Database


def added_by_user(db: Database, project_id: str) -> set[str]:
    return {
        row[0] for row in db.execute("SELECT fact_id FROM summary_lines WHERE project_id = ?", project_id)
    }


def note_edit(db: Database, project_id: str, *, added: Iterable[str], removed: Iterable[str]) -> None:
    db.execute_many("INSERT OR IGNORE INTO summary_lines VALUES (?, ?)", ((project_id, id_) for id_ in added))
    delete = "DELETE FROM summary_lines WHERE project_id = ? AND fact_id = ?"
    db.execute_many(delete, ((project_id, id_) for id_ in removed))
