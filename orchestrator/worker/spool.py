"""Turning what hooks have spooled, and sessions whose hook never fired, into jobs."""

import os
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

from orchestrator.agents.runtime import Runtime
from orchestrator.errors import Cancelled, JobError
from orchestrator.extraction.eligibility import SkipReason
from orchestrator.extraction.selected import Selected, reader_of
from orchestrator.extraction.selection import Selector
from orchestrator.extraction.unread import Unread
from orchestrator.hook import json_files
from orchestrator.project import Project
from orchestrator.store import cancellations, capture, deliveries, events, facts, jobs, projects, transcripts
from orchestrator.store.database import Database
from orchestrator.store.installation import Installation
from orchestrator.store.ledger import DAY_SECONDS
from orchestrator.text.plain import one_line
from orchestrator.worker.spool_records import (
    HookFailure,
    Injection,
    SessionEvent,
    SpoolRecord,
    Stop,
    parse_record,
)

_HURRY_SECONDS = 600  # Between two readings of a project's open sessions, since each is paid for.
# What became of a session that a hook named.
Verdict = Literal["captured", "coalesced", "paused", "borrowed"] | SkipReason


def spooled(folders: list[Path]) -> list[Path]:
    """The records in these spools, with those that a worker took and did not finish."""
    return [
        file for folder in folders for pattern in ("[!.]*.json", "*.taken") for file in folder.glob(pattern)
    ]


