"""Where each project stands, and where it stood before."""

import os
from dataclasses import astuple, dataclass, replace
from typing import Any

from orchestrator.project import Project
from orchestrator.store.database import Database


@dataclass(frozen=True)
class Place:
    project_id: str
    path: str
    fingerprint: str | None  # Empty outside git. None if the folder was gone before it was looked at.
    origin: str = ""  # Without its scheme, user and password.
    first_commits: str = ""  # With spaces between. Empty if there is none, or they cannot be told.
    stamp: str = ""  # Changes when the last two may have.
    since: float = 0
    until: float | None = None  # When the project left.
    moved_to: int | None = None  # The place to which it went, if that is known.
    id: int | None = None
    outer_root: str = ""  # Of the repository whose submodule it is.


_COLUMNS = (
    "project_id, path, fingerprint, origin, first_commits, stamp, since, until, moved_to, id, outer_root"
)


def _select(db: Database, condition: str, *values: object) -> list[Place]:
    rows = db.execute(f"SELECT {_COLUMNS} FROM places WHERE {condition} ORDER BY id", *values)
    return [_place(*row) for row in rows.fetchall()]


def _place(project_id: str, path: bytes, *rest: Any) -> Place:
    return replace(Place(project_id, os.fsdecode(path), *rest), outer_root=os.fsdecode(rest[-1]))


def at(db: Database, path: str) -> list[Place]:
    """Each project's stay at a path, oldest first."""
    return _select(db, "path = ?", os.fsencode(path))


def present_at(db: Database, path: str) -> Place | None:
    return next(iter(_select(db, "path = ? AND until IS NULL", os.fsencode(path))), None)


def of_project(db: Database, project_id: str) -> list[Place]:
    """Where it stands, and where it stood."""
    return _select(db, "project_id = ?", project_id)


def of_same_git_folder(db: Database, place: Place) -> list[Place]:
    """Where a repository stood before, also as a clone of a project that it has left since."""
    return _select(db, "fingerprint = ? AND id < ?", place.fingerprint, place.id) if place.fingerprint else []


def roots(db: Database, project: Project) -> set[str]:
    """Each root under which a session of the project may be listed."""
    return {project.root, *(each.path for each in of_project(db, project.id))}


def every(db: Database) -> list[Place]:
    return _select(db, "1")


def last_known(db: Database) -> list[Place]:
    """The places from which no project is known to have moved on."""
    return _select(db, "moved_to IS NULL")


def save(db: Database, place: Place) -> Place:
    project_id, path, *rest, outer_root = astuple(place)
    values = project_id, os.fsencode(path), *rest, os.fsencode(outer_root)
    insert = f"REPLACE INTO places ({_COLUMNS}) VALUES (?{', ?' * (len(values) - 1)}) RETURNING id"
    return replace(place, id=db.value(insert, *values))


def link(db: Database, old: Place, new: Place) -> None:
    """Record that a project went from one place to another."""
    db.execute("UPDATE places SET moved_to = ?2 WHERE id = ?1 OR moved_to = ?1", old.id, new.id)


def project_of(db: Database, place: Place) -> Project:
    """The project that stands or stood at a place, with the root to which it went from there."""
    stays = of_project(db, place.project_id)
    last = next((each for each in stays if each.id == place.moved_to), place)
    moved = [each for each in stays if each.moved_to and each.moved_to == last.id]
    former = dict.fromkeys(each.path for each in (*moved, *of_same_git_folder(db, last)))
    return Project(last.path, last.project_id, tuple(path for path in former if path != last.path))


def around(db: Database, project: Project) -> list[Project]:
    """The repositories of which a project is a submodule, the nearest first."""
    found: list[Project] = []
    place = present_at(db, project.root)
    while place and place.outer_root and (place := present_at(db, place.outer_root)):
        if (outer := project_of(db, place)) in (project, *found):
            break
        found.append(outer)
    return found


def submodules(db: Database, project: Project) -> list[Project]:
    """Those of any of a project's clones."""
    condition = (
        "until IS NULL AND outer_root IN (SELECT path FROM places WHERE project_id = ? AND until IS NULL)"
    )
    return [project_of(db, each) for each in _select(db, condition, project.id)]


def clones(db: Database, project: Project) -> list[tuple[Project, Place | None]]:
    """The project at each root that it holds. One that has not been looked at yet has no place."""
    if stays := of_project(db, project.id):
        return [(project_of(db, each), each) for each in stays if each.until is None]
    return [] if at(db, project.root) else [(Project(project.root, project.id), None)]
