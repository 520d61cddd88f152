"""`run --since`: reading in a span of old history as one job."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TypedDict

from orchestrator.agents import budget
from orchestrator.agents.budget import BackfillAllowance, Cost
from orchestrator.agents.runtime import Runtime, cancelled_by_signals
from orchestrator.commands import run
from orchestrator.errors import JobError
from orchestrator.extraction.selected import Selected
from orchestrator.extraction.selection import Selector
from orchestrator.hook.data_dir import DataDir
from orchestrator.jobs.outcome import Outcome
from orchestrator.memory.database_repair import open_database
from orchestrator.settings.loading import BUILTIN, Config
from orchestrator.store import cancellations, facts
from orchestrator.store.database import Database
from orchestrator.store.facts import Fact
from orchestrator.worker import pipeline
from orchestrator.worker.backfill import BackfillSchedule, consolidation_cost, round_size
from orchestrator.worker.by_hand import Request, select

_MARGIN = 1.25  # Prompts grow with what is learned, and a long session's summaries are merged.


@dataclass(frozen=True)
class Estimate:
    sessions: int  # Those with something unread.
    read_before: int
    agents: list[str]
    cost: Cost  # Both stages, with what a CLI adds and with the replies.
    room: Cost  # What the job may spend now.
    fits: bool

    @property
    def safe_ceiling(self) -> int:
        """A round number of tokens that should see the job to its end."""
        return math.ceil(self.cost.tokens * _MARGIN / 10_000) * 10_000


class Learned(TypedDict):
    id: str
    kind: str
    text: str
    project: str


@dataclass(frozen=True)
class Result:
    report: run.RunReport
    read: int  # With those that were read before.
    unread: int
    learned: list[Learned]  # The user's own rules first, and then the newest.


class Backfill:
    """A job in two steps, so that the user can be asked between them: `estimate`, and then `read`."""

    def __init__(self, data_dir: DataDir, db: Database, config: Config, request: Request) -> None:
        self._db, self._request = db, request
        self._runtime = Runtime(data_dir, config, cancellations.mark(db))
        self._plan: list[run.PlannedStep] = []

    def estimate(self, ceiling: int | None, *, dry_run: bool) -> Estimate:
        """Find the sessions, and work out what the whole job costs. It launches nothing."""
        self._selector = Selector(self._runtime, self._db, self._request.directory, dry_run=dry_run)
        self._selection, self._projects = select(self._selector, self._db, self._request)
        self._leave_out_other_accounts()
        sessions = self._selection.sessions
        costs = dict.fromkeys(self._projects, Cost())
        for selected in sessions:
            costs[selected.project] += self._plan_reading(selected)
        numbers = Counter(selected.project for selected in sessions)
        hosts = {selected.project: selected.file.host for selected in sessions}
        config, allowance = self._runtime.config, BackfillAllowance(ceiling)
        for project in self._projects:
            is_pending = bool(facts.count(self._db, project.id, "pending"))
            if rounds := math.ceil(numbers[project] / round_size(config, project)) or is_pending:
                costs[project] += (
                    consolidation_cost(self._runtime, self._db, project, hosts.get(project)) * rounds
                )
        overall, total = config.general.budget, sum(costs.values(), Cost())
        rooms = {
            project: allowance.room(self._db, overall, config.for_project(project).budget, project.id)
            for project in costs
        }
        room = (
            rooms[self._projects[0]] if len(rooms) == 1 else allowance.room(self._db, overall, overall, None)
        )
        return Estimate(
            sessions=len(sessions),
            read_before=len(self._selection.read_before),
            agents=sorted({step["agent"] for step in self._plan}),
            cost=total,
            room=room,
            fits=total.fits(room) and all(costs[project].fits(rooms[project]) for project in costs),
        )

    def planned(self) -> run.RunReport:
        return replace(self._report([]), plan=self._plan)

    def read(
        self,
        ceiling: int | None,
        progress: Callable[[str], None],
        on_session: Callable[[int, int, float], None],
    ) -> Result:
        """Do the job. `on_session` is given each session's number, the total, and when the session began."""
        before, allowance = self._selection.read_before, BackfillAllowance(ceiling)

        def count_session(selected: Selected, earlier: int, later: int) -> None:
            number = len(before) + earlier + 1
            on_session(number, number + later, selected.began_at)

        with cancelled_by_signals() as cancelled:
            schedule = BackfillSchedule(
                replace(self._runtime, progress=progress, cancelled=cancelled, allowance=allowance),
                self._db,
                self._selector,
                self._selection.sessions,
                self._projects,
                allowance,
                redo=self._request.redo,
                on_session=count_session,
            )
            with closing(schedule):
                outcomes = pipeline.run(schedule)
        self._projects = schedule.projects
        read = [*before, *schedule.read]
        return Result(self._report(outcomes), len(read), len(schedule.unread), self._learned_from(read))

    def _report(self, outcomes: list[Outcome]) -> run.RunReport:
        return run.report(self._runtime, self._db, self._selection, self._projects, outcomes)

    def _leave_out_other_accounts(self) -> None:
        sessions, self._selection.sessions = self._selection.sessions, []
        for selected in sessions:
            if selected.route(self._runtime).wait:
                self._selection.skipped["other_account"] += 1
            else:
                self._selection.sessions.append(selected)

    def _plan_reading(self, selected: Selected) -> Cost:
        with suppress(JobError, OSError):  # Its job will report a bad file.
            for step in run.planned_readings(self._runtime, self._db, [selected], redo=self._request.redo):
                self._plan.append(step)
                if step["agent"] != BUILTIN:
                    around_prompt = Cost(1, budget.estimate("", 0, writes=False))
                    return around_prompt * step["calls"] + Cost(0, step["tokens"])
        return Cost()

    def _learned_from(self, sessions: list[Selected]) -> list[Learned]:
        threads = {(selected.project, selected.file.thread_id) for selected in sessions}
        found: list[tuple[Fact, str]] = [
            (fact, project.root)
            for project in dict.fromkeys(selected.project for selected in sessions)
            for fact in (*facts.live(self._db, project.id).values(), *facts.pending(self._db, project.id))
            if (project, fact.thread_id) in threads
        ]
        found.sort(key=lambda pair: (not pair[0].protected, -pair[0].said_at))
        return [Learned(id=fact.id, kind=fact.kind, text=fact.text, project=root) for fact, root in found]


@contextmanager
def opened(data_dir: DataDir, config: Config, request: Request) -> Iterator[Backfill]:
    with closing(open_database(data_dir)) as db:
        yield Backfill(data_dir, db, config, request)
