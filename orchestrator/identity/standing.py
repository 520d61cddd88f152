"""Where projects still stand, and which are gone."""

import os
from typing import TypedDict

from orchestrator.identity import traits
from orchestrator.project import Project
from orchestrator.store import places, projects
from orchestrator.store.database import Database


class Other(TypedDict):
    """A project that the user should know about."""

    id: str
    root: str
    facts: int


def roots(db: Database, project: Project) -> list[str]:
    """Each root at which the project can be found now."""
    return [
        clone.root
        for clone, place in places.clones(db, project)
        if (not traits.is_gone(place) if place else os.path.isdir(clone.root))
    ]


def gone(db: Database) -> list[Other]:
    """The projects that have facts, and no folder in which a session would get them."""
    found = [_other(db, each) for each in projects.known(db) if not roots(db, each)]
    return [each for each in found if each["facts"]]


def separate_clones(db: Database, project: Project) -> list[Other]:
    """The other projects that have facts, and are clones of this one."""
    known = places.last_known(db)
    own = [each for each in known if each.project_id == project.id]
    clones = {
        other.project_id: _other(db, places.project_of(db, other))
        for other in known
        if other.project_id != project.id and any(traits.are_clones(each, other) for each in own)
    }
    return [each for each in clones.values() if each["facts"]]


def _other(db: Database, project: Project) -> Other:
    return Other(id=project.id, root=project.root, facts=projects.count_facts(db, project.id))
