"""`status`, and the state of some projects that `run` and `drain` report too."""

from dataclasses import dataclass
from pathlib import Path
from typing import NotRequired, TypedDict

from orchestrator.commands import path
from orchestrator.errors import Reason
from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.lines import all_exist
from orchestrator.hook.repository import working_tree
from orchestrator.hook.snapshot_shape import Budget
from orchestrator.identity.standing import Other, gone, separate_clones
from orchestrator.jobs.outcome import Outcome, Status, gravest
from orchestrator.memory import paths, review
from orchestrator.memory.book import HANDBOOK
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import Project
from orchestrator.recall import snapshot
from orchestrator.settings.stages import Stage
from orchestrator.store import (
    capture,
    deliveries,
    facts,
    jobs,
    ledger,
    places,
    receipts,
    sessions,
    tallies,
    transcripts,
    unconverted,
)
from orchestrator.store.database import Database
from orchestrator.text.plain import iso_time

FORMAT_FIX = "Check one with `afterword read FILE`. Upgrade Afterword, then run `afterword run --redo`."
GONE_FIX = "If it has moved, run `afterword projects move {id} FOLDER`. `projects remove` erases it."


class JobReport(TypedDict):
    stage: Stage
    thread_id: str | None
    status: Status
    reason: Reason | None
    message: str | None
    tries: int
    next_attempt: str | None


class Spent(TypedDict):
    runs: int
    tokens: int
    outside_budget: NotRequired[int]  # Tokens that jobs with a ceiling of their own have spent.


class StaleFact(TypedDict):
    id: str
    text: str
    paths: list[str]


class State(TypedDict):
    """What `run`, `drain` and `status` all print with `--json`."""

    status: Status
    reason: Reason | None
    memory_md_exists: bool
    input_count: int
    pending_facts: int
    live_facts: int
    untrusted_facts: int
    last_run: str | None
    last_error: str | None
    paused: bool
    projects: list[path.Location]
    jobs: list[JobReport]
    spent: Spent


class FullState(State):
    """What `status --json` prints."""

    stale: list[StaleFact]
    repeated_rules: int
    effects: deliveries.Effects
    unread_headless: int
    hosts_without_typed_turns: list[str]
    asks: int
    in_review: int
    conflicts: int  # Among those in review.
    gone_projects: list[Other]
    separate_clones: list[Other]
    budget: Budget


@dataclass(frozen=True)
class StatusReport:
    project_id: str
    state: FullState
    format_problems: list[str]
    problem: str | None  # With the settings, or else with background work.


def status(memory: ProjectMemory, directory: Path) -> StatusReport:
    db, project = memory.db, memory.project
    budget, settings_problem = _budget(memory)
    warnings, queue = format_warnings(db), review.queue(memory)
    state: FullState = {
        **state_of(db, memory.data_dir, [project], standing(db, project)),
        "stale": stale(memory, directory),
        "repeated_rules": receipts.count_repeated_rules(db, project.id),
        "effects": deliveries.effects(db, project.id),
        "unread_headless": sum(
            transcripts.count_unread_headless(db, root) for root in places.roots(db, project)
        ),
        "hosts_without_typed_turns": list(warnings),
        "asks": len(facts.asks(db, project.id)),
        "in_review": len(queue),
        "conflicts": sum(item.type == "conflict" for item in queue),
        "gone_projects": gone(db),
        "separate_clones": separate_clones(db, project),
        "budget": budget,
    }
    state["last_error"] = settings_problem or state["last_error"]
    format_problems = [f"{warning} {FORMAT_FIX}" for warning in warnings.values()]
    format_problems += [f"{problem} {unconverted.FIX}" for problem in unconverted.problems(db).values()]
    return StatusReport(
        project.id, state, format_problems, settings_problem or memory.data_dir.read_problem()
    )


def _budget(memory: ProjectMemory) -> tuple[Budget, str | None]:
    """The limits in force, and what is wrong with the settings, if anything."""
    if budget := snapshot.budget(memory):
        return budget, None
    from orchestrator.settings.live import settings_in_force  # Slower to import than all else here.

    config, problem = settings_in_force(memory.data_dir)
    return snapshot.budget_in(config.general), problem


def standing(db: Database, project: Project) -> Outcome:
    """How things stand when no run is being reported."""
    outcomes = [Outcome.of_job(job) for job in jobs.unfinished(db, project.id)]
    if running := [outcome for outcome in outcomes if outcome.status == "running"]:
        return running[0]
    outcomes.sort(key=lambda outcome: outcome.reason == "deferred")
    return gravest([*outcomes, Outcome("completed" if jobs.last_finished_at(db, project.id) else "idle")])


def state_of(db: Database, data_dir: DataDir, projects: list[Project], outcome: Outcome) -> State:
    unfinished = [job for project in projects for job in jobs.unfinished(db, project.id)]
    last_run = max(
        (at for project in projects if (at := jobs.last_finished_at(db, project.id))), default=None
    )
    problems = [
        each.message
        for each in (outcome, *map(Outcome.of_job, unfinished))
        if each.reason not in (None, "deferred")
    ]
    problems += unconverted.problems(db).values()
    return {
        "status": outcome.status,
        "reason": outcome.reason,
        "memory_md_exists": any(
            (data_dir.memory_root(project.id) / HANDBOOK).is_file() for project in projects
        ),
        "input_count": sum(sessions.count(db, project.id) for project in projects),
        "pending_facts": sum(facts.count(db, project.id, "pending") for project in projects),
        "live_facts": sum(facts.count(db, project.id, "live") for project in projects),
        "untrusted_facts": sum(facts.count(db, project.id, "pending", trusted=False) for project in projects),
        "last_run": iso_time(last_run) if last_run else None,
        "last_error": problems[0] if problems else data_dir.read_problem(),
        "paused": all(capture.is_paused(db, project.id) for project in projects),
        "projects": [path.of_project(data_dir, project) for project in projects],
        "jobs": [_job(job) for job in unfinished],
        "spent": _spent(db),
    }


def _spent(db: Database) -> Spent:
    counted = ledger.last_day(db)
    spent = Spent(runs=counted.runs, tokens=counted.tokens)
    if tokens := ledger.last_day_outside_budget(db).tokens:
        spent["outside_budget"] = tokens
    return spent


def _job(job: jobs.Job) -> JobReport:
    outcome = Outcome.of_job(job)
    return {
        "stage": job.stage,
        "thread_id": job.thread_id or None,
        "status": outcome.status,
        "reason": outcome.reason,
        "message": outcome.message,
        "tries": job.tries,
        "next_attempt": iso_time(job.next_attempt) if job.next_attempt and job.state != "running" else None,
    }


def format_warnings(db: Database) -> dict[str, str]:
    """What to tell the user about each host whose transcripts no longer give their words."""
    return {
        host: f"The latest {host} sessions have answers, but nothing that counts as typed by you, so no rule "
        "is learned from them. Its transcripts may have changed."
        for host in tallies.hosts_without_typed_turns(db)
    }


def stale(memory: ProjectMemory, directory: Path) -> list[StaleFact]:
    """The facts that name a path which is gone."""
    trees = (working_tree(str(directory)), memory.project.root)
    return [
        {"id": fact.id, "text": fact.text, "paths": paths.named(fact)}
        for fact in facts.naming_paths(memory.db, memory.project.id)
        if not all_exist(paths.named(fact), trees)
    ]
