"""The projects that have memory."""

import os

from orchestrator.project import Project
from orchestrator.store import places
from orchestrator.store.database import Database


def register(db: Database, project: Project) -> None:
    db.execute("INSERT OR IGNORE INTO projects VALUES (?, ?, 0)", project.id, os.fsencode(project.root))


def known(db: Database) -> list[Project]:
    """Each at its main root."""
    moved = {row[0] for row in db.execute("SELECT project_id FROM places WHERE moved_to IS NOT NULL")}
    rows = db.execute("SELECT root, id FROM projects WHERE id != 'global' ORDER BY id").fetchall()
    found = [Project(os.fsdecode(root), id_) for root, id_ in rows]
    return [_with_former_roots(db, each) if each.id in moved else each for each in found]


def _with_former_roots(db: Database, project: Project) -> Project:
    stays = [each for each in places.at(db, project.root) if each.project_id == project.id]
    return places.project_of(db, stays[-1]) if stays else project


def without_a_place(db: Database) -> list[Project]:
    """Those of earlier versions, and folders outside git that have only just got memory."""
    query = "SELECT root, id FROM projects WHERE id != 'global' AND id NOT IN (SELECT project_id FROM places)"
    return [Project(os.fsdecode(root), id_) for root, id_ in db.execute(query).fetchall()]


def is_known(db: Database, project: Project) -> bool:
    return main_root(db, project.id) is not None


def main_root(db: Database, project_id: str) -> str | None:
    root = db.value("SELECT root FROM projects WHERE id = ?", project_id)
    return None if root is None else os.fsdecode(root)


def set_main_root(db: Database, project_id: str, root: str) -> None:
    db.execute("UPDATE projects SET root = ? WHERE id = ?", os.fsencode(root), project_id)


def version(db: Database, project: Project) -> int:
    return int(db.value("SELECT version FROM projects WHERE id = ?", project.id) or 0)


def count_facts(db: Database, project_id: str) -> int:
    """Those that stand, whether or not they have been filed."""
    query = (
        "SELECT count(*) FROM facts WHERE project_id = ? AND state IN ('pending', 'live') AND kind != 'ask'"
    )
    return int(db.value(query, project_id))
