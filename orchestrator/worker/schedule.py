"""The schedule of a hook's worker, `drain` and `watch`: what hooks spooled or missed, when it is due."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from orchestrator.agents import accounts
from orchestrator.agents.runtime import Runtime
from orchestrator.consolidation import routing
from orchestrator.errors import Cancelled
from orchestrator.extraction.selected import Selected
from orchestrator.hook import json_files
from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.environment import provider_environment
from orchestrator.memory import daily_log
from orchestrator.project import GLOBAL, Project
from orchestrator.settings.live import LiveConfig
from orchestrator.settings.loading import Config
from orchestrator.settings.stages import Stage
from orchestrator.store import (
    cancellations,
    capture,
    events,
    facts,
    jobs,
    projects,
    revisions,
    transcripts,
    unconverted,
)
from orchestrator.store.database import Database
from orchestrator.store.ledger import DAY_SECONDS
from orchestrator.worker import pipeline
from orchestrator.worker.spool import Intake, spooled

# A hook's worker serves only the projects that run with its provider settings. A drain honours no
# wait. `watch` also looks for the sessions of hosts that have no hooks.
Mode = Literal["hook", "drain", "watch"]


class BackgroundSchedule:
    is_unattended = True
    redo = False

    def __init__(
        self,
        data_dir: DataDir,
        db: Database,
        mode: Mode,
        cancelled: threading.Event,
        progress: Callable[[str], None] = lambda message: None,
    ) -> None:
        self.data_dir, self.db = data_dir, db
        self._mode, self._cancelled, self._progress = mode, cancelled, progress
        self._environment = provider_environment(data_dir) if mode == "hook" else None
        self._live = LiveConfig(data_dir)
        self._started_at = time.time()
        self._hurried: set[jobs.JobKey] = set()
        self._attempted: set[tuple[jobs.JobKey, int]] = set()  # Each job, with how much input it had.
        self._looked_at: set[Project] = set()
        self._has_closed_jobs = False
        self.runtime = self._new_runtime(self._live.current())
        self._intake: Intake

    def run(self) -> None:
        """Run the pipeline on this schedule, and leave word for the hooks."""
        with suppress(Cancelled):
            pipeline.run(self)
        self._write_wakeup()

    def spools(self) -> list[Path]:
        """The spool folders that this worker serves."""
        return list(Path(self.data_dir.spools).glob(self._environment or "*"))

    def current_config(self) -> Config:
        return self._live.current()

    def look_for_work(self) -> list[Project]:
        self.runtime.check_cancelled()
        self._follow_settings()
        self._intake = Intake(self.runtime, self.db)
        self._survey()
        self._intake.take_spool(self.spools())
        self._intake.catch_up(watching=self._mode == "watch")
        self._intake.hurry_open_sessions()
        self._end_waits_for_this_account()
        self._looked_at -= self._intake.touched
        self._has_closed_jobs = False
        every = dict.fromkeys((GLOBAL, *projects.known(self.db), *self._intake.touched))
        new = [project for project in every if project not in self._looked_at]
        self._looked_at.update(new)
        return new

    def _survey(self) -> None:
        """Look at the projects with memory or with settings of their own, so that both follow a move."""
        resolver = self._intake.selector.catalog.resolver
        resolver.survey()
        for folder in self.runtime.config.named_folders:
            resolver.containing(folder)

    def due_sessions(self) -> list[Selected]:
        if live := [selected for selected in self._intake.live.values() if self._reads_live(selected)]:
            return live
        limit = self.runtime.config.general.capture.max_sessions_per_run
        sessions: list[Selected] = []
        while not sessions and (due := self._due_jobs("extract")[:limit]):
            for job, project in due:
                self._attempted.add((job.key, job.dirty))
                self._hurried.add(job.key)
                if unread := self._intake.selector.of_job(job, project):
                    sessions += unread
                else:  # The job was closed, so sessions must no longer be told that it is stuck.
                    self._looked_at.discard(project)
                    self._has_closed_jobs = True
        return sorted(sessions, key=lambda selected: selected.modified_at)

    def due_project(self) -> Project | None:
        for job, project in self._due_jobs("consolidate"):
            self._attempted.add((job.key, job.dirty))
            earliest, why = self._earliest_consolidation(project)
            if self._mode != "drain" and earliest > time.time():
                jobs.defer(self.db, job.key, earliest, f"{why} `afterword drain` does it now.")
            elif wait := self._account_wait(job, project):
                accounts.leave_to_its_account(self.db, job, wait)
            else:
                return project
        return None

    def has_new_input(self) -> bool:
        return self._has_closed_jobs or bool(spooled(self.spools()))

    def goes_on_after_cancellation(self) -> bool:
        """A pause, a forgetting or a change of agent calls off one job. Only a signal ends the worker."""
        if self._cancelled.is_set():
            return False
        self._start_afresh()
        return True

    def _start_afresh(self) -> None:
        self.runtime = self._new_runtime(self._live.current())
        self._looked_at.clear()
        self._attempted.clear()

    def _write_wakeup(self) -> None:
        """Tell the hooks when to wake the next worker, and what is wrong. No timer outlives a worker."""
        waiting = [job for job in jobs.unfinished(self.db) if job.next_attempt and job.state != "running"]
        waiting = [job for job in waiting if not capture.is_paused(self.db, job.project_id)]
        for spool in self.spools():
            times = [
                job.next_attempt or 0
                for job in waiting
                if capture.may_serve(self.db, job.project_id, spool.name)
            ]
            json_files.write(self.data_dir.due(spool.name), {"at": min(times)} if times else {})
        problem = self._live.problem
        if problem and problem != self.data_dir.read_problem():
            details = {"stage": "settings", "reason": "bad_settings", "path": self.data_dir.settings_file}
            events.add(self.db, None, "failed", details)
        self.data_dir.write_problem(problem)

    def _new_runtime(self, config: Config) -> Runtime:
        return Runtime(
            self.data_dir,
            config,
            cancellations.mark(self.db),
            self._progress,
            self._cancelled,
            is_outdated=lambda project: self._live.outdates(config, project),
        )

    def _follow_settings(self) -> None:
        if self._live.current() is not self.runtime.config:
            self._start_afresh()
        self.runtime.began = cancellations.mark(self.db)
        if self._live.has_changed:
            self._live.has_changed = False
            jobs.retry_all(self.db)
            unconverted.retry_all(self.db)
            self._attempted.clear()

    def _end_waits_for_this_account(self) -> None:
        """Queue each job that a process of another account has left, and that this one may do."""
        waiting = list(filter(accounts.waits_for_its_account, jobs.unfinished(self.db)))
        known = {project.id: project for project in projects.known(self.db)} if waiting else {}
        for job in waiting:
            is_untried = (job.key, job.dirty) not in self._attempted
            if is_untried and not self._account_wait(job, known[job.project_id]):
                accounts.end_wait(self.db, job)

    def _account_wait(self, job: jobs.Job, project: Project) -> str | None:
        """What to tell the user, if a job has to be left to a process of another account."""
        if job.stage == "consolidate":
            has_input = facts.count(self.db, project.id, "pending")
            return routing.route(self.runtime, self.db, project).wait if has_input else None
        file = transcripts.get(self.db, job.path or b"")
        keepers = self._intake.selector.catalog.keepers
        return Selected(file, project, 0, keepers).route(self.runtime).wait if file else None

    def _reads_live(self, selected: Selected) -> bool:
        """Whether to read what lies well behind an open session's head. A drain reads all of it instead."""
        job = jobs.get(self.db, selected.job_key)
        return self._mode != "drain" and job is not None and job.is_deferred and self._serves(job)

    def _due_jobs(self, stage: Stage) -> list[tuple[jobs.Job, Project]]:
        """The due jobs of a stage, with their projects. Those that were tried last come last."""
        unfinished = jobs.unfinished(self.db)
        # After the jobs, since another process may add a project with its first job at any time.
        known = {project.id: project for project in projects.known(self.db)}
        due = [job for job in reversed(unfinished) if job.stage == stage and self._is_due(job)]
        return [(job, known[job.project_id]) for job in due]

    def _serves(self, job: jobs.Job) -> bool:
        scopes = (job.project_id, capture.session_scope(job.thread_id))
        if any(capture.is_paused(self.db, scope) for scope in scopes):
            return False
        return self._environment is None or capture.may_serve(self.db, job.project_id, self._environment)

    def _is_due(self, job: jobs.Job) -> bool:
        if job.state == "running" or (job.key, job.dirty) in self._attempted or not self._serves(job):
            return False
        if job.state == "queued":
            return True
        if job.next_attempt is None:
            return False
        clock_went_back = job.next_attempt > time.time() + 2 * DAY_SECONDS and not job.is_deferred
        return job.next_attempt <= time.time() or clock_went_back or self._skips_wait(job)

    def _skips_wait(self, job: jobs.Job) -> bool:
        """Whether a drain runs a waiting job now.

        It does so once: a session that goes on talking, or a job that has just failed, must not keep
        it going.
        """
        if self._mode != "drain" or job.key in self._hurried:
            return False
        return job.is_deferred or (job.finished_at or 0) < self._started_at

    def _earliest_consolidation(self, project: Project) -> tuple[float, str]:
        """When the project may be consolidated next, and why not before."""
        settings = self.runtime.config.for_project(project).consolidate
        last = revisions.last_by_agent(self.db, project.id)
        # One that lies in the future is ignored, since the clock has gone back.
        last_at = last.made_at if last and last.made_at <= time.time() else 0
        if settings.schedule == "daily_log":
            oldest = min((fact.learned_at for fact in facts.pending(self.db, project.id)), default=0)
            return daily_log.next_midnight(max(last_at, oldest)), "Facts are consolidated once a day."
        return last_at + settings.min_interval_minutes * 60, "The last consolidation was recent."
