"""`projects`: listing them, and telling where one went or that two are one."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypedDict

from orchestrator.commands.backup import back_up_before
from orchestrator.commands.status import Spent
from orchestrator.errors import AfterwordError, UsageError
from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.repository import project_root, working_tree
from orchestrator.identity import standing, tenancy, traits
from orchestrator.identity.resolver import Resolver
from orchestrator.jobs.lease import stopping_runs
from orchestrator.memory import merging
from orchestrator.memory.database_repair import open_database
from orchestrator.memory.reconcile import reconcile
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import Project
from orchestrator.recall.refresh import refresh
from orchestrator.store import ledger, places, projects, sessions, sync
from orchestrator.store.database import Database
from orchestrator.text.plain import count, iso_time

if TYPE_CHECKING:
    from orchestrator.settings.loading import Config


class Listed(TypedDict):
    id: str
    root: str
    clones: list[str]  # Its other roots.
    origin: str | None
    gone: bool
    facts: int
    last_session: str | None
    spent: Spent
    memory_root: str


class Merged(TypedDict):
    project: Listed
    facts_gained: int
    backup: str
    syncs: bool  # Whether the next sync sends the facts of both to one remote.


@dataclass(frozen=True)
class Projects:
    db: Database
    data_dir: DataDir
    load_config: Callable[[], "Config"]

    def every(self) -> list[Listed]:
        """The latest in use first."""
        found = sorted(map(self.listed, projects.known(self.db)), key=lambda each: each["root"])
        return sorted(found, key=lambda each: each["last_session"] or "", reverse=True)

    def listed(self, project: Project) -> Listed:
        db, roots = self.db, standing.roots(self.db, project)
        root = project.root if project.root in roots or not roots else roots[0]
        stays = [each for each in places.of_project(db, project.id) if each.path == root]
        last = max((each.active_at for each in sessions.of_project(db, project.id)), default=None)
        spent = ledger.in_all(db, project.id)
        return Listed(
            id=project.id,
            root=root,
            clones=[each for each in roots if each != root],
            origin=(stays[-1].origin or None) if stays else None,
            gone=not roots,
            facts=projects.count_facts(db, project.id),
            last_session=iso_time(last) if last else None,
            spent=Spent(runs=spent.runs, tokens=spent.tokens),
            memory_root=str(self.data_dir.memory_root(project.id)),
        )

    def named(self, name: str) -> Project:
        """The project with this id, or the one that stands at this root or last stood there."""
        if stays := places.of_project(self.db, name.encode(errors="replace").decode()):
            known = next((each for each in projects.known(self.db) if each.id == name), None)
            return known or places.project_of(self.db, stays[-1])
        folder = os.path.realpath(os.path.expanduser(name))
        project = Resolver(self.db, self.data_dir).containing(folder)
        is_its_tree = os.path.isdir(folder) and not project.subfolder and working_tree(folder) == folder
        if name and (is_its_tree or folder in {each.path for each in places.of_project(self.db, project.id)}):
            return project
        is_inside = name and os.path.isdir(folder) and project.root != folder
        inside = f" It is only a folder of {project.root}." if is_inside else ""
        raise UsageError(
            f"There is no project {name!r}.{inside} `afterword projects` lists their ids and paths."
        )

    def with_memory(self, name: str) -> Project:
        project = self.named(name)
        if not projects.is_known(self.db, project):
            raise UsageError(f"{name} has no memory. `afterword projects` lists the projects that have.")
        return project

    def move(self, old: str, new: str) -> Listed:
        """Have a project's memory follow it to a folder where it was not recognised."""
        db, folder = self.db, os.path.expanduser(new)
        if not os.path.isdir(folder):
            raise UsageError(f"{new} is not a folder. This moves only the memory, so move the folder first.")
        root, project = project_root(folder), self._mover(old)
        there = Resolver(db, self.data_dir).containing(root)
        there = Project(root) if there.subfolder else there
        if there != project and (facts := projects.count_facts(db, there.id)):
            raise UsageError(
                f"{root} has {count(facts, 'fact')} of its own. "
                f"To keep both: `afterword projects merge {project.id} {there.id}`"
            )
        seen = replace(traits.examine(root), project_id=project.id)
        with self._joining(there, project) as (source, target), db.transaction():
            stays = [each for each in places.of_project(db, project.id) if each.path == project.root]
            if there != project and (projects.is_known(db, there) or places.of_project(db, there.id)):
                self._merge_memories(source, target)
            present = places.present_at(db, root) or tenancy.arrive(db, self.data_dir, seen)
            if stays and stays[-1].id != present.id:
                tenancy.move(db, self.data_dir, stays[-1], present)
        return self.listed(Project(root, project.id))

    def _mover(self, name: str) -> Project:
        """If a newcomer without facts stands at the old path, the project that it displaced is meant."""
        project = self.named(name)
        if name != project.id and not projects.count_facts(self.db, project.id):
            for stay in reversed(places.at(self.db, project.root)):
                if not stay.moved_to and projects.count_facts(self.db, stay.project_id):
                    return places.project_of(self.db, stay)
        return self.with_memory(name)

    def merge(self, source_name: str, target_name: str) -> Merged:
        """Make one project of two. Sessions in the folders of either get all of it."""
        db, first, into = self.db, self.named(source_name), self.named(target_name)
        if first == into:
            raise UsageError(f"{source_name} and {target_name} are the same project already.")
        if not (projects.is_known(db, first) or projects.is_known(db, into)):
            raise UsageError(
                "Neither of the two has memory. `afterword projects` lists the projects that have."
            )
        with self._joining(first, into) as (source, target):
            backup = back_up_before(db, self.data_dir, "merge")
            with db.transaction():
                for each in (first, into):  # A folder outside git has no place until it has memory.
                    projects.register(db, each)
                Resolver(db, self.data_dir).survey()
                gained = self._merge_memories(source, target)
                tenancy.settle_main_root(db, into.id)
        syncs = sync.remote(db, into.id) is not None
        return Merged(project=self.listed(into), facts_gained=gained, backup=str(backup), syncs=syncs)

    def _merge_memories(self, source: ProjectMemory, target: ProjectMemory) -> int:
        settings = self.load_config().for_project(target.project)
        return merging.merge(source, target, settings.extract.habit_sessions)

    @contextmanager
    def _joining(self, first: Project, into: Project) -> Iterator[tuple[ProjectMemory, ProjectMemory]]:
        """Both memories with their edits taken in. Afterwards, the files and the hooks follow."""
        config = self.load_config()
        source, target = (ProjectMemory(self.db, self.data_dir, each) for each in (first, into))
        for each in (source, target):
            reconcile(each)
        with stopping_runs(self.db, self.data_dir, first.id if first != into else ""):
            yield source, target
        merging.finish(self.db, self.data_dir)
        refresh(target, lambda: config)


@contextmanager
def opened(data_dir: DataDir, load_config: Callable[[], "Config"], *, reads_only: bool) -> Iterator[Projects]:
    with closing(open_database(data_dir)) as db:
        if db.is_read_only and not reads_only:
            raise AfterwordError(f"{data_dir.path} cannot be written from here.")
        resolver = Resolver(db, data_dir)
        resolver.survey()
        with suppress(
            FileNotFoundError
        ):  # The current folder may be gone, or be where a project has moved to.
            resolver.containing(os.getcwd())
        yield Projects(db, data_dir, load_config)
