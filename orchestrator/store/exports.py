"""The files in which the user wants a project's rules kept up to date."""

import os
from pathlib import Path

from orchestrator.store import backup
from orchestrator.store.database import Database


def of_project(db: Database, project_id: str) -> list[Path]:
    return [
        Path(os.fsdecode(row[0]))
        for row in db.execute("SELECT path FROM exports WHERE project_id = ?", project_id)
    ]


def add(db: Database, project_id: str, path: Path) -> None:
    with db.transaction():
        db.execute("INSERT OR REPLACE INTO exports VALUES (?, ?)", os.fsencode(path), project_id)
        backup.save(db)


def remove(db: Database, path: Path) -> None:
    with db.transaction():
        db.execute("DELETE FROM exports WHERE path = ?", os.fsencode(path))
        backup.save(db)
