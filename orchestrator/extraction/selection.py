"""Which sessions a run reads."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Literal

from orchestrator.agents.runtime import Runtime
from orchestrator.errors import JobError
from orchestrator.extraction.catalog import Catalog, file_status
from orchestrator.hook.data_dir import DataDir
from orchestrator.hosts import sessions as discovery
from orchestrator.project import Project
from orchestrator.settings.loading import BUILTIN
from orchestrator.store import erasure, events, jobs, projects, transcripts, visits
from orchestrator.store.database import Database
from orchestrator.store.ledger import DAY_SECONDS
from orchestrator.store.transcripts import Reader, TranscriptFile

# Which turns are the project's: those said in it, as the session's first project or a later one, or all.
Share = Literal["first", "later", "whole"]


@dataclass(frozen=True)
class Selected:
    file: TranscriptFile
    project: Project
    modified_at: float
    is_named: bool = False
    is_live: bool = False  # Its newest part is left for later.
    share: Share = "first"


@dataclass
class Selection:
    sessions: list[Selected] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    errors: list[JobError] = field(default_factory=list)


def reader_of(agent: str) -> Reader:
    return "builtin" if agent == BUILTIN else "model"


def is_private(data_dir: DataDir, file: TranscriptFile) -> bool:
    """Whether a hook saw AFTERWORD_PRIVATE in this session."""
    return any(os.path.exists(data_dir.private(name)) for name in (file.thread_id, file.path))


class Selector:
    def __init__(self, runtime: Runtime, db: Database, here: Path | None, *, dry_run: bool = False) -> None:
        self._runtime = runtime
        self._db = db
        self._dry_run = dry_run
        self.catalog = Catalog(db, here, runtime.note, quiet=dry_run)
        self._selection = Selection(errors=self.catalog.errors)
        self._captures = cache(runtime.config.captures)
        self._is_ours = cache(runtime.data_dir.is_agents_folder)
        self._reader = cache(lambda project, host: reader_of(runtime.agents(project, "extract", host)[0]))

    def named(self, paths: list[Path], forced: Project | None, fallback: Project) -> Selection:
        """Files that the user named, each for the project that it records unless one is forced."""
        for path in discovery.named(paths):
            status = os.stat(path)
            if file := self.catalog.look_at(path, status, again=True):
                recorded = self.catalog.project_of(file)
                first = Selected(file, forced or recorded or fallback, status.st_mtime, is_named=True)
                if forced or not recorded:
                    first = replace(first, share="whole")
                if forced and recorded and not self._captures(recorded, file.cwd):
                    self._skip(first, "capture_disabled")
                else:
                    self._selection.sessions += self._wanted(self._in_each_project(first))
        return self._selection

    def found_meanwhile(self, read: list[Selected]) -> list[Selected]:
        """The later projects of these sessions that only reading them has shown."""
        known_before, self.catalog.visits = self.catalog.visits, visits.known(self._db)
        return self._wanted(
            later
            for first in read
            for later in self._in_each_project(first)[1:]
            if later.project.root not in known_before.get(first.file.path, ())
        )

    def _in_each_project(self, selected: Selected) -> list[Selected]:
        later = self.catalog.later_projects(selected.file) if selected.share == "first" else []
        return [selected, *(replace(selected, project=project, share="later") for project in later)]

    def _wanted(self, candidates: Iterable[Selected]) -> list[Selected]:
        wanted = []
        for selected in candidates:
            if reason := self._reason_to_skip(selected, named=True):
                self._skip(selected, reason)
            else:
                wanted.append(selected)
        return wanted

    def discovered(self, only: Project | None, *, redo: bool = False) -> Selection:
        """Recent sessions with something unread, in one project or in all; oldest first."""
        config = self._runtime.config
        unfinished = self._unfinished_jobs(only)
        found = [each for path, project in unfinished if (each := self._still_wanted(path, project))]
        tried = {path for path, _ in unfinished}
        for selected in self._recent(discovery.in_host_homes(config.general), 0):
            if selected.file.path in tried and (selected.file.path, selected.project) in unfinished:
                continue
            if only in (None, selected.project) and (redo or not self._is_read(selected)):
                if reason := self._reason_to_skip(selected, named=False):
                    self._skip(selected, reason)
                else:
                    found.append(selected)
        # Those that were tried before come last, so that bad sessions cannot fill every run.
        found.sort(key=lambda each: (each.file.path in tried or bool(each.file.read_by), -each.modified_at))
        limit = (config.for_project(only) if only else config.general).capture.max_sessions_per_run
        limit = len(found) if redo else limit  # Or each run would read the same ones again.
        self._selection.skipped += Counter({"left_for_next_run": len(found[limit:])})
        self._selection.sessions = sorted(found[:limit], key=lambda each: each.modified_at)
        return self._selection

    def active_since(self, since: dict[str, float]) -> Iterator[Selected]:
        """Sessions with something unread that changed after a time, which is given for each tool."""
        for host, time_ in since.items():
            for selected in self._recent(discovery.in_host_homes(self._runtime.config.general, host), time_):
                if not self._is_read(selected) and not self._reason_to_skip(selected, named=False):
                    yield selected

    def hooked(self, path: str, cwd: str, project: Project) -> list[Selected] | str:
        """The session that a hook named, for each of its projects, or why it is not to be read."""
        path = os.path.realpath(os.path.join(cwd, path))
        if (status := file_status(path)) is None:
            return "transcript_missing"
        file = self.catalog.look_at(path, status)
        if file is None:
            return "unknown_format"
        # The hook saw the project while it stood; a worktree may be gone by now.
        if not (file.cwd and os.path.isdir(file.cwd)) and (
            file.project_root in (None, file.cwd) or os.path.isdir(cwd)
        ):
            file = replace(file, project_root=project.root)
            self.catalog.remember(file)
        shares = self._in_each_project(
            Selected(file, self.catalog.project_of(file) or project, status.st_mtime)
        )
        if len(shares) == 1 and not self._captures(project, cwd):
            return "capture_disabled"
        reasons = [self._reason_to_skip(selected, named=False) for selected in shares]
        return [each for each, reason in zip(shares, reasons, strict=True) if not reason] or str(reasons[0])

    def of_job(self, job: jobs.Job, project: Project) -> list[Selected]:
        """The unread files of a job's session. A job that has none left is closed."""
        paths = {
            file.path
            for file in self.catalog.files.values()
            if file.thread_id == job.thread_id and file.offered and file.project_root == project.root
        }
        paths.add(os.fsdecode(job.path or b""))
        found = [each for path in sorted(paths) if (each := self._still_wanted(path, project))]
        unread = [selected for selected in found if not self._is_read(selected)]
        if not found:
            self._close(job)
        elif not unread:
            jobs.settle(self._db, job.key)
        return unread

    def _recent(self, paths: Iterable[str], since: float) -> Iterator[Selected]:
        config = self._runtime.config
        since = max(since, time.time() - config.longest_max_age_days * DAY_SECONDS)
        for path in paths:
            status = file_status(path)
            file = self.catalog.look_at(path, status) if status and status.st_mtime >= since else None
            if status and file and (project := self.catalog.project_of(file)):
                age_days = (time.time() - status.st_mtime) / DAY_SECONDS
                for selected in self._in_each_project(Selected(file, project, status.st_mtime)):
                    if age_days <= config.for_project(selected.project).capture.max_age_days:
                        yield selected

    def _still_wanted(self, path: str, project: Project) -> Selected | None:
        status = file_status(path)
        if status is None or (file := self.catalog.look_at(path, status)) is None:
            return None
        share: Share = "later" if project in self.catalog.later_projects(file) else "whole"
        if project == self.catalog.project_of(file):
            share = "first"
        return next(iter(self._wanted([Selected(file, project, status.st_mtime, share=share)])), None)

    def _close(self, job: jobs.Job) -> None:
        if jobs.get(self._db, job.key) and not self._dry_run:
            jobs.discard(self._db, job.key)
            details = {"stage": "extract", "thread_id": job.thread_id, "reason": "transcript_missing"}
            events.add(self._db, job.project_id, "skipped", details)

    def _unfinished_jobs(self, only: Project | None) -> list[tuple[str, Project]]:
        unfinished = jobs.unfinished(self._db, only.id if only else None)
        by_id = {project.id: project for project in projects.known(self._db)}
        paths = []
        for job in unfinished:
            if job.path and os.path.exists(job.path):
                paths.append((os.fsdecode(job.path), by_id[job.project_id]))
            elif job.path:
                self._close(job)
        return paths

    def _is_read(self, selected: Selected) -> bool:
        file = selected.file
        read_by = file.read_by if file.read_for == selected.project.id else None
        if selected.share == "later":
            visit = self.catalog.visits[file.path][selected.project.root]
            read_by = visit.read_by if visit.stamp == file.stamp else None
        if read_by in (None, "model"):
            return read_by == "model"
        return transcripts.covers(read_by, self._reader(selected.project, file.host))

    def _reason_to_skip(self, selected: Selected, *, named: bool) -> str | None:
        file = selected.file
        if file.kind in ("empty", "subagent"):
            return file.kind
        if erasure.is_session_forgotten(self._db, file.thread_id):
            return "forgotten"
        if file.cwd and self._is_ours(file.cwd):
            return "own_session"
        if is_private(self._runtime.data_dir, file):
            return "private"
        if not self._captures(selected.project, None if selected.share == "later" else file.cwd):
            return "capture_disabled"
        wanted = named or self._runtime.config.for_project(selected.project).capture.headless
        return "headless" if file.kind == "headless" and not wanted else None

    def _skip(self, selected: Selected, reason: str) -> None:
        self._selection.skipped[reason] += 1
        if not self._dry_run:
            jobs.discard(self._db, jobs.JobKey(selected.project.id, "extract", selected.file.thread_id))


def by_lineage(sessions: Iterable[Selected]) -> list[list[Selected]]:
    """Groups that are read one after another.

    Forks share a history, which would be paid for twice. Files with one session id share a job.
    """
    ordered = list(sessions)
    group_of = list(range(len(ordered)))
    first_with: dict[tuple[Project, str], int] = {}
    for place, selected in enumerate(ordered):
        for name in (selected.file.lineage, selected.file.thread_id):
            earlier, own = group_of[first_with.setdefault((selected.project, name), place)], group_of[place]
            if earlier != own:
                group_of = [earlier if group == own else group for group in group_of]
    groups: dict[int, list[Selected]] = {}
    for group, selected in zip(group_of, ordered, strict=True):
        groups.setdefault(group, []).append(selected)
    return list(groups.values())
