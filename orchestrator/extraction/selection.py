"""Which sessions a run reads."""

import hashlib
import os
import stat
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from orchestrator.config import BUILTIN
from orchestrator.errors import JobError
from orchestrator.project import Project
from orchestrator.runtime import Runtime
from orchestrator.store import events, jobs, projects, transcripts
from orchestrator.store.database import Database
from orchestrator.store.ledger import DAY_SECONDS
from orchestrator.store.transcripts import Reader, TranscriptFile
from orchestrator.transcripts import discovery
from orchestrator.transcripts.reader import open_transcript


@dataclass(frozen=True)
class Selected:
    file: TranscriptFile
    project: Project
    modified_at: float


@dataclass
class Selection:
    sessions: list[Selected] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    errors: list[JobError] = field(default_factory=list)


def reader_of(agent: str) -> Reader:
    return "builtin" if agent == BUILTIN else "model"


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ino}"


class Selector:
    def __init__(self, runtime: Runtime, db: Database, here: Path | None, *, dry_run: bool = False) -> None:
        self._runtime = runtime
        self._db = db
        self._dry_run = dry_run
        self._known = transcripts.known(db)
        self._selection = Selection()
        # Old Gemini sessions name their directory only by its hash.
        guesses = [project.root for project in projects.known(db)]
        guesses += [str(here.resolve()), Project.containing(here).root] if here else []
        self._by_hash = {hashlib.sha256(os.fsencode(path)).hexdigest(): path for path in guesses}
        self._project = cache(Project)
        self._captures = cache(runtime.config.captures)
        self._is_ours = cache(runtime.home.contains)
        self._reader = cache(lambda project, tool: reader_of(runtime.agents(project, "extract", tool)[0]))

    def named(self, paths: list[Path], forced: Project | None, fallback: Project) -> Selection:
        """Files that the user named, each for the project that it records unless one is forced."""
        for path in discovery.named(paths):
            status = os.stat(path)
            if file := self._look_at(path, status, again=True):
                recorded = self._recorded_project(file)
                selected = Selected(file, forced or recorded or fallback, status.st_mtime)
                refused = recorded and not self._captures(recorded, file.cwd)
                if reason := "capture_disabled" if refused else self._reason_to_skip(selected, named=True):
                    self._skip(selected, reason)
                else:
                    self._selection.sessions.append(selected)
        return self._selection

    def discovered(self, only: Project | None, *, redo: bool = False) -> Selection:
        """Recent sessions with something unread, in one project or in all; oldest first."""
        config = self._runtime.config
        unfinished = self._unfinished_jobs(only)
        found = []
        for path in {*discovery.in_tool_homes(config.general), *unfinished}:
            try:
                status = os.stat(path)
            except OSError:
                continue
            if not stat.S_ISREG(status.st_mode):
                continue
            age_days = (time.time() - status.st_mtime) / DAY_SECONDS
            if age_days > config.longest_max_age_days and path not in unfinished:
                continue
            file = self._look_at(path, status)
            project = unfinished.get(path) or (file and self._recorded_project(file))
            if not file or not project or (only and project != only):
                continue
            selected = Selected(file, project, status.st_mtime)
            is_too_old = age_days > config.for_project(project).capture.max_age_days
            if path not in unfinished and (is_too_old or (not redo and self._is_read(selected))):
                continue
            if reason := self._reason_to_skip(selected, named=path in unfinished):
                self._skip(selected, reason)
            else:
                found.append(selected)
        # Those that were tried before come last, so that bad sessions cannot fill every run.
        found.sort(
            key=lambda each: (each.file.path in unfinished or bool(each.file.read_by), -each.modified_at)
        )
        limit = (config.for_project(only) if only else config.general).capture.max_sessions_per_run
        limit = len(found) if redo else limit  # Or each run would read the same ones again.
        self._selection.skipped += Counter({"left_for_next_run": len(found[limit:])})
        self._selection.sessions = sorted(found[:limit], key=lambda each: each.modified_at)
        return self._selection

    def _unfinished_jobs(self, only: Project | None) -> dict[str, Project]:
        by_id = {project.id: project for project in projects.known(self._db)}
        paths = {}
        for job in jobs.unfinished(self._db, only.id if only else None):
            if job.path and os.path.exists(job.path):
                paths[os.fsdecode(job.path)] = by_id[job.project_id]
            elif job.path and not self._dry_run:
                jobs.discard(self._db, job.key)
                details = {"stage": "extract", "thread_id": job.thread_id, "reason": "transcript_missing"}
                events.add(self._db, job.project_id, "skipped", details)
        return paths

    def _look_at(self, path: str, status: os.stat_result, *, again: bool = False) -> TranscriptFile | None:
        """What a file is. A file in no known format is reported once, unless it is asked for again."""
        known = self._known.get(path)
        stamp = stamp_of(status)
        if known and known.stamp == stamp and not again:
            return None if known.kind == "unknown_format" else known
        try:
            header = open_transcript(Path(path)).header
        except JobError as error:
            self._selection.errors.append(error)
            if not self._dry_run:
                events.add(
                    self._db, None, "failed", {"stage": "extract", "reason": error.reason, "path": path}
                )
                if error.reason == "unknown_format":
                    transcripts.save(self._db, TranscriptFile(path, stamp, "", "", error.reason))
            return None
        root = Project.containing(header.cwd).root if header.cwd and os.path.isabs(header.cwd) else None
        if known and header.cwd and known.cwd == header.cwd and not os.path.isdir(header.cwd):
            root = known.project_root  # A worktree that has been removed since.
        file = TranscriptFile(
            path,
            stamp,
            header.tool,
            header.thread_id,
            header.kind,
            header.lineage,
            header.cwd,
            header.cwd_hash,
            root,
        )
        if known and known.stamp == stamp:
            file = replace(file, read_by=known.read_by, read_for=known.read_for)
        transcripts.save(self._db, file)
        return file

    def _recorded_project(self, file: TranscriptFile) -> Project | None:
        if file.project_root:
            return self._project(file.project_root)
        guess = self._by_hash.get(file.cwd_hash or "")
        return Project.containing(guess) if guess else None

    def _is_read(self, selected: Selected) -> bool:
        file = selected.file
        if file.read_for != selected.project.id:
            return False
        return file.read_by == "model" or transcripts.covers(
            file.read_by, self._reader(selected.project, file.tool)
        )

    def _reason_to_skip(self, selected: Selected, *, named: bool) -> str | None:
        file = selected.file
        if file.kind in ("empty", "subagent"):
            return file.kind
        if file.cwd and self._is_ours(file.cwd):
            return "own_session"
        if not self._captures(selected.project, file.cwd):
            return "capture_disabled"
        wanted = named or self._runtime.config.for_project(selected.project).capture.headless
        return "headless" if file.kind == "headless" and not wanted else None

    def _skip(self, selected: Selected, reason: str) -> None:
        self._selection.skipped[reason] += 1
        if not self._dry_run:
            jobs.discard(self._db, jobs.JobKey(selected.project.id, "extract", selected.file.thread_id))


def by_lineage(sessions: Iterable[Selected]) -> list[list[Selected]]:
    """Forks and copies of one session are read one after another, or their history is paid for twice."""
    groups: dict[tuple[Project, str], list[Selected]] = {}
    for selected in sessions:
        groups.setdefault((selected.project, selected.file.lineage), []).append(selected)
    return list(groups.values())
