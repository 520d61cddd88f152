"""Which sessions the removal of a project keeps from being read."""

import math
from pathlib import Path

from orchestrator.hook import repository
from orchestrator.hook.recognition import enclosing
from orchestrator.project import Project
from orchestrator.store import capture, places
from orchestrator.store.database import Database


def left_out_until(db: Database, project: Project, root: str) -> float:
    """The time up to which a removal covers what was said for a project at a root; 0 if none does."""
    return max(capture.left_out_until(db, project.id, root), _as_a_subfolder(db, root))


def _as_a_subfolder(db: Database, root: str) -> float:
    """Outside git, a folder is a project of its own once the one around it has been removed."""
    stays = places.at(db, root)
    if repository.git_dir_of(root) or any(each.fingerprint for each in stays):
        return 0
    until, had_memory_since = 0.0, math.inf
    for folder in map(str, Path(root).parents):
        had_memory_since = min([had_memory_since, *(each.since for each in stays)])
        stays = places.at(db, folder)
        for stay in stays if enclosing(root, folder.__eq__) == folder else ():
            removed_at = min(capture.left_out_until(db, stay.project_id, folder), stay.until or math.inf)
            if not stay.fingerprint and removed_at < had_memory_since:
                until = max(until, removed_at)
    return until
