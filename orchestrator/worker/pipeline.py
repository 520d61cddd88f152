"""The pipeline, top to bottom: choose sessions, extract from each, consolidate each project."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from orchestrator.agents.runtime import Runtime
from orchestrator.consolidation import stage as consolidation
from orchestrator.extraction import stage as extraction
from orchestrator.extraction.selection import Selected, Selection, Selector, by_lineage
from orchestrator.jobs.lease import end_abandoned_runs
from orchestrator.jobs.outcome import Outcome
from orchestrator.memory.database_repair import open_database
from orchestrator.memory.reconcile import reconcile
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import Project
from orchestrator.recall import snapshot
from orchestrator.settings.loading import BUILTIN
from orchestrator.store import facts, jobs, projects
from orchestrator.store.database import Database


@dataclass(frozen=True)
class Request:
    """What the user asked for by hand."""

    directory: Path
    project_is_forced: bool = False
    paths: list[Path] = field(default_factory=list)
    all_projects: bool = False
    extract: bool = True
    consolidate: bool = True
    redo: bool = False


@dataclass
class Result:
    projects: list[Project]
    outcomes: list[Outcome]
    skipped: dict[str, int]
    plan: list[dict[str, Any]] = field(default_factory=list)


def run(runtime: Runtime, db: Database, request: Request) -> Result:
    end_abandoned_runs(db, runtime.data_dir)
    selector = Selector(runtime, db, request.directory)
    selection, result = _select(selector, db, request)
    memories = [ProjectMemory(db, runtime.data_dir, project) for project in result.projects]
    for memory in (*memories, memories[0].shared):
        reconcile(memory)
    for selected in selection.sessions:
        queue(db, selected)
    try:
        result.outcomes += extract_all(runtime, selection.sessions, redo=request.redo)
        later = selector.found_meanwhile(selection.sessions)
        result.outcomes += extract_all(runtime, later, redo=request.redo)
        result.projects = list(dict.fromkeys([*result.projects, *(each.project for each in later)]))
        memories = [ProjectMemory(db, runtime.data_dir, project) for project in result.projects]
        for memory in memories if request.consolidate else ():
            if facts.count(db, memory.project.id, "pending"):
                jobs.mark_dirty(db, jobs.JobKey(memory.project.id, "consolidate"))
            result.outcomes.append(consolidation.consolidate(runtime, memory))
    finally:
        snapshot.write_all(memories[0], runtime.config)
    return result


def plan(runtime: Runtime, db: Database, request: Request) -> Result:
    """What `run` would do, without launching anything."""
    selection, result = _select(Selector(runtime, db, request.directory, dry_run=True), db, request)
    for selected in selection.sessions:
        agent, calls, tokens = extraction.estimate(runtime, db, selected, redo=request.redo)
        if calls:
            step = {"stage": "extract", "project": selected.project.root, "path": selected.file.path}
            result.plan.append(step | {"agent": agent, "calls": calls, "tokens": tokens})
    for project in result.projects if request.consolidate else ():
        memory = ProjectMemory(db, runtime.data_dir, project)
        if tokens := consolidation.estimate(memory):
            agent = consolidation.agents(runtime, memory)[0]
            step = {"stage": "consolidate", "project": project.root, "agent": agent}
            result.plan.append(step | {"calls": 1, "tokens": 0 if agent == BUILTIN else tokens})
    return result


def _select(selector: Selector, db: Database, request: Request) -> tuple[Selection, Result]:
    here = Project.containing(request.directory)
    if request.paths:
        selection = selector.named(request.paths, here if request.project_is_forced else None, here)
    elif request.extract:
        selection = selector.discovered(None if request.all_projects else here, redo=request.redo)
    else:
        selection = Selection()
    touched = [selected.project for selected in selection.sessions]
    touched += projects.known(db) if request.all_projects else []
    outcomes = [Outcome.of_error(error) for error in selection.errors]
    return selection, Result(list(dict.fromkeys(touched)) or [here], outcomes, dict(selection.skipped))


def queue(db: Database, selected: Selected) -> None:
    with db.transaction():
        projects.register(db, selected.project)
        jobs.mark_dirty(
            db, jobs.JobKey(selected.project.id, "extract", selected.file.thread_id), selected.file.path
        )


def extract_all(runtime: Runtime, sessions: list[Selected], *, redo: bool = False) -> list[Outcome]:
    def read_in_order(group: list[Selected]) -> list[Outcome]:
        with closing(open_database(runtime.data_dir)) as db:
            return [extraction.extract(runtime, db, selected, redo=redo) for selected in group]

    limits = [runtime.config.for_project(selected.project).extract.concurrency for selected in sessions]
    with ThreadPoolExecutor(min(limits, default=1)) as pool:
        futures = [pool.submit(read_in_order, group) for group in by_lineage(sessions)]
        return [outcome for future in futures for outcome in future.result()]
