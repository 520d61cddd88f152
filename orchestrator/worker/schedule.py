"""What a background worker does: rounds of whatever is due, until nothing is."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from orchestrator.agents.runtime import Runtime
from orchestrator.consolidation import stage as consolidation
from orchestrator.errors import AfterwordError, Cancelled
from orchestrator.extraction import stage as extraction
from orchestrator.extraction.selection import Selected
from orchestrator.hook import json_files
from orchestrator.hook.data_dir import DataDir
from orchestrator.jobs.lease import end_abandoned_runs
from orchestrator.memory import daily_log
from orchestrator.memory.reconcile import reconcile
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import GLOBAL, Project
from orchestrator.recall import snapshot
from orchestrator.settings.live import LiveConfig
from orchestrator.store import capture, events, facts, interruptions, jobs, projects, revisions, sync
from orchestrator.store.database import Database
from orchestrator.store.ledger import DAY_SECONDS
from orchestrator.sync.exchange import exchange
from orchestrator.worker import pipeline
from orchestrator.worker.spool import Intake, spooled


@dataclass
class Scheduler:
    data_dir: DataDir
    db: Database
    environment: str | None  # None serves every project.
    watching: bool = False  # Otherwise, with no environment, it is a drain and does deferred work at once.
    progress: Callable[[str], None] = lambda message: None
    cancelled: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        self.live = LiveConfig(self.data_dir)
        self._is_drain = self.environment is None and not self.watching
        self._started_at = time.time()
        self._hurried: set[jobs.JobKey] = set()
        self._attempted: set[tuple[jobs.JobKey, int]] = set()
        self._refreshed: set[str] = set()
        self._runtime: Runtime | None = None

    def spools(self) -> list[Path]:
        return list(Path(self.data_dir.spools).glob(self.environment or "*"))

    def run(self) -> None:
        end_abandoned_runs(self.db, self.data_dir)
        while not self.cancelled.is_set():
            try:
                if not self._round() and not spooled(self.spools()):
                    break
            except Cancelled:
                self._runtime = None
                self._attempted.clear()
        self._write_wakeup()

    def _current_runtime(self) -> Runtime:
        config, now = self.live.current(), interruptions.mark(self.db)
        if self._runtime is None or self._runtime.config is not config:
            self._refreshed.clear()
            self._runtime = Runtime(self.data_dir, config, now, self.progress, cancelled=self.cancelled)
            self._runtime.is_outdated = lambda project: self.live.outdates(config, project)
        self._runtime.began = now
        return self._runtime

    def _round(self) -> bool:
        """Sessions come first, so that a burst of them ends in one consolidation.

        Returns whether any job ran.
        """
        runtime = self._current_runtime()
        if self.live.has_changed:
            self.live.has_changed = False
            jobs.retry_all(self.db)
            self._attempted.clear()
        intake = Intake(runtime, self.db)
        intake.take_spool(self.spools())
        intake.catch_up(watching=self.watching)
        for project in (GLOBAL, *projects.known(self.db)):
            if project.id not in self._refreshed or project in intake.touched:
                try:
                    reconcile(ProjectMemory(self.db, self.data_dir, project))
                except OSError as error:  # One project's files must not stop the others.
                    events.add(self.db, project.id, "failed", {"reason": "io_error", "path": error.filename})
                self._prebuild(project)
                self._refreshed.add(project.id)
        for selected in () if self._is_drain else intake.live.values():
            self._read_live(runtime, selected)
        unfinished = jobs.unfinished(self.db)
        # After the jobs, since another process may add a project with its first job at any time.
        known = {project.id: project for project in projects.known(self.db)}
        due = [job for job in reversed(unfinished) if self._is_due(job, known[job.project_id])]
        reading = [job for job in due if job.stage == "extract"][
            : runtime.config.general.capture.max_sessions_per_run
        ]
        chosen = reading or due[:1]
        self._attempted |= {(job.key, job.dirty) for job in chosen}
        self._hurried |= {job.key for job in reading}
        try:
            if reading:
                sessions = [
                    each for job in reading for each in intake.selector.of_job(job, known[job.project_id])
                ]
                pipeline.extract_all(runtime, sorted(sessions, key=lambda selected: selected.modified_at))
            elif chosen:
                self._consolidate(runtime, known[chosen[0].project_id])
        finally:
            for project_id in {job.project_id for job in chosen}:
                self._prebuild(known[project_id])
        return bool(chosen)

    def _read_live(self, runtime: Runtime, selected: Selected) -> None:
        """Read what lies well behind an open session's head. Its job then goes on waiting for the end."""
        key = jobs.JobKey(selected.project.id, "extract", selected.file.thread_id)
        job = jobs.get(self.db, key)
        if job and job.is_deferred and self._serves(selected.project):
            if extraction.extract(runtime, self.db, selected).status in ("completed", "idle"):
                with self.db.transaction():
                    jobs.mark_dirty(self.db, key)
                    jobs.defer(self.db, key, job.next_attempt or 0, job.message or "")
            self._prebuild(selected.project)

    def _prebuild(self, project: Project) -> None:
        snapshot.write(ProjectMemory(self.db, self.data_dir, project), self.live.current())

    def _serves(self, project: Project) -> bool:
        if capture.is_paused(self.db, project.id):
            return False
        return self.environment is None or capture.may_serve(self.db, project.id, self.environment)

    def _is_due(self, job: jobs.Job, project: Project) -> bool:
        if job.state == "running" or (job.key, job.dirty) in self._attempted or not self._serves(project):
            return False
        if capture.is_paused(self.db, capture.session_scope(job.thread_id)):
            return False
        if job.state == "queued":
            return True
        if job.next_attempt is None:
            return False
        # Once each: a session that goes on talking, or a job that has just failed, must not keep a
        # drain going.
        is_hurried = job.key not in self._hurried and (
            job.is_deferred or (job.finished_at or 0) < self._started_at
        )
        clock_went_back = job.next_attempt > time.time() + 2 * DAY_SECONDS and not job.is_deferred
        return job.next_attempt <= time.time() or clock_went_back or (self._is_drain and is_hurried)

    def _consolidate(self, runtime: Runtime, project: Project) -> None:
        key = jobs.JobKey(project.id, "consolidate")
        settings = runtime.config.for_project(project).consolidate
        last = revisions.last_by_agent(self.db, project.id)
        last_at = last.made_at if last and last.made_at <= time.time() else 0  # Or the clock has gone back.
        earliest, why = last_at + settings.min_interval_minutes * 60, "The last consolidation was recent."
        if settings.schedule == "daily_log":
            oldest = min((fact.learned_at for fact in facts.pending(self.db, project.id)), default=0)
            earliest, why = (
                daily_log.next_midnight(max(last_at, oldest)),
                "Facts are consolidated once a day.",
            )
        if not self._is_drain and time.time() < earliest:
            jobs.defer(self.db, key, earliest, f"{why} `afterword drain` does it now.")
            return
        memory = ProjectMemory(self.db, self.data_dir, project)
        syncing = runtime.config.for_project(project).sync
        if (
            consolidation.consolidate(runtime, memory).status == "completed"
            and syncing.automatic
            and (remote := sync.remote(self.db, project.id))
        ):
            try:
                exchange(memory, remote, syncing.timeout_seconds)
            except (AfterwordError, OSError) as error:
                events.add(
                    self.db,
                    project.id,
                    "failed",
                    {"stage": "sync", "reason": getattr(error, "reason", "sync_failed")},
                )

    def _write_wakeup(self) -> None:
        """No timer outlives the worker, so it tells the hooks when to wake the next, and what is wrong."""
        waiting = [job for job in jobs.unfinished(self.db) if job.next_attempt and job.state != "running"]
        waiting = [job for job in waiting if not capture.is_paused(self.db, job.project_id)]
        for spool in self.spools():
            times = [
                job.next_attempt or 0
                for job in waiting
                if capture.may_serve(self.db, job.project_id, spool.name)
            ]
            json_files.write(self.data_dir.due(spool.name), {"at": min(times)} if times else {})
        if self.live.problem and self.live.problem != json_files.read(self.data_dir.problem).get("line"):
            events.add(
                self.db,
                None,
                "failed",
                {"stage": "settings", "reason": "bad_settings", "path": self.data_dir.settings_file},
            )
        json_files.write(self.data_dir.problem, {"line": self.live.problem} if self.live.problem else {})
