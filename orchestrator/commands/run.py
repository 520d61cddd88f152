"""`run`, `extract` and `consolidate`: the pipeline, or one stage of it, on what the user asks for."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from typing import NotRequired, TypedDict

from orchestrator.agents.runtime import Runtime, cancelled_by_signals
from orchestrator.commands import status
from orchestrator.consolidation import routing
from orchestrator.consolidation import stage as consolidation
from orchestrator.extraction import stage as extraction
from orchestrator.extraction.selected import Selected
from orchestrator.extraction.selection import Selection, Selector
from orchestrator.hook.data_dir import DataDir
from orchestrator.jobs.outcome import Outcome, gravest
from orchestrator.memory.database_repair import open_database
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import Project
from orchestrator.settings.loading import BUILTIN, Config
from orchestrator.settings.stages import Stage
from orchestrator.store import cancellations, facts
from orchestrator.store.database import Database
from orchestrator.worker import pipeline
from orchestrator.worker.by_hand import Request, ScheduleByHand, select


class PlannedStep(TypedDict):
    stage: Stage
    project: str
    path: NotRequired[str]
    agent: str
    calls: int
    tokens: int


@dataclass(frozen=True)
class RunReport:
    state: status.State
    skipped: dict[str, int]  # How many sessions were left out, for each reason.
    notes: list[str]
    problems: list[str]
    left_unread_since: float | None  # When the oldest session that is too old, or one too many, was active.
    plan: list[PlannedStep] = field(default_factory=list)


def run(data_dir: DataDir, config: Config, request: Request, progress: Callable[[str], None]) -> RunReport:
    """Do what was asked, in this process."""
    with _opened(data_dir, config, progress) as (runtime, db):
        schedule = ScheduleByHand(runtime, db, request)
        outcomes = pipeline.run(schedule)
        return report(runtime, db, schedule.selection, schedule.projects, outcomes)


def plan(data_dir: DataDir, config: Config, request: Request, progress: Callable[[str], None]) -> RunReport:
    """Work out what `run` would do, without launching anything."""
    with _opened(data_dir, config, progress) as (runtime, db):
        selection, projects = select(Selector(runtime, db, request.directory, dry_run=True), db, request)
        steps = list(planned_readings(runtime, db, selection.sessions, redo=request.redo))
        if request.consolidate:
            steps += _planned_consolidations(runtime, db, projects)
        return replace(report(runtime, db, selection, projects, []), plan=steps)


@contextmanager
def _opened(
    data_dir: DataDir, config: Config, progress: Callable[[str], None]
) -> Iterator[tuple[Runtime, Database]]:
    with closing(open_database(data_dir)) as db, cancelled_by_signals() as cancelled:
        yield Runtime(data_dir, config, cancellations.mark(db), progress, cancelled), db


def report(
    runtime: Runtime, db: Database, selection: Selection, projects: list[Project], of_jobs: list[Outcome]
) -> RunReport:
    outcomes = [*map(Outcome.of_error, selection.errors), *of_jobs]
    return RunReport(
        state=status.state_of(db, runtime.data_dir, projects, gravest(outcomes)),
        skipped=dict(selection.skipped),
        notes=runtime.notes,
        problems=list(dict.fromkeys(outcome.message for outcome in outcomes if outcome.message)),
        left_unread_since=min((each.modified_at for each in selection.left_unread), default=None),
    )


def planned_readings(
    runtime: Runtime, db: Database, sessions: list[Selected], *, redo: bool
) -> Iterator[PlannedStep]:
    for selected in sessions:
        if wait := selected.route(runtime).wait:
            runtime.note(f"{selected.file.path}: {wait}")
            continue
        agent, calls, tokens = extraction.estimate(runtime, db, selected, redo=redo)
        if calls:
            root, path = selected.project.root, selected.file.path
            yield PlannedStep(
                stage="extract", project=root, path=path, agent=agent, calls=calls, tokens=tokens
            )


def _planned_consolidations(runtime: Runtime, db: Database, projects: list[Project]) -> Iterator[PlannedStep]:
    for project in projects:
        if facts.count(db, project.id, "pending"):
            route = routing.route(runtime, db, project)
            if route.wait:
                runtime.note(f"{project.root}: {route.wait}")
                continue
            agent = route.first
            tokens = (
                0
                if agent == BUILTIN
                else consolidation.estimate(ProjectMemory(db, runtime.data_dir, project))
            )
            yield PlannedStep(stage="consolidate", project=project.root, agent=agent, calls=1, tokens=tokens)
