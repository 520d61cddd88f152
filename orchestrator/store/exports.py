"""The files in which the user wants a project's rules kept up to date."""

import os
from pathlib import Path

from orchestrator.store import places, safeguards
from orchestrator.store.database import Database


def of_project(db: Database, project_id: str) -> list[Path]:
    """Without the files at a place that it has left, which may be another repository's now."""
    stays = places.of_project(db, project_id)
    left = {each.path for each in stays if not each.moved_to} - {
        each.path for each in stays if not each.until
    }
    return [file for file in _files(db, project_id) if not any(map(file.is_relative_to, left))]


def _files(db: Database, project_id: str) -> list[Path]:
    rows = db.execute("SELECT path FROM exports WHERE project_id = ?", project_id)
    return [Path(os.fsdecode(row[0])) for row in rows]


def follow(db: Database, project_id: str, old: Path, new: Path) -> None:
    """Find a project's files again after it has moved."""
    for file in _files(db, project_id):
        if file.is_relative_to(old):
            remove(db, file)
            add(db, project_id, new / file.relative_to(old))


def add(db: Database, project_id: str, path: Path) -> None:
    with db.transaction():
        db.execute("INSERT OR REPLACE INTO exports VALUES (?, ?)", os.fsencode(path), project_id)
        safeguards.save(db)


def remove(db: Database, path: Path) -> None:
    with db.transaction():
        db.execute("DELETE FROM exports WHERE path = ?", os.fsencode(path))
        safeguards.save(db)
