"""Which project a folder belongs to. Everything that starts from a folder asks here."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from orchestrator.hook import repository
from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.recognition import enclosing
from orchestrator.identity import lookalikes, tenancy, traits
from orchestrator.project import Project, new_id
from orchestrator.store import capture, merges, places, projects, safeguards
from orchestrator.store.database import Database
from orchestrator.store.places import Place


class Resolver:
    """It records each move, clone and newcomer. It looks at a folder only once, so keep it briefly."""

    def __init__(self, db: Database, data_dir: DataDir) -> None:
        self._db, self._data_dir = db, data_dir
        self._look_up = cache(self._tenants_of)

    def containing(self, directory: str | os.PathLike[str], at: Callable[[], float] | None = None) -> Project:
        """The project of a folder, now or at an earlier time. `at` is called only if the time matters."""
        present, earlier = self._look_up(os.fspath(directory))
        if at and earlier:
            time = at()
            return next((project for until, project in earlier if time < until), present)
        return present

    def root_of(self, directory: str) -> str:
        """The root that a folder lies in, or lay in before it went."""
        folder = os.path.realpath(directory)
        root, is_below = self._root_of(folder)
        return folder if is_below else root

    def with_origin(self, url: str) -> Project | None:
        """The one project that has this origin."""
        origin = traits.bare_address(url)
        found = [each for each in places.last_known(self._db) if each.origin == origin and not each.until]
        is_one = len({each.project_id for each in found}) == 1
        return places.project_of(self._db, found[0]) if is_one else None

    def is_stray(self, directory: str) -> bool:
        """Whether a folder is gone, and nothing that is known tells whose it was."""
        project = self.containing(directory)
        return not (os.path.isdir(project.root) or self._is_on_record(project.root))

    def survey(self) -> None:
        """Look at the projects that have no place yet, so that they will be known after a move."""
        if self._db.is_read_only or not (unplaced := projects.without_a_place(self._db)):
            return
        seen = [replace(traits.examine(each.root), project_id=each.id) for each in unplaced]
        with self._db.transaction():
            for place in seen:
                if not places.at(self._db, place.path):
                    places.save(self._db, place)
            safeguards.save(self._db)

    def _tenants_of(self, directory: str) -> tuple[Project, list[tuple[float, Project]]]:
        """The folder's project, and if it has had others, each earlier one with the time at which it left."""
        folder = os.path.realpath(directory)
        root, is_below = self._root_of(folder)
        present = replace(self._carried_along(self._tenant(root)), subfolder=folder if is_below else None)
        earlier = [
            (each.until, places.project_of(self._db, each))
            for each in places.at(self._db, root)
            if each.until
        ]
        return present, earlier if any(project != present for _, project in earlier) else []

    def _carried_along(self, project: Project) -> Project:
        """A repository inside another stood wherever that one did, even if it was never seen there."""
        _, outer, git_dir = repository.locate(os.path.dirname(project.root))
        if not (git_dir and project.root.startswith(f"{outer}/")):
            return project
        former = [each + project.root.removeprefix(outer) for each in self.containing(outer).former_roots]
        return replace(project, former_roots=tuple(dict.fromkeys([*project.former_roots, *former])))

    def _root_of(self, folder: str) -> tuple[str, bool]:
        """The root that a folder belongs to, and whether it is a subfolder of one that is not in git."""
        gone = [str(each) for each in (Path(folder), *Path(folder).parents) if not os.path.isdir(each)]
        if root := next(filter(self._is_on_record, gone), None):
            return root, False
        if repository.git_dir_of(folder) == folder and self._is_on_record(folder):  # A bare repository.
            return folder, False
        _, root, git_dir = repository.locate(folder)
        if git_dir or repository.git_dir_of(root):
            return root, False
        if main := next((self._worktrees[each] for each in gone if each in self._worktrees), None):
            return main, False
        root = enclosing(folder, self._has_memory)
        return root, root != folder

    def _is_on_record(self, root: str) -> bool:
        return bool(places.at(self._db, root)) or projects.is_known(self._db, Project(root))

    def _has_memory(self, root: str) -> bool:
        stays = places.at(self._db, root)
        if stays and stays[-1].until:
            return False
        return projects.is_known(self._db, Project(root, stays[-1].project_id if stays else ""))

    @cached_property
    def _worktrees(self) -> dict[str, str]:
        """The main tree of each worktree that git still lists, as it does until they are pruned."""
        self.survey()
        found = {}
        for place in places.last_known(self._db):
            if place.fingerprint and not place.until and (git_dir := repository.git_dir_of(place.path)):
                for record in Path(git_dir).glob("worktrees/*"):
                    pointer = os.path.normpath(record / repository.read(str(record), "gitdir"))
                    found[os.path.dirname(pointer)] = place.path
        return found

    def _tenant(self, root: str) -> Project:
        """The project that stands at a root, or that was the last to."""
        db, stays = self._db, places.at(self._db, root)
        last = stays[-1] if stays else None
        seen = traits.glance(root, last.first_commits if last else "")
        if last is None and not seen.fingerprint:  # A folder outside git gets a place with its memory.
            return Project(root)
        is_unchanged = (
            last and not last.until and (last.fingerprint, last.stamp) == (seen.fingerprint, seen.stamp)
        )
        if last is None or not (is_unchanged or seen.fingerprint is None):
            last = self._identify(root)
        if projects.main_root(db, last.project_id) not in (None, root) and not db.is_read_only:
            tenancy.settle_main_root(db, last.project_id)
        project = places.project_of(db, last)
        if last.outer_root and not last.until and not db.is_read_only:
            self.containing(last.outer_root)
            if not projects.is_known(db, project):  # It needs a snapshot for the outer repository's rules.
                projects.register(db, project)
        return project

    def _identify(self, root: str) -> Place:
        """Tell whose a root is from all that can be seen of it, and record that."""
        db = self._db
        self.survey()
        seen = traits.examine(root)
        self._look_again_at_clones_of(seen)
        if db.is_read_only:
            return self._decide(seen)[0]
        with db.transaction():
            place, coming_from = self._decide(seen)
            if place.id:
                places.save(db, place)
                safeguards.save(db)
                return place
            is_new = not places.of_project(db, place.project_id)
            place = tenancy.arrive(db, self._data_dir, place)
            if coming_from:
                tenancy.move(db, self._data_dir, coming_from, place)
            if is_new:
                if before := places.of_same_git_folder(db, place):
                    capture.copy_pauses(db, before[-1].project_id, place.project_id)
                lookalikes.tell_once(db, place)
        return place

    def _look_again_at_clones_of(self, seen: Place) -> None:
        """A known repository may have got its origin, or another, since it was last used."""
        for known in places.last_known(self._db) if seen.origin else ():
            is_elsewhere = known.path != seen.path and not known.until
            if is_elsewhere and (known.origin == seen.origin) != (
                traits.origin_of(known.path) == seen.origin
            ):
                now = traits.examine(known.path)
                if traits.still_stands(known, now) and not self._has_parted(known, now):
                    self._update(known, now)

    def _update(self, known: Place, seen: Place) -> None:
        if not self._db.is_read_only:
            places.save(self._db, _as_seen(known, seen))

    def _decide(self, seen: Place) -> tuple[Place, Place | None]:
        """The place that a root is, and the one from which its project has moved there, if it has."""
        db = self._db
        present = places.present_at(db, seen.path)
        if present and traits.still_stands(present, seen):
            if not self._has_parted(present, seen):
                return _as_seen(present, seen), None
        elif (known := self._same_repository(seen)) and not self._has_parted(known, seen):
            joined = replace(_as_seen(known, seen), since=seen.since, id=None)
            return joined, known if traits.is_gone(known) else None
        salt = f"\0{seen.since}" if places.at(db, seen.path) else ""
        return replace(seen, project_id=new_id(seen.path, salt)), None

    def _has_parted(self, known: Place, seen: Place) -> bool:
        """Whether a later clone has taken an origin of its own, as each clone of a template does."""
        if seen.origin == known.origin:
            return False
        stays = places.of_project(self._db, known.project_id)
        others = [each for each in stays if each.id != known.id and not traits.is_gone(each)]

        def first_seen(place: Place) -> float:
            return min(each.since for each in stays if place.id in (each.id, each.moved_to))

        earlier = [each for each in others if first_seen(each) < first_seen(known)]
        if len(merges.parts_of(self._db, known.project_id)) > 1:  # What the user has joined stays so.
            earlier = [each for each in earlier if traits.are_clones(each, known)]
        return bool(earlier) and seen.origin not in {traits.origin_of(each.path) for each in others}

    def _same_repository(self, seen: Place) -> Place | None:
        """The known place from which a repository was moved, or else the likeliest of its clones."""
        known = places.last_known(self._db)
        if moved := [each for each in known if traits.have_one_git_folder(each, seen)]:
            return moved[-1]

        def likelihood(place: Place) -> tuple[bool, int, bool]:
            has_its_name = os.path.basename(place.path) == os.path.basename(seen.path)
            is_gone = traits.is_gone(place)
            facts = projects.count_facts(self._db, place.project_id)
            return has_its_name and is_gone and facts > 0, facts, is_gone

        return max((each for each in known if traits.are_clones(each, seen)), key=likelihood, default=None)


def _as_seen(known: Place, seen: Place) -> Place:
    first_commits = seen.first_commits or known.first_commits  # A shallow clone cannot tell its own.
    return replace(
        seen, project_id=known.project_id, first_commits=first_commits, since=known.since, id=known.id
    )
