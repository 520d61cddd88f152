"""The projects that have memory."""

import os

from orchestrator.project import Project
from orchestrator.store.database import Database


def register(db: Database, project: Project) -> None:
    db.execute("INSERT OR IGNORE INTO projects VALUES (?, ?, 0)", project.id, os.fsencode(project.root))


def known(db: Database) -> list[Project]:
    return [
        Project(os.fsdecode(row["root"]))
        for row in db.execute("SELECT root FROM projects WHERE id != 'global' ORDER BY id")
    ]


def is_known(db: Database, project: Project) -> bool:
    return bool(db.value("SELECT 1 FROM projects WHERE id = ?", project.id))


def version(db: Database, project: Project) -> int:
    return int(db.value("SELECT version FROM projects WHERE id = ?", project.id) or 0)
