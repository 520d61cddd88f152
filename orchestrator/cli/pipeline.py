"""The commands that do work: run, extract and consolidate."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.cli.options import JsonOption, ProjectOption, directory, given, in_scope, load_config
from orchestrator.cli.output import progress, say, say_json, warn
from orchestrator.errors import UsageError
from orchestrator.hook.data_dir import DataDir
from orchestrator.text.plain import count

if TYPE_CHECKING:
    from orchestrator.commands.run import PlannedStep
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
        "--agent", metavar="NAME", help="claude, codex, gemini, builtin, auto or your own; a,b fails over."
    ),
]
AllOption = Annotated[bool, typer.Option("--all", help="Every project, not only this one.")]
DryRunOption = Annotated[
    bool, typer.Option("--dry-run", help="Only show what would be sent, and how many tokens.")
]
RedoOption = Annotated[bool, typer.Option("--redo", help="Read again what was read before.")]

_SKIPPED = {
    "empty": "empty",
    "subagent": "run by a subagent",
    "headless": "headless (name the file, or set capture.headless)",
    "forgotten": "forgotten",
    "private": "private (AFTERWORD_PRIVATE was set)",
    "own_session": "run by Afterword itself",
    "capture_disabled": "switched off by capture.enabled or capture.exclude",
    "left_for_next_run": "past capture.max_sessions_per_run (run again to read on)",
}


@commands.command()
def run(
    paths: Paths = None,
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
    _work(_request(paths, project, all_projects, redo=redo), agent, dry_run, as_json)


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
    """Stage 1 only: take facts, with their evidence, from new sessions."""
    _work(_request(paths, project, all_projects, redo=redo, consolidate=False), agent, dry_run, as_json)


@commands.command()
def consolidate(
    agent: AgentOption = None,
    all_projects: AllOption = False,
    dry_run: DryRunOption = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Stage 2 only: fold the pending facts into MEMORY.md. With none, nothing is launched."""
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
    with progress() as show:
        report = (command.plan if dry_run else command.run)(DataDir.locate(), config, request, show)
    if as_json:
        extras = {"skipped": report.skipped, "notes": report.notes, "problems": report.problems}
        say_json({**report.state, **extras} | ({"plan": report.plan} if dry_run else {}))
    else:
        skips = [
            f"Skipped {count(number, 'session')}: {_SKIPPED[why]}." for why, number in report.skipped.items()
        ]
        for line in (*report.notes, *skips, *report.problems):
            warn(in_scope(line))
        if dry_run:
            _say_plan(report.plan, request)
        else:
            say_ending(report.state)
    raise typer.Exit(1 if report.state["status"] in ("waiting", "error") else 0)


def _say_plan(plan: "list[PlannedStep]", request: "Request") -> None:
    for step in plan:
        cost = (
            f"{count(step['calls'], 'call')}, about {step['tokens']:,} tokens" if step["tokens"] else "free"
        )
        say(f"Would {step['stage']} {step.get('path') or step['project']} with {step['agent']}: {cost}")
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
