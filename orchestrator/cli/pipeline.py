"""The commands that do work: run, extract and consolidate."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from orchestrator.cli import backfill, completion
from orchestrator.cli.options import JsonOption, ProjectOption, directory, given, in_scope, load_config
from orchestrator.cli.output import progress, say, say_json, warn
from orchestrator.errors import UsageError
from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.dialects import DIALECTS
from orchestrator.text.plain import count

if TYPE_CHECKING:
    from orchestrator.commands.run import PlannedStep, RunReport
    from orchestrator.commands.status import State
    from orchestrator.worker.by_hand import Request

commands = typer.Typer()

Paths = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[PATH]...",
        help="Transcripts, or folders of them. Without any, the project's sessions of the last 30 days.",
        show_default=False,
    ),
]
AgentOption = Annotated[
    str | None,
    typer.Option(
        "--agent",
        metavar="NAME",
        help=f"{', '.join(DIALECTS)}, builtin, auto or your own; a,b fails over.",
        autocompletion=completion.agents,
    ),
]
AllOption = Annotated[bool, typer.Option("--all", help="Every project, not only this one.")]
DryRunOption = Annotated[
    bool, typer.Option("--dry-run", help="Only show what would be sent, and how many tokens.")
]
RedoOption = Annotated[bool, typer.Option("--redo", help="Read again what was read before.")]
SinceOption = Annotated[
    str | None,
    typer.Option("--since", metavar="WHEN", help="Read all since then as one job: 60d, 8w or 2026-01-31."),
]
MaxTokensOption = Annotated[
    int | None,
    typer.Option("--max-tokens", metavar="N", help="With --since: spend up to N, outside the daily budget."),
]

_SKIPPED = {
    "empty": "empty",
    "subagent": "run by a subagent",
    "headless": "headless (name the file, or set capture.headless)",
    "forgotten": "forgotten",
    "private": "private (AFTERWORD_PRIVATE was set)",
    "own_session": "run by Afterword itself",
    "capture_disabled": "switched off by capture.enabled or capture.exclude",
    "left_for_next_run": "past capture.max_sessions_per_run",
    "too_old": "older than capture.max_age_days",
    "other_account": "recorded by another account (run this in that account's shell)",
    "transcript_missing": "gone",
}


@commands.command()
def run(
    paths: Paths = None,
    since: SinceOption = None,
    max_tokens: MaxTokensOption = None,
    agent: AgentOption = None,
    all_projects: AllOption = False,
    dry_run: DryRunOption = False,
    redo: RedoOption = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Read new sessions and fold their facts into MEMORY.md.

    Each session goes, condensed and with secrets removed, to the tool that recorded it, on your own
    login and within the daily budget. Exits 1 if a job failed or has to wait.
    """
    request = _request(paths, project, all_projects, redo=redo)
    if max_tokens is not None and since is None:
        raise UsageError("--max-tokens goes with --since. Add, for example, --since 30d.")
    if max_tokens is not None and max_tokens < 1:
        raise UsageError(f"--max-tokens {max_tokens} allows nothing. Give a number of tokens above 0.")
    if since is None:
        _work(request, agent, dry_run, as_json)
    elif paths:
        raise UsageError("--since cannot go with paths. Leave one of them out.")
    else:
        _backfill(replace(request, since=backfill.parse_since(since)), max_tokens, agent, dry_run, as_json)