class Intake:
    def __init__(self, runtime: Runtime, db: Database) -> None:
        self._runtime, self._db = runtime, db
        self.selector = Selector(runtime, db, None)
        self.live: dict[tuple[str, Project], Selected] = {}
        self.touched: set[Project] = set()
        self._starts: dict[Project, str] = {}  # The session that has just started in each project.

    def take_spool(self, folders: list[Path]) -> None:
        """Act on each spooled record, oldest first, and remove it."""
        taken: dict[Path, SpoolRecord] = {}
        held = [file for folder in folders for file in folder.glob("*.held")]
        for file in sorted([*spooled(folders), *held], reverse=True):
            # Renamed first, so that a hook can write the same name again; removed last, in case we die.
            with suppress(FileNotFoundError):
                claimed = file.rename(file.with_suffix(".taken"))
                if record := self._read_record(claimed):
                    taken[claimed] = record
        for file, record in sorted(taken.items(), key=lambda item: item[1].at):
            try:
                # Only this record tells whose the session is, so it waits until the converter works.
                if self._take(record, environment=file.parent.name) == "convert_failed":
                    file.rename(file.with_suffix(".held"))
            except FileNotFoundError:  # Another worker has finished it.
                continue
            except (ValueError, LookupError, TypeError):  # One bad record must not stop all others for good.
                self._log_bad_record()
            file.unlink(missing_ok=True)

    def _read_record(self, file: Path) -> SpoolRecord | None:
        """The record in a file. A file that holds none is removed."""
        if content := json_files.read(str(file)):
            try:
                return parse_record(content)
            except ValueError:
                self._log_bad_record()
        file.unlink(missing_ok=True)
        return None

    def _log_bad_record(self) -> None:
        events.add(self._db, None, "skipped", {"stage": "hook", "reason": "bad_event"})

    def _take(self, record: SpoolRecord, environment: str) -> Verdict | None:
        about = {"tool": one_line(record.host)}
        if isinstance(record, HookFailure):
            details = about | {"stage": "hook", "reason": record.reason}
            events.add(self._db, None, record.kind, details, record.at)
            return None
        project = self.selector.catalog.resolver.containing(record.root, lambda: record.at)
        about["thread_id"] = one_line(record.session_id)[:200]
        self.touched.add(project)
        capture.note_environment(self._db, project.id, environment)
        if isinstance(record, Injection):
            facts.note_use(self._db, project.id, record.matched)
            how: deliveries.How = "reminded" if record.source == "call" else "given"
            deliveries.add(self._db, project.id, record.session_id, how, record.given, record.at)
            injected = {**about, "source": record.source, "bytes": record.bytes}
            events.add(self._db, project.id, "injected", injected, record.at)
        elif isinstance(record, Stop):
            deliveries.add(self._db, project.id, record.session_id, record.kind, [record.by], record.at)
            events.add(self._db, project.id, record.kind, {**about, "facts": record.by}, record.at)
        elif record.kind == "start":
            self._starts[project] = record.session_id
            self._note_account(record, environment)
        else:
            verdict = self._take_event(record, project, environment)
            if record.has_ended and verdict in ("captured", "coalesced"):
                events.add(self._db, project.id, verdict, about, record.at)
            elif record.has_ended and verdict != "convert_failed":
                events.add(self._db, project.id, "skipped", about | {"reason": verdict}, record.at)
            return verdict
        return None

    def _locate(self, event: SessionEvent, environment: str) -> tuple[str, transcripts.Origin]:
        """The address and origin of the session that a hook named."""
        path = os.path.join(event.cwd, event.path)
        return os.path.realpath(path), self.selector.catalog.homes.of_hook(event.host, path, environment)

    def _note_account(self, start: SessionEvent, environment: str) -> None:
        """Record whose a new session is, before a worker of an account that shares its folder finds it."""
        address, origin = self._locate(start, environment)
        if start.path and not origin.environment:  # Outside a home, another tool may have run the hook.
            transcripts.save_first_origin(self._db, address, origin)

    def _take_event(self, event: SessionEvent, project: Project, environment: str) -> Verdict:
        """Offer the session that a hook named to each of its projects."""
        address, origin = self._locate(event, environment)
        is_named = event.kind == "named"
        if not is_named and self.selector.catalog.is_borrowed(address, origin):
            return "borrowed"
        found = self.selector.hooked(address, origin, event.cwd, project, is_named=is_named)
        if isinstance(found, str):
            return found
        verdicts = [self._take_session(selected, event, environment) for selected in found]
        return "captured" if "captured" in verdicts else verdicts[0]

    def _take_session(self, selected: Selected, event: SessionEvent, environment: str) -> Verdict:
        capture.note_environment(self._db, selected.project.id, environment)
        if self._is_kept_out(selected, event.at):
            return "paused"
        if event.kind == "turns":
            self.live[selected.file.path, selected.project] = replace(selected, is_live=True)
        return self._offer(selected, ended=event.has_ended)

    def catch_up(self, *, watching: bool) -> None:
        """Queue the sessions whose hook never fired.

        Only sessions active since `install` count. Older history is read when the user asks.
        """
        installation = Installation.load(self._runtime.data_dir)
        if any(since > time.time() + DAY_SECONDS for since in installation.since.values()):  # A wrong clock.
            installation.since = {host: min(at, time.time()) for host, at in installation.since.items()}
            installation.save(self._runtime.data_dir)
        watched = self._runtime.config.general.agents if watching else ()
        since = dict.fromkeys(watched, installation.watched_since) | installation.since
        for selected in self.selector.active_since(since):
            if not selected.file.offered and not self._is_kept_out(selected, selected.modified_at):
                self._offer(selected, ended=False)

    def hurry_open_sessions(self) -> None:
        """Where a session has started, have what the user typed in the other open ones read now."""
        for project, started in self._starts.items():
            if 0 <= time.time() - events.last_at(self._db, project.id, "hurried") < _HURRY_SECONDS:
                continue
            for job in jobs.unfinished(self._db, project.id):
                is_open = job.stage == "extract" and job.is_deferred and job.thread_id != started
                if is_open and any(map(self._has_unread_words, self.selector.of_job(job, project))):
                    jobs.hurry(self._db, job.key)
                    events.add(self._db, project.id, "hurried", {"thread_id": job.thread_id})

    def _has_unread_words(self, selected: Selected) -> bool:
        with suppress(JobError, OSError):  # The job will report it.
            chunks = self._unread(selected).chunks()
            return any(turn.role == "user" for chunk in chunks for turn in chunk.turns)
        return False

    def _unread(self, selected: Selected) -> Unread:
        reader = reader_of(selected.route(self._runtime).first)
        return Unread(self._runtime, self._db, selected, reader, self._runtime.check_cancelled)

    def _is_kept_out(self, selected: Selected, at: float) -> bool:
        """Whether a session that ended in a pause must be left whole.

        Extraction leaves out the turns dated in a pause. If it has none, their dates cannot be trusted.
        """
        began = [
            since for since, until in capture.pauses(self._db, selected.project.id) if since <= at < until
        ]
        with suppress(JobError, OSError):
            return bool(began) and all(turn.at < min(began) for turn in selected.open().turns())
        return True

    def _offer(self, selected: Selected, ended: bool) -> Verdict:
        """Tell the session's job of new input. The job is put off while the session is open."""
        key = selected.job_key
        idle_at = (
            selected.modified_at
            + self._runtime.config.for_project(selected.project).capture.min_idle_minutes * 60
        )
        is_over = ended or idle_at <= time.time()
        job = jobs.get(self._db, key)
        is_deferred = bool(job and job.is_deferred)
        if selected.file.offered and not (is_over and is_deferred):
            return "coalesced"
        if not is_deferred and self._finish_without_job(selected):
            return "coalesced"
        if job and job.state == "running" and not is_over:
            return "coalesced"  # A later scan finds what that run leaves.
        with self._db.transaction():
            if cancellations.has_forgotten(self._db, self._runtime.began, selected.project.id):
                raise Cancelled  # The project may have been merged or removed since it was looked up.
            projects.register(self._db, selected.project)
            jobs.mark_dirty(self._db, key, selected.file.path)
            if is_over:
                jobs.hurry(self._db, key)
            elif not job or job.state != "queued":
                jobs.defer(
                    self._db, key, idle_at, "The session is still open. `afterword drain` reads it now."
                )
            self.selector.catalog.mark_offered(selected.file)
        self.touched.add(selected.project)
        return "captured"

    def _finish_without_job(self, selected: Selected) -> bool:
        """Mark a changed session as read, if it has no news. Returns whether it did.

        Hosts go on writing bookkeeping after a session has ended.
        """
        offered = replace(selected, file=selected.file._replace(offered=True))
        with suppress(JobError, OSError):  # The job will report it.
            unread = self._unread(offered)
            if not unread.has_news():
                unread.finish()
                return True
        return False


def remove_old_files(folder: str, days: float = 90) -> None:
    """Remove the files of a folder that have not changed for so many days."""
    with suppress(FileNotFoundError), os.scandir(folder) as files:
        for file in files:
            if time.time() - file.stat().st_mtime > days * DAY_SECONDS:
                os.unlink(file)
