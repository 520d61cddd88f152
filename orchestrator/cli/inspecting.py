"""The commands that report: status, log, read, context and path."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.cli.options import (
    JsonOption,
    ProjectOption,
    directory,
    in_scope,
    open_memory,
    settings_in_force,
)
from orchestrator.cli.output import local_time, say, say_json, warn
from orchestrator.hook.data_dir import DataDir
from orchestrator.text.plain import count

if TYPE_CHECKING:
    from orchestrator.commands.status import JobReport, StatusReport
    from orchestrator.store.deliveries import Effects

commands = typer.Typer()


@commands.command()
def status(project: ProjectOption = None, as_json: JsonOption = False) -> None:
    """Show the state of memory, unfinished jobs and spending."""
    from orchestrator.commands.status import status as report_on

    with open_memory(project) as memory:
        report = report_on(memory, directory(project))
    if as_json:
        say_json(report.state)
    else:
        _print_status(report)


def _print_status(report: "StatusReport") -> None:
    from orchestrator.commands.status import GONE_FIX

    state = report.state
    [location], spent, budget = state["projects"], state["spent"], state["budget"]
    say(f"Project   {location['root']}")
    say(f"Memory    {location['memory_root']}{'' if state['memory_md_exists'] else ' (no MEMORY.md yet)'}")
    say(f"Status    {state['status']}" + (f" ({state['reason']})" if state["reason"] else ""))
    say(f"Last run  {local_time(state['last_run']) if state['last_run'] else 'never'}")
    say(
        f"Facts     {state['live_facts']} in memory, {state['pending_facts']} pending, "
        f"{state['untrusted_facts']} untrusted, from {count(state['input_count'], 'session')}"
    )
    if state["pending_facts"] and not state["paused"]:
        say(
            in_scope(
                "          Sessions get your own pending facts already; `afterword drain` files them all."
            )
        )
    if state["asks"]:
        say(f"Asks      {count(state['asks'], 'request')} that may become a habit if you ask again")
    say(
        f"Spent     {spent['runs']} of {budget['runs_per_day']} launches and {spent['tokens']:,} of "
        f"{budget['tokens_per_day']:,} tokens in the last 24 hours"
        + (f", and {spent['outside_budget']:,} outside the budget" if "outside_budget" in spent else "")
    )
    _print_effects(state["effects"], state["repeated_rules"])
    if state["in_review"]:
        among = f", counting {count(state['conflicts'], 'possible conflict')}" if state["conflicts"] else ""
        say(in_scope(f"Review    {count(state['in_review'], 'item')}{among}; see `afterword review`"))
    for fact in state["stale"]:
        say(f"Stale     {fact['id']} is not injected while one of these is gone: {', '.join(fact['paths'])}")
    if state["unread_headless"]:
        sessions = count(state["unread_headless"], "headless session")
        say(f"Skipped   {sessions}; set capture.headless, or name the files in `afterword run`")
    for clone in state["separate_clones"]:
        say(f"Clone     {clone['root']}, with {count(clone['facts'], 'fact')} of its own")
        say(f"          To share one memory: `afterword projects merge {clone['id']} {report.project_id}`.")
    for gone in state["gone_projects"]:
        say(f"Gone      {gone['root']}, with {count(gone['facts'], 'fact')}")
        say(f"          {GONE_FIX.format(**gone)}")
    for problem in report.format_problems:
        say(f"Problem   {problem}")
    if state["paused"]:
        say(in_scope("Capture   paused; `afterword resume` starts it again"))
    if report.problem:
        say(f"Problem   {report.problem}")
    alike: dict[tuple[object, ...], list[JobReport]] = {}
    for job in state["jobs"]:
        if not (state["paused"] and job["reason"] == "deferred"):  # Its advice, `drain`, would do nothing.
            cause = (job["stage"], job["status"], job["reason"], job["message"], bool(job["next_attempt"]))
            alike.setdefault(cause, []).append(job)
    for jobs in alike.values():
        say(in_scope(_job_lines(jobs)))


def _print_effects(effects: "Effects", repeated_rules: int) -> None:
    entries = count(effects["entries_given"], "entry", "entries")
    say(
        f"Given     {entries} and {count(effects['reminders'], 'reminder')} "
        f"to {count(effects['sessions'], 'session')} in the last {effects['days']} days"
    )
    if effects["calls_stopped"] or effects["turns_sent_back"]:
        turns = count(effects["turns_sent_back"], "turn")
        say(f"Checks    stopped {count(effects['calls_stopped'], 'call')}, and sent {turns} back")
    say(f"Repeated  {count(repeated_rules, 'rule')} that you had to say again although memory had it")
    if effects["said_again"]:
        rules = count(effects["said_again"], "rule")
        say(f"{'':10}{rules} in a session that had been given it; `afterword enforce` can help")


def _job_lines(jobs: "list[JobReport]") -> str:
    """One paragraph for jobs that are in the same state, such as all that an expired login holds up."""
    job = min(jobs, key=lambda each: each["next_attempt"] or "")
    subject = count(len(jobs), "session") if len(jobs) > 1 else job["thread_id"]
    name = " ".join(filter(None, [job["stage"], subject]))
    if job["status"] == "running":
        return f"\n{name}: running"
    when = f"from {local_time(job['next_attempt'])}" if job["next_attempt"] else "with the next run"
    if job["status"] == "error" and not job["next_attempt"]:
        when = "on new input, or with `afterword run`"
    return f"\n{name}: {job['status']} ({job['reason']}); next attempt {when}\n  {job['message']}"


@commands.command()
def log(
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, metavar="N", help="How many events.")] = 50,
    all_projects: Annotated[bool, typer.Option("--all", help="Every project, not only this one.")] = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show past runs, with what was rejected and mended. It holds no transcript text."""
    from orchestrator.commands.log import log as latest_events

    with open_memory(project) as memory:
        found = latest_events(memory, limit, all_projects=all_projects)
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
        parts = "; ".join(f"{name}: {_flat(part)}" for name, part in value.items())
        return f"({parts})"
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


@commands.command()
def read(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A session's transcript.")],
    as_json: JsonOption = False,
) -> None:
    """Show a transcript as a model would see it. Nothing is sent or stored."""
    from orchestrator.commands.read import read as read_transcript

    reading = read_transcript(path, settings_in_force(or_defaults=True)[0].general, DataDir.locate())
    report = reading.report
    if as_json:
        say_json(report)
    elif reading.is_empty:
        warn(f"{path} is empty.")
    else:
        where = f" in {report['cwd']}" if report["cwd"] else ""
        say(f"{report['tool'] or ''} session {report['thread_id']}{where}")
        for turn in reading.turns:
            if turn.role == "user":
                say()
            label = "failed" if turn.failed else turn.role
            say(f"{label:>9}  " + turn.text.replace("\n", "\n" + " " * 11))
        if report["skipped"]:
            warn(f"{path}: {reading.damage}.")


@commands.command()
def context(project: ProjectOption = None, as_json: JsonOption = False) -> None:
    """Print the text that a session starts with. Without memory, there is none."""
    from orchestrator.commands.context import Conversation

    with open_memory(project) as memory:
        text = Conversation(str(directory(project))).opening_text(memory)
    if as_json:
        say_json({"context": text})
    else:
        say(text, end="")


@commands.command()
def path(project: ProjectOption = None, as_json: JsonOption = False) -> None:
    """Print the folder that holds the project's memory."""
    from orchestrator.commands.path import locate

    location = locate(DataDir.locate(), directory(project))
    if as_json:
        say_json(location)
    else:
        say(location["memory_root"])
