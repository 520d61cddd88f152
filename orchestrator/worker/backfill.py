"""The schedule of `run --since`: old sessions one at a time, oldest first, beside live learning.

Nothing is left queued, since a hook's worker would read it out of order and on the live sessions'
budget. The turns that were read are all the state there is, so running it again resumes it.
"""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from orchestrator.agents import accounts
from orchestrator.agents.budget import BackfillAllowance, Cost
from orchestrator.agents.runtime import Runtime
from orchestrator.consolidation import routing
from orchestrator.consolidation import stage as consolidation
from orchestrator.extraction.selected import Selected
from orchestrator.extraction.selection import Selector
from orchestrator.jobs.lease import is_held
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import Project
from orchestrator.settings.loading import BUILTIN, Config
from orchestrator.store import facts, jobs, projects
from orchestrator.store.database import Database
from orchestrator.worker.by_hand import AttendedSchedule

_HOLD_SECONDS = 900  # Renewed with each session, so it runs out only if this process is killed.
_HOLD = "Old history is being read in, and its facts are consolidated as that goes on."


def round_size(config: Config, project: Project) -> int:
    """After how many sessions a project is consolidated."""
    return config.for_project(project).capture.max_sessions_per_run


def consolidation_cost(runtime: Runtime, db: Database, project: Project, host: str | None) -> Cost:
    """About what consolidating a project costs, once a session of `host` is read."""
    agent = (
        runtime.agents(project, "consolidate", host)[0] if host else routing.route(runtime, db, project).first
    )
    if agent == BUILTIN:
        return Cost()
    return Cost(1, consolidation.estimate(ProjectMemory(db, runtime.data_dir, project)))


@dataclass(frozen=True)
class _Reading:
    selected: Selected
    # The job's count of input, if no hook had queued it before us. Then it is ours to close.
    own_input: int | None


class BackfillSchedule(AttendedSchedule):
    def __init__(
        self,
        runtime: Runtime,
        db: Database,
        selector: Selector,
        sessions: list[Selected],
        covered: list[Project],
        allowance: BackfillAllowance,
        *,
        redo: bool,
        on_session: Callable[[Selected, int, int], None],
    ) -> None:
        """`on_session` is given each session as it starts, with how many came before it and after it."""
        super().__init__(runtime, db, covered, redo=redo)
        self.read: list[Selected] = []
        self.unread: list[Selected] = []  # Those that failed, or wait.
        self._selector, self._allowance, self._on_session = selector, allowance, on_session
        self._queue = list(sessions)
        self._reading: _Reading | None = None
        self._unconsolidated = dict.fromkeys(covered, 0)  # How many sessions were read since the last time.
        self._outages: Counter[tuple[Project, str]] = Counter()
        overall = runtime.config.general.budget
        self._whole_room = allowance.room(db, overall, overall, None)

    def look_for_work(self) -> list[Project]:
        if reading := self._reading:
            self._take_stock(reading.selected, self._end_reading())
        return super().look_for_work()

    def due_sessions(self) -> list[Selected]:
        """One at a time, since the agent is told what the earlier ones taught."""
        if not self._queue or self._project_to_consolidate():
            return []
        selected = self._queue.pop(0)
        self._on_session(selected, len(self.read) + len(self.unread), len(self._queue))
        projects.register(self.db, selected.project)
        self._hold_consolidation(selected.project)
        self._unconsolidated[selected.project] = self._unconsolidated.get(selected.project, 0) + 1
        self._keep_room_to_consolidate(selected.file.host)
        with self.db.transaction():
            before = jobs.get(self.db, selected.job_key)
            jobs.mark_dirty(self.db, selected.job_key, selected.file.path)
        own_input = 1 if before is None else before.dirty + 1 if before.state == "done" else None
        self._reading = _Reading(selected, own_input)
        return [selected]

    def due_project(self) -> Project | None:
        if project := self._project_to_consolidate():
            del self._unconsolidated[project]
        return project

    def close(self) -> None:
        """Give consolidation back to the hooks' workers, however the job has ended."""
        self._end_reading()
        for project in self.projects:
            key = jobs.JobKey(project.id, "consolidate")
            with self.db.transaction():
                job = jobs.get(self.db, key)
                if job and job.state == "waiting" and (job.message == _HOLD or job.reason == "budget"):
                    jobs.settle(self.db, key)
                    if facts.count(self.db, project.id, "pending"):
                        jobs.mark_dirty(self.db, key)

    def _end_reading(self) -> jobs.Job | None:
        """Close the last session's job, unless a hook wants it too. Returns it, if it had not finished."""
        reading, self._reading = self._reading, None
        with self.db.transaction():
            job = reading and jobs.get(self.db, reading.selected.job_key)
            if not reading or not job or job.state not in ("queued", "waiting", "error"):
                return None
            if job.dirty == reading.own_input:
                jobs.settle(self.db, job.key)
            return job

    def _take_stock(self, selected: Selected, unfinished: jobs.Job | None) -> None:
        if unfinished is None or unfinished.state == "queued":
            self.read.append(selected)
            later = self._selector.found_meanwhile([selected])  # Only reading shows that it moved on.
            self._queue[:0] = later
            self._cover(later)
            self._outages.clear()
            return
        self.unread.append(selected)
        if unfinished.state == "waiting" and not accounts.waits_for_its_account(unfinished):
            self._leave_what_waits_too(selected, unfinished.reason)

    def _leave_what_waits_too(self, waiting: Selected, reason: str | None) -> None:
        """Read no later session before one that waits, unless another agent has to read it."""
        agent = waiting.route(self.runtime).first
        self._outages[waiting.project, agent] += 1
        if reason == "unavailable" and self._outages[waiting.project, agent] == 1:
            return  # One outage may be a session's own, and must not stop the job there for good.
        queue, self._queue = self._queue, []
        for each in queue:
            waits = each.project == waiting.project and (
                reason == "budget" or each.route(self.runtime).first == agent
            )
            (self.unread if waits else self._queue).append(each)

    def _project_to_consolidate(self) -> Project | None:
        to_come = {selected.project for selected in self._queue}
        for project, sessions in self._unconsolidated.items():
            if project not in to_come or sessions >= round_size(self.runtime.config, project):
                return project
        return None

    def _hold_consolidation(self, project: Project) -> None:
        """Keep a hook's worker from consolidating the project, and wait for one that is at it.

        It goes on while facts are pending, so it would follow this job to its end on the live budget.
        """
        key = jobs.JobKey(project.id, "consolidate")
        has_waited = False
        while True:
            with self.db.transaction():
                if not ((job := jobs.get(self.db, key)) and is_held(job)):
                    jobs.mark_dirty(self.db, key)
                    jobs.defer(self.db, key, time.time() + _HOLD_SECONDS, _HOLD)
                    return
            if not has_waited:
                self.runtime.progress("Waiting for another worker to finish consolidating")
            has_waited = True
            self.runtime.cancelled.wait(0.2)
            self.runtime.check_cancelled()

    def _keep_room_to_consolidate(self, host: str) -> None:
        """Have reading stop early enough to consolidate, unless that would leave it less than half."""
        begun = [project for project, sessions in self._unconsolidated.items() if sessions]
        cost = sum((consolidation_cost(self.runtime, self.db, project, host) for project in begun), Cost())
        self._allowance.kept_for_consolidation = cost if (cost * 2).fits(self._whole_room) else Cost()
