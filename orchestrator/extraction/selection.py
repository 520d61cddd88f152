"""Which sessions a run reads: those that the user named, that were found, or that a hook or a job names."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from orchestrator.agents import accounts
from orchestrator.agents.runtime import Runtime
from orchestrator.errors import JobError
from orchestrator.extraction.catalog import Catalog
from orchestrator.extraction.eligibility import Eligibility, SkipReason
from orchestrator.extraction.selected import Selected
from orchestrator.hosts.sessions import named_files
from orchestrator.project import Project
from orchestrator.store import events, jobs, projects, unconverted, visits
from orchestrator.store.database import Database
from orchestrator.store.ledger import DAY_SECONDS
from orchestrator.store.transcripts import Origin


@dataclass
class Selection:
    sessions: list[Selected] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    errors: list[JobError] = field(default_factory=list)
    read_before: list[Selected] = field(default_factory=list)  # Those of a span that have nothing unread.
    left_unread: list[Selected] = field(default_factory=list)  # Too old or too many for one run.

    def leave_unread(self, sessions: list[Selected], why: str) -> None:
        self.skipped += Counter({why: len(sessions)})
        self.left_unread += sessions


class Selector:
    def __init__(self, runtime: Runtime, db: Database, here: Path | None, *, dry_run: bool = False) -> None:
        self._runtime, self._db, self._here, self._dry_run = runtime, db, here, dry_run
        if here and not dry_run:  # A command tries again what a hook's worker would pass over.
            unconverted.retry_all(db)
        self.catalog = Catalog(
            db, runtime.data_dir, runtime.config.general, here, runtime.note, quiet=dry_run
        )
        self._keepers = self.catalog.keepers
        self._eligibility = Eligibility(runtime, db, self.catalog)
        self._selection = Selection(errors=self.catalog.errors)
        self._passed_over: dict[str, Origin] = {}  # The addresses that were too old, with their homes.

    def named(self, paths: list[Path], forced: Project | None, fallback: Project) -> Selection:
        """Files that the user named, each for the project that it records unless one is forced."""
        for path in named_files(paths):
            origin = self.catalog.origin_of(path)
            status = self._keepers.status(path, origin)
            if status is None:
                self._selection.skipped["transcript_missing"] += 1
            elif file := self.catalog.look_at(path, origin, status, again=True):
                recorded = self.catalog.project_of(file)
                first = Selected(
                    file, forced or recorded or fallback, status.modified_at, self._keepers, is_named=True
                )
                if forced or not recorded:
                    first = replace(first, share="whole")
                if forced and recorded and not self._eligibility.captures(recorded, file.cwd):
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
            if later.project
            not in self.catalog.projects_at(first.file, known_before.get(first.file.path, ()))
        )

    def discovered(self, only: Project | None, *, redo: bool = False) -> Selection:
        """Recent sessions with something unread, in one project or in all; oldest first."""
        config = self._runtime.config
        unfinished = self._unfinished_jobs(only)
        found = [each for address, project in unfinished if (each := self._still_wanted(address, project))]
        tried = {address for address, _ in unfinished}
        for selected in self._recent(host=None, since=0):
            if selected.file.path in tried and (selected.file.path, selected.project) in unfinished:
                continue
            if only in (None, selected.project) and (
                redo or not self._eligibility.is_unchanged_since_read(selected)
            ):
                found += self._wanted([selected], is_asked_for=False)
        # Those that were tried before come last, so that bad sessions cannot fill every run.
        found.sort(key=lambda each: (each.file.path in tried or bool(each.file.read_by), -each.modified_at))
        limit = (config.for_project(only) if only else config.general).capture.max_sessions_per_run
        if redo:  # With a limit, each run would read the same ones again.
            limit = len(found)
        self._selection.leave_unread(found[limit:], "left_for_next_run")
        self._selection.leave_unread(self._too_old(only, set(unfinished), redo=redo), "too_old")
        self._selection.sessions = sorted(found[:limit], key=lambda each: each.modified_at)
        return self._selection

    def span(self, only: Project | None, since: float, *, redo: bool = False) -> Selection:
        """Every session that was active after a time, however old; in the order in which they began."""
        for selected in self._changed_since(self.catalog.homes.sessions(None), since):
            if only not in (None, selected.project):
                continue
            if redo or not self._eligibility.is_unchanged_since_read(selected):
                self._selection.sessions += self._wanted([selected], is_asked_for=False)
            elif not self._eligibility.reason_to_skip(selected, is_asked_for=False):
                self._selection.read_before.append(selected)
        self._selection.sessions.sort(key=lambda each: (each.began_at, each.modified_at))
        return self._selection

    def recent_or_read(self, project: Project, since: float) -> list[Selected]:
        """A project's sessions that may be read: those active after a time, and any that it learned from."""
        found = {each.file.path: each for each in self.span(project, since, redo=True).sessions}
        read = {file.path for file in self.catalog.files.values() if file.read_for == project.id}
        older = (self._still_wanted(address, project) for address in sorted(read - found.keys()))
        return [*found.values(), *filter(None, older)]

    def _too_old(
        self, only: Project | None, queued: set[tuple[str, Project]], *, redo: bool
    ) -> list[Selected]:
        """The sessions that only their age keeps from being read."""
        if not self._passed_over:
            return []
        # A selector of its own, since a bad file that nobody asked for must not fail the run.
        quiet = Selector(self._runtime, self._db, self._here, dry_run=True)
        return [
            selected
            for selected in quiet._changed_since(self._passed_over.items(), 0)
            if only in (None, selected.project)
            and not self._is_recent(selected)
            and (selected.file.path, selected.project) not in queued
            and (redo or not quiet._eligibility.is_unchanged_since_read(selected))
            and not quiet._eligibility.reason_to_skip(selected, is_asked_for=False)
        ]

    def active_since(self, since: dict[str, float]) -> Iterator[Selected]:
        """Sessions with something unread that changed after a time, which is given for each host."""
        for host, time_ in since.items():
            for selected in self._recent(host, time_):
                if self._eligibility.is_unchanged_since_read(selected):
                    continue
                if not self._eligibility.reason_to_skip(selected, is_asked_for=False):
                    yield selected

    def hooked(
        self, address: str, origin: Origin, cwd: str, project: Project, *, is_named: bool
    ) -> list[Selected] | SkipReason:
        """The session of a hook or of `capture`, for each of its projects, or why it is not to be read."""
        if (status := self._keepers.status(address, origin)) is None:
            return "transcript_missing"
        if (file := self.catalog.look_at(address, origin, status, is_from_hook=True)) is None:
            if address in self.catalog.unreadable:
                return "unreadable"
            return "convert_failed" if address in self.catalog.unconverted else "unknown_format"
        file = self.catalog.with_project_of_hook(file, cwd, project)
        first = Selected(file, self.catalog.project_of(file) or project, status.modified_at, self._keepers)
        shares = self._in_each_project(first)
        if len(shares) == 1 and not self._eligibility.captures(project, cwd):
            return "capture_disabled"
        reasons = [self._eligibility.reason_to_skip(each, is_asked_for=is_named) for each in shares]
        wanted = [each for each, reason in zip(shares, reasons, strict=True) if not reason]
        return wanted or next(filter(None, reasons))

    def of_job(self, job: jobs.Job, project: Project) -> list[Selected]:
        """The unread files of a job's session. A job that has none for us is closed, or left to wait."""
        self.catalog.catch_up()
        addresses = {
            file.path
            for file in self.catalog.files.values()
            if file.thread_id == job.thread_id and file.offered and self.catalog.project_of(file) == project
        }
        addresses.add(os.fsdecode(job.path or b""))
        found = [each for address in sorted(addresses) if (each := self._still_wanted(address, project))]
        unread = [each for each in found if not self._eligibility.is_unchanged_since_read(each)]
        waits = [each.route(self._runtime).wait for each in unread]
        errors = [error for address in addresses if (error := self.catalog.unreadable.get(address))]
        if errors and not unread:
            jobs.fail(self._db, job.key, None, JobError("unavailable", str(errors[0])))
        elif not found:
            self._close(job)
        elif not unread:
            with self._db.transaction():
                if jobs.get(self._db, job.key) == job:  # Or input has arrived since we looked.
                    jobs.settle(self._db, job.key)
        elif all(waits):
            accounts.leave_to_its_account(self._db, job, str(waits[0]))
        return [each for each, wait in zip(unread, waits, strict=True) if not wait]

    def _recent(self, host: str | None, since: float) -> Iterator[Selected]:
        """The sessions in the hosts' homes that changed after a time, and are not too old to be read."""
        since = max(since, time.time() - self._runtime.config.longest_max_age_days * DAY_SECONDS)
        for selected in self._changed_since(self.catalog.homes.sessions(host), since):
            if self._is_recent(selected):
                yield selected
            elif selected.file.origin:
                self._passed_over[selected.file.path] = selected.file.origin

    def _is_recent(self, selected: Selected) -> bool:
        max_age_days = self._runtime.config.for_project(selected.project).capture.max_age_days
        return time.time() - selected.modified_at <= max_age_days * DAY_SECONDS

    def _changed_since(self, sessions: Iterable[tuple[str, Origin]], since: float) -> Iterator[Selected]:
        for address, found_in in sessions:
            if (status := self._keepers.status(address, found_in)) is None:
                continue
            if status.modified_at < since:
                self._passed_over[address] = found_in
                continue
            file = self.catalog.look_at(address, self.catalog.origin_of(address, found_in), status)
            if file and (project := self.catalog.project_of(file)):
                yield from self._in_each_project(Selected(file, project, status.modified_at, self._keepers))

    def _in_each_project(self, selected: Selected) -> list[Selected]:
        later = self.catalog.later_projects(selected.file) if selected.share == "first" else []
        return [selected, *(replace(selected, project=project, share="later") for project in later)]

    def _wanted(self, candidates: Iterable[Selected], *, is_asked_for: bool = True) -> list[Selected]:
        """Those that may be read. The others are counted, and their jobs are dropped."""
        wanted = []
        for selected in candidates:
            if reason := self._eligibility.reason_to_skip(selected, is_asked_for=is_asked_for):
                self._skip(selected, reason)
            else:
                wanted.append(selected)
        return wanted

    def _skip(self, selected: Selected, reason: SkipReason) -> None:
        self._selection.skipped[reason] += 1
        if not self._dry_run:
            jobs.discard(self._db, selected.job_key)

    def _still_wanted(self, address: str, project: Project) -> Selected | None:
        """A job's session as it is now, unless it is gone or may no longer be read."""
        origin = self.catalog.origin_of(address)
        status = self._keepers.status(address, origin)
        if status is None or (file := self.catalog.look_at(address, origin, status)) is None:
            return None
        # As the session found it, since the settings are those of its own clone.
        first = self.catalog.project_of(file)
        shares = (
            self._in_each_project(Selected(file, first, status.modified_at, self._keepers)) if first else []
        )
        whole = Selected(file, project, status.modified_at, self._keepers, share="whole")
        share = next((each for each in shares if each.project == project), whole)
        return next(iter(self._wanted([share])), None)

    def _unfinished_jobs(self, only: Project | None) -> list[tuple[str, Project]]:
        """The address and project of each session that has a job. A job whose session is gone is closed."""
        unfinished = [job for job in jobs.unfinished(self._db, only.id if only else None) if job.path]
        by_id = {project.id: project for project in projects.known(self._db)}
        self.catalog.catch_up()
        sessions = []
        for job in unfinished:
            address = os.fsdecode(job.path or b"")
            if self._keepers.status(address, self.catalog.origin_of(address)):
                sessions.append((address, by_id[job.project_id]))
            else:
                self._close(job)
        return sessions

    def _close(self, job: jobs.Job) -> None:
        if self._dry_run:
            return
        with self._db.transaction():
            if jobs.get(self._db, job.key) == job:
                jobs.discard(self._db, job.key)
                details = {"stage": "extract", "thread_id": job.thread_id, "reason": "transcript_missing"}
                events.add(self._db, job.project_id, "skipped", details)
