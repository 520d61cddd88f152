"""Recording that a project has come to a place, or has left it. Call these in a transaction."""

from dataclasses import replace
from pathlib import Path

from orchestrator.hook import notices
from orchestrator.hook.data_dir import DataDir
from orchestrator.identity import traits
from orchestrator.store import events, exports, places, projects, safeguards
from orchestrator.store.database import Database
from orchestrator.store.places import Place


def arrive(db: Database, data_dir: DataDir, place: Place) -> Place:
    """Give a path to a project. Whichever had it keeps its memory."""
    told = told_revision(db, data_dir, place.project_id)
    if present := places.present_at(db, place.path):
        _leave(db, data_dir, present)
    place = places.save(db, place)
    withdraw_from_hooks(data_dir, place.path, told)
    safeguards.save(db)
    return place


def move(db: Database, data_dir: DataDir, old: Place, new: Place) -> None:
    """Record that a project has come to one of its places from another."""
    if (present := places.present_at(db, old.path)) and present.id == old.id:
        _leave(db, data_dir, present)
    places.link(db, old, new)
    exports.follow(db, new.project_id, Path(old.path), Path(new.path))
    settle_main_root(db, new.project_id)
    events.add(db, new.project_id, "moved", {"from": old.path, "to": new.path})
    safeguards.save(db)


def _leave(db: Database, data_dir: DataDir, place: Place) -> None:
    places.save(db, replace(place, until=traits.left_at(place)))
    withdraw_from_hooks(data_dir, place.path)
    settle_main_root(db, place.project_id)


def settle_main_root(db: Database, project_id: str) -> None:
    """Work that belongs to no one session is done at the main root, so that must be one that stands."""
    roots = [each.path for each in places.of_project(db, project_id) if not traits.is_gone(each)]
    if roots and projects.main_root(db, project_id) not in (None, *roots):
        projects.set_main_root(db, project_id, roots[0])


def told_revision(db: Database, data_dir: DataDir, project_id: str) -> int:
    """The revision up to which the user has been told of a project's changes, at any of its places."""
    stays = places.of_project(db, project_id)
    return max((notices.last_told_revision(data_dir, each.path) for each in stays), default=0)


def withdraw_from_hooks(data_dir: DataDir, root: str, told: int | None = None) -> None:
    """Remove all that hooks find under a root, and say up to which revision its next project was told."""
    snapshot = data_dir.recall(root)
    # The mark goes last, since a snapshot without one is taken on trust.
    for file in (data_dir.for_tools(snapshot), snapshot, data_dir.place(root)):
        Path(file).unlink(missing_ok=True)
    if told is not None:
        notices.set_told_revision(data_dir, root, told)
