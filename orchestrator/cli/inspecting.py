"""The commands that report: status, log, read, context, path and config."""

from pathlib import Path
from typing import Annotated, Any

import typer

from orchestrator.cli.options import (
    JsonOption,
    ProjectOption,
    directory,
    in_scope,
    load_config,
    open_memory,
    settings_in_force,
)
from orchestrator.cli.output import local_time, say, say_json, warn
from orchestrator.errors import UsageError
from orchestrator.hook.data_dir import DataDir
from orchestrator.project import Project
from orchestrator.text.plain import count

commands = typer.Typer()


@commands.command()
def status(project: ProjectOption = None, as_json: JsonOption = False) -> None:
    """Show the state of memory, unfinished jobs and spending."""
    from orchestrator.commands import status as report
    from orchestrator.memory import review
    from orchestrator.recall import snapshot
    from orchestrator.store import receipts, transcripts

    with open_memory(project) as memory:
        problem = None
        if (budget := snapshot.budget(memory)) is None:
            config, problem = settings_in_force()
            budget = snapshot.budget_in(config.general)
        state = report.describe(
            memory.db, memory.data_dir, [memory.project], report.standing(memory.db, memory.project)
        )
        state["stale"] = report.stale(memory, directory(project))
        state["repeated_rules"] = receipts.count_repeated_rules(memory.db, memory.project.id)
        state["unread_headless"] = transcripts.count_unread_headless(memory.db, memory.project.root)
        warnings = report.format_warnings(memory.db)
        state["hosts_without_typed_turns"] = list(warnings)
        state["in_review"] = len(review.queue(memory))
    if as_json:
        say_json(state | {"budget": budget, "last_error": problem or state["last_error"]})
        return
    spent = state["spent"]
    say(f"Project   {memory.project.root}")
    say(f"Memory    {memory.root}{'' if state['memory_md_exists'] else ' (no MEMORY.md yet)'}")
    say(f"Status    {state['status']}" + (f" ({state['reason']})" if state["reason"] else ""))
    say(f"Last run  {local_time(state['last_run']) if state['last_run'] else 'never'}")
    say(
        f"Facts     {state['live_facts']} in memory, {state['pending_facts']} pending, "
        f"{state['untrusted_facts']} untrusted, from {count(state['input_count'], 'session')}"
    )
    if state["pending_facts"]:
        say(
            in_scope(
                "          Sessions get your own pending facts already; `afterword drain` files them all."
            )
        )
    say(
        f"Spent     {spent['runs']} of {budget['runs_per_day']} launches and {spent['tokens']:,} of "
        f"{budget['tokens_per_day']:,} tokens in the last 24 hours"
    )
    say(
        f"Repeated  {count(state['repeated_rules'], 'rule')} that you had to say again although memory had it"
    )
    if state["in_review"]:
        say(in_scope(f"Review    {count(state['in_review'], 'item')}; see `afterword review`"))
    for fact in state["stale"]:
        say(f"Stale     {fact['id']} is not injected while one of these is gone: {', '.join(fact['paths'])}")
    if state["unread_headless"]:
        sessions = count(state["unread_headless"], "headless session")
        say(f"Skipped   {sessions}; set capture.headless, or name the files in `afterword run`")
    for warning in warnings.values():
        say(f"Problem   {warning} {report.FORMAT_FIX}")
    if state["paused"]:
        say(in_scope("Capture   paused; `afterword resume` starts it again"))
    if problem := problem or report.background_problem(memory.data_dir):
        say(f"Problem   {problem}")
    for job in state["jobs"]:
        say(in_scope(_job_lines(job)))


def _job_lines(job: dict[str, Any]) -> str:
    name = " ".join(filter(None, [job["stage"], job["thread_id"]]))
    if job["status"] == "running":
        return f"\n{name}: running"
    when = f"from {local_time(job['next_attempt'])}" if job["next_attempt"] else "with the next run"
    if job["status"] == "error" and not job["next_attempt"]:
        when = "on new input, or with `afterword run`"
    return f"\n{name}: {job['status']} ({job['reason']}); next attempt {when}\n  {job['message']}"


@commands.command()
def log(
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="How many events.")] = 50,
    all_projects: Annotated[bool, typer.Option("--all", help="Every project, not only this one.")] = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show past runs, with what was rejected and mended. It holds no transcript text."""
    from orchestrator.store import events

    with open_memory(project) as memory:
        found = events.latest(memory.db, None if all_projects else memory.project.id, limit)
    if as_json:
        say_json(found)
        return
    for event in found:
        when, what, where = local_time(event.pop("time")), event.pop("event"), event.pop("project")
        details = "  ".join(f"{name}={_flat(value)}" for name, value in event.items())
        say(f"{when}  {what:<9}  {f'{where}  ' if all_projects and where else ''}{details}")
    if not found:
        say("Nothing has happened yet.")


def _flat(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name}: {_flat(part)}" for name, part in value.items()).join("()")
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


@commands.command()
def read(
    path: Annotated[Path, typer.Argument(help="A transcript of Claude Code, Codex or Gemini CLI.")],
    as_json: JsonOption = False,
) -> None:
    """Show a transcript as a model would see it. Nothing is sent or stored."""
    from orchestrator.hosts.reader import open_transcript
    from orchestrator.transcripts.condense import condense, shown

    if not path.is_file():
        raise UsageError(f"{path} is not a file. Name one transcript.")
    transcript = open_transcript(path.resolve())
    header, turns = transcript.header, condense(transcript.turns())
    if as_json:
        about = {"tool": header.host or None, "thread_id": header.thread_id, "cwd": header.cwd}
        say_json(about | {"turns": [shown(turn) for turn in turns], "skipped": transcript.damage.counts})
    elif header.kind == "empty":
        warn(f"{path} is empty.")
    else:
        say(f"{header.host} session {header.thread_id}" + (f" in {header.cwd}" if header.cwd else ""))
        for turn in turns:
            label = "failed" if turn.failed else turn.role
            say("\n" * (turn.role == "user") + f"{label:>9}  " + turn.text.replace("\n", "\n" + " " * 11))
        if transcript.damage.counts:
            warn(f"{path}: {transcript.damage}.")


@commands.command()
def context(project: ProjectOption = None, as_json: JsonOption = False) -> None:
    """Print the text that a session starts with; nothing if there is no memory."""
    from orchestrator.recall.snapshot import injected_text

    with open_memory(project) as memory:
        text = injected_text(memory, directory(project))
    if as_json:
        say_json({"context": text})
    else:
        say(text, end="")


@commands.command()
def path(project: ProjectOption = None, as_json: JsonOption = False) -> None:
    """Print the folder that holds the project's memory."""
    found = Project.containing(directory(project))
    root = str(DataDir.locate().memory_root(found.id))
    if as_json:
        say_json({"root": found.root, "memory_root": root})
    else:
        say(root)


@commands.command()
def config(project: ProjectOption = None, as_json: JsonOption = False) -> None:
    """Print the settings in force for the project, and where to change them."""
    import yaml

    loaded = load_config()
    settings = loaded.for_project(Project.containing(directory(project))).for_display()
    if as_json:
        say_json(settings)
        return
    say(f"# Your changes go in {loaded.file}{'' if loaded.file.exists() else ' (not there yet)'}")
    say(
        yaml.safe_dump(settings, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100),
        end="",
    )