@commands.command()
def extract(
    paths: Paths = None,
    agent: AgentOption = None,
    all_projects: AllOption = False,
    dry_run: DryRunOption = False,
    redo: RedoOption = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take facts from new sessions: the first half of `run`."""
    _work(_request(paths, project, all_projects, redo=redo, consolidate=False), agent, dry_run, as_json)


@commands.command()
def consolidate(
    agent: AgentOption = None,
    all_projects: AllOption = False,
    dry_run: DryRunOption = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Fold pending facts into MEMORY.md: the second half of `run`. With none, nothing is launched."""
    _work(_request(None, project, all_projects, extract=False), agent, dry_run, as_json)


def _request(paths: list[Path] | None, project: Path | None, all_projects: bool, **steps: bool) -> "Request":
    from orchestrator.worker.by_hand import Request

    is_forced = bool(project or given.project)
    if all_projects and (paths or is_forced):
        raise UsageError("--all cannot go with paths or --project. Leave one of them out.")
    return Request(directory(project), is_forced, paths or [], all_projects, **steps)


def _work(request: "Request", agent: str | None, dry_run: bool, as_json: bool) -> None:
    from orchestrator.commands import run as command

    config = load_config(agent)
    with progress("Looking for what is new") as show:
        report = (command.plan if dry_run else command.run)(DataDir.locate(), config, request, show)
    if as_json:
        say_json(_as_json(report, dry_run))
    else:
        _warn_of(report, request)
        if dry_run:
            _say_plan(report.plan, request)
        else:
            say_ending(report.state)
    raise _exit(report)


def _backfill(
    request: "Request", ceiling: int | None, agent: str | None, dry_run: bool, as_json: bool
) -> None:
    from orchestrator.commands.backfill import opened

    with opened(DataDir.locate(), load_config(agent), request) as job:
        with progress("Working out the cost"):
            estimate = job.estimate(ceiling, dry_run=dry_run)
        result = None if dry_run else backfill.read(job, estimate, ceiling, may_ask=not as_json)
        report = result.report if result else job.planned()
    if as_json:
        say_json(_as_json(report, dry_run) | backfill.as_json(estimate, result))
    else:
        _warn_of(report, request)
        if result:
            backfill.say_result(result)
            say_ending(report.state)
        else:
            _say_steps(report.plan)
            backfill.say_estimate(estimate, ceiling)
    raise _exit(report)


def _as_json(report: "RunReport", dry_run: bool) -> dict[str, Any]:
    extras = {"skipped": report.skipped, "notes": report.notes, "problems": report.problems}
    return {**report.state, **extras} | ({"plan": report.plan} if dry_run else {})


def _warn_of(report: "RunReport", request: "Request") -> None:
    skips = [
        f"Skipped {count(number, 'session')}: {_SKIPPED[why]}." for why, number in report.skipped.items()
    ]
    if report.left_unread_since is not None:
        flags = " --all" * request.all_projects + " --redo" * request.redo
        day = date.fromtimestamp(report.left_unread_since)
        skips.append(f"`afterword run --since {day}{flags}` reads what was left out, as one job.")
    for line in (*report.notes, *skips, *report.problems):
        warn(in_scope(line))


def _exit(report: "RunReport") -> typer.Exit:
    return typer.Exit(1 if report.state["status"] in ("waiting", "error") else 0)


def _say_steps(plan: "list[PlannedStep]") -> None:
    for step in plan:
        cost = (
            f"{count(step['calls'], 'call')}, about {step['tokens']:,} tokens" if step["tokens"] else "free"
        )
        say(f"Would {step['stage']} {step.get('path') or step['project']} with {step['agent']}: {cost}")


def _say_plan(plan: "list[PlannedStep]", request: "Request") -> None:
    _say_steps(plan)
    if not plan:
        say("Nothing to do.")
        return
    tokens = sum(step["tokens"] for step in plan)
    reads = any(step["stage"] == "extract" for step in plan)
    more = ", and then to consolidate what is found" if request.consolidate and reads else ""
    say(f"In all about {tokens:,} tokens of input{more}. Nothing was sent.")


def say_ending(state: "State") -> None:
    headline = {
        "completed": "Done.",
        "idle": "Nothing new to do.",
        "running": "Another worker is on it, and will see the new input.",
        "waiting": f"Waiting ({state['reason']}). Nothing is lost; run it again later.",
        "error": f"Failed ({state['reason']}). Nothing is lost; other jobs still ran.",
    }[state["status"]]
    counts = f"{count(state['live_facts'], 'fact')} in memory, {state['pending_facts']} pending"
    held = f", {state['untrusted_facts']} held back as untrusted" if state["untrusted_facts"] else ""
    say(f"{headline} {counts}{held}.")
    for project in state["projects"]:
        if (handbook := Path(project["memory_root"], "MEMORY.md")).is_file():
            say(str(handbook))
