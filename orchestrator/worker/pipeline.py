"""The one loop of a hook's worker, `run`, `drain` and `watch`: read sessions, then consolidate.

Which jobs there are, and when each is due, is up to a `Schedule`: see by_hand.py, backfill.py, schedule.py.
"""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Protocol

from orchestrator.agents.runtime import Runtime
from orchestrator.consolidation import stage as consolidation
from orchestrator.errors import AfterwordError, Cancelled
from orchestrator.extraction import stage as extraction
from orchestrator.extraction.selected import Selected, by_lineage
from orchestrator.jobs.lease import end_abandoned_runs
from orchestrator.jobs.outcome import Outcome
from orchestrator.memory.database_repair import open_database
from orchestrator.memory.reconcile import reconcile
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import Project
from orchestrator.recall import check_notices
from orchestrator.recall.refresh import refresh
from orchestrator.settings.loading import Config
from orchestrator.store import events, jobs, sync
from orchestrator.store.database import Database
from orchestrator.sync.exchange import exchange


class Schedule(Protocol):
    """Which jobs are queued, and which of them are due. A job is handed out once for each new input."""

    db: Database
    runtime: Runtime
    redo: bool  # Whether to read again what was read before.
    # Then nobody is there to be told, so one project's trouble is logged and the others go on.
    is_unattended: bool

    def look_for_work(self) -> list[Project]:
        """Find new input. Returns the projects whose files may hold edits that are not taken in."""

    def due_sessions(self) -> list[Selected]:
        """The sessions to read now."""

    def due_project(self) -> Project | None:
        """The project to consolidate now."""

    def has_new_input(self) -> bool:
        """Whether another look would find something."""

    def goes_on_after_cancellation(self) -> bool:
        """Whether to go on once a job was called off. If so, that job may be handed out again."""

    def current_config(self) -> Config:
        """The settings in force now, which may be newer than the runtime's."""


def run(schedule: Schedule) -> list[Outcome]:
    """Run jobs until none is due. Sessions come first, so that a burst of them ends in one consolidation."""
    end_abandoned_runs(schedule.db, schedule.runtime.data_dir)
    outcomes: list[Outcome] = []
    while True:
        try:
            for edited in schedule.look_for_work():
                _take_in_edits(schedule, edited)
            if sessions := schedule.due_sessions():
                outcomes += _extract_all(schedule, sessions)
            elif project := schedule.due_project():
                outcomes.append(_consolidate(schedule, project))
            elif not schedule.has_new_input():
                return outcomes
        except Cancelled:
            if not schedule.goes_on_after_cancellation():
                raise


def _memory(schedule: Schedule, project: Project) -> ProjectMemory:
    return ProjectMemory(schedule.db, schedule.runtime.data_dir, project)


def _refresh_recall(schedule: Schedule, projects: Iterable[Project]) -> None:
    for project in projects:
        check_notices.queue_suggestions(_memory(schedule, project))
        refresh(_memory(schedule, project), schedule.current_config)


def _take_in_edits(schedule: Schedule, project: Project) -> None:
    try:
        reconcile(_memory(schedule, project))
    except OSError as error:
        if not schedule.is_unattended:
            raise
        events.add(schedule.db, project.id, "failed", {"reason": "io_error", "path": error.filename})
    _refresh_recall(schedule, [project])


def _extract_all(schedule: Schedule, sessions: list[Selected]) -> list[Outcome]:
    """Read several sessions at once, but those that share a history one after another."""
    runtime = schedule.runtime

    def read_in_order(group: list[Selected]) -> list[Outcome]:
        with closing(open_database(runtime.data_dir)) as db:
            return [_extract(runtime, db, selected, redo=schedule.redo) for selected in group]

    projects = {selected.project for selected in sessions}
    concurrency = min(runtime.config.for_project(project).extract.concurrency for project in projects)
    try:
        with ThreadPoolExecutor(concurrency) as pool:
            futures = [pool.submit(read_in_order, group) for group in by_lineage(sessions)]
            return [outcome for future in futures for outcome in future.result()]
    finally:
        _refresh_recall(schedule, projects)


def _extract(runtime: Runtime, db: Database, selected: Selected, *, redo: bool) -> Outcome:
    """Read one session. The job of one that is still open then goes on waiting for its end."""
    key = selected.job_key
    before = jobs.get(db, key)
    outcome = extraction.extract(runtime, db, selected, redo=redo)
    if selected.is_live and before and outcome.status in ("completed", "idle"):
        with db.transaction():
            jobs.mark_dirty(db, key)
            jobs.defer(db, key, before.next_attempt or 0, before.message or "")
    return outcome


def _consolidate(schedule: Schedule, project: Project) -> Outcome:
    memory = _memory(schedule, project)
    settings = schedule.runtime.config.for_project(project)
    try:
        outcome = consolidation.consolidate(schedule.runtime, memory)
        if outcome.status == "completed" and schedule.is_unattended and settings.sync.automatic:
            _sync(memory, settings.sync.timeout_seconds)
        return outcome
    finally:
        _refresh_recall(schedule, [project])


def _sync(memory: ProjectMemory, timeout: float) -> None:
    """Exchange facts with the project's remote, if it has one. A failure is only logged."""
    if remote := sync.remote(memory.db, memory.project.id):
        try:
            exchange(memory, remote, timeout)
        except (AfterwordError, OSError) as error:
            details = {"stage": "sync", "reason": getattr(error, "reason", "sync_failed")}
            events.add(memory.db, memory.project.id, "failed", details)
