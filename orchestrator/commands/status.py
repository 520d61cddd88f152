"""The state of some projects, as the object that `--json` prints."""

from pathlib import Path
from typing import Any

from orchestrator.hook import injection, json_files
from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.repository import working_tree
from orchestrator.jobs.outcome import Outcome, gravest
from orchestrator.memory import paths
from orchestrator.memory.book import HANDBOOK
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import Project
from orchestrator.store import capture, facts, jobs, ledger, sessions, tallies
from orchestrator.store.database import Database
from orchestrator.text.plain import iso_time

FORMAT_FIX = "Check one with `afterword read FILE`. Upgrade Afterword, then run `afterword run --redo`."


def job_outcome(job: jobs.Job) -> Outcome:
    if job.state == "running":
        from orchestrator.jobs.lease import is_held  # Brings psutil, which `status` seldom needs.

        if is_held(job):
            return Outcome("running")
        return Outcome(
            "error", "lease_lost", "The worker that ran this job died or froze. Its input is kept."
        )
    if job.state == "queued":
        return Outcome("waiting", "deferred", "Queued. `afterword drain` does it now.")
    return Outcome("error" if job.state == "error" else "waiting", job.reason, job.message)


def background_problem(data_dir: DataDir) -> str | None:
    line: str | None = json_files.read(data_dir.problem).get("line")
    return line


def standing(db: Database, project: Project) -> Outcome:
    """How things stand when no run is being reported."""
    outcomes = [job_outcome(job) for job in jobs.unfinished(db, project.id)]
    if running := [outcome for outcome in outcomes if outcome.status == "running"]:
        return running[0]
    outcomes.sort(key=lambda outcome: outcome.reason == "deferred")
    return gravest([*outcomes, Outcome("completed" if jobs.last_finished_at(db, project.id) else "idle")])


def describe(db: Database, data_dir: DataDir, projects: list[Project], outcome: Outcome) -> dict[str, Any]:
    unfinished = [job for project in projects for job in jobs.unfinished(db, project.id)]
    last_run = max(
        (at for project in projects if (at := jobs.last_finished_at(db, project.id))), default=None
    )
    problems = [
        each.message
        for each in (outcome, *map(job_outcome, unfinished))
        if each.reason not in (None, "deferred")
    ]
    spent = ledger.last_day(db)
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
        "last_run": last_run and iso_time(last_run),
        "last_error": problems[0] if problems else background_problem(data_dir),
        "paused": all(capture.is_paused(db, project.id) for project in projects),
        "projects": [
            {"root": project.root, "memory_root": str(data_dir.memory_root(project.id))}
            for project in projects
        ],
        "jobs": [_job(job) for job in unfinished],
        "spent": {"runs": spent.runs, "tokens": spent.tokens},
    }


def _job(job: jobs.Job) -> dict[str, object]:
    outcome = job_outcome(job)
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


def stale(memory: ProjectMemory, directory: Path) -> list[dict[str, Any]]:
    """The facts that name a path which is gone."""
    trees = (working_tree(str(directory)), memory.project.root)
    return [
        {"id": fact.id, "text": fact.text, "paths": paths.named(fact)}
        for fact in facts.naming_paths(memory.db, memory.project.id)
        if not injection.all_exist(paths.named(fact), trees)
    ]
