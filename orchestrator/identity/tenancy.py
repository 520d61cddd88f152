"""Recording that a project has come to a place, or has left it. Call these in a transaction."""

from dataclasses import replace
from pathlib import Path

from orchestrator.hook import notices
from orchestrator.hook.data_dir import DataDir
from orchestrator.identity import traits
from orchestrator.store import backup, events, exports, places, projects
from orchestrator.store.database import Database
from orchestrator.store.places import Place


def arrive(db: Database, data_dir: DataDir, place: Place, *, coming_from: Place | None = None) -> Place:
    """Give a path to a project. Whichever had it keeps its memory."""
    told = told_revision(db, data_dir, place.project_id)
    for leaving in (places.present_at(db, place.path), coming_from):
        if leaving and leaving.until is None:
            _leave(db, data_dir, leaving)
    place = places.save(db, place)
    withdraw_from_hooks(data_dir, place.path, told)
    if coming_from:
        places.link(db, coming_from, place)
        exports.follow(db, place.project_id, Path(coming_from.path), Path(place.path))
        if projects.main_root(db, place.project_id) == coming_from.path:
            projects.set_main_root(db, place.project_id, place.path)
        events.add(db, place.project_id, "moved", {"from": coming_from.path, "to": place.path})
    backup.save(db)
    return place


def _leave(db: Database, data_dir: DataDir, place: Place) -> None:
    places.save(db, replace(place, until=traits.left_at(place)))
    withdraw_from_hooks(data_dir, place.path)
    others = [each for each in places.of_project(db, place.project_id) if each.until is None]
    if others and projects.main_root(db, place.project_id) == place.path:
        projects.set_main_root(db, place.project_id, others[0].path)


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
