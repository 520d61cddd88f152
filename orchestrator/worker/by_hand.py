"""The schedule of `run`, `extract` and `consolidate`: what the user named, once, whatever it waits for."""

from dataclasses import dataclass, field
from pathlib import Path

from orchestrator.agents.runtime import Runtime
from orchestrator.extraction.selected import Selected
from orchestrator.extraction.selection import Selection, Selector
from orchestrator.project import GLOBAL, Project
from orchestrator.settings.loading import Config
from orchestrator.store import facts, jobs, projects
from orchestrator.store.database import Database


@dataclass(frozen=True)
class Request:
    """What the user asked for."""

    directory: Path
    project_is_forced: bool = False
    paths: list[Path] = field(default_factory=list)
    all_projects: bool = False
    extract: bool = True
    consolidate: bool = True
    redo: bool = False
    since: float | None = None  # Read all that was active after this time.


def select(selector: Selector, db: Database, request: Request) -> tuple[Selection, list[Project]]:
    """The sessions that a request covers, and its projects."""
    here = selector.catalog.resolver.containing(request.directory)
    only = None if request.all_projects else here
    if request.paths:
        selection = selector.named(request.paths, here if request.project_is_forced else None, here)
    elif request.since is not None:
        selection = selector.span(only, request.since, redo=request.redo)
    elif request.extract:
        selection = selector.discovered(only, redo=request.redo)
    else:
        selection = Selection()
    covered = [selected.project for selected in selection.sessions]
    if request.all_projects:
        covered += projects.known(db)
    return selection, list(dict.fromkeys(covered)) or [here]


class AttendedSchedule:
    """What the schedules of a command share: it has its work from the start, and ends if called off."""

    is_unattended = False

    def __init__(self, runtime: Runtime, db: Database, covered: list[Project], *, redo: bool) -> None:
        self.runtime, self.db, self.redo = runtime, db, redo
        self.projects = covered
        self._looked_at: set[Project] = set()

    def look_for_work(self) -> list[Project]:
        new = [project for project in (*self.projects, GLOBAL) if project not in self._looked_at]
        self._looked_at.update(new)
        return new

    def has_new_input(self) -> bool:
        return False

    def goes_on_after_cancellation(self) -> bool:
        return False

    def current_config(self) -> Config:
        return self.runtime.config

    def _cover(self, sessions: list[Selected]) -> None:
        """Add the projects of these sessions."""
        self.projects = list(dict.fromkeys([*self.projects, *(each.project for each in sessions)]))


class ScheduleByHand(AttendedSchedule):
    def __init__(self, runtime: Runtime, db: Database, request: Request) -> None:
        self._request = request
        self._selector = Selector(runtime, db, request.directory)
        self.selection, covered = select(self._selector, db, request)
        super().__init__(runtime, db, covered, redo=request.redo)
        self._unread = list(self.selection.sessions)
        self._just_read: list[Selected] = []
        self._consolidated: set[Project] = set()

    def look_for_work(self) -> list[Project]:
        if self._just_read:  # Only reading a session shows that it went on in other projects.
            self._unread = self._selector.found_meanwhile(self._just_read)
            self._just_read = []
            self._cover(self._unread)
        return super().look_for_work()

    def due_sessions(self) -> list[Selected]:
        """Queue them first, so that an interrupted run leaves them to the next."""
        self._just_read, self._unread = self._unread, []
        for selected in self._just_read:
            with self.db.transaction():
                projects.register(self.db, selected.project)
                jobs.mark_dirty(self.db, selected.job_key, selected.file.path)
        return self._just_read

    def due_project(self) -> Project | None:
        project = next((each for each in self.projects if each not in self._consolidated), None)
        if project is None or not self._request.consolidate:
            return None
        self._consolidated.add(project)
        if facts.count(self.db, project.id, "pending"):
            jobs.mark_dirty(self.db, jobs.JobKey(project.id, "consolidate"))
        return project
