"""The commands that steer background work: capture, drain, pause, resume and watch."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Annotated

import typer

from orchestrator.cli.options import (
    JsonOption,
    ProjectOption,
    directory,
    in_scope,
    open_memory,
    settings_in_force,
)
from orchestrator.cli.output import progress, say, say_json, warn
from orchestrator.cli.pipeline import say_ending
from orchestrator.errors import UsageError
from orchestrator.hook.data_dir import DataDir

commands = typer.Typer()

EverywhereOption = Annotated[
    bool, typer.Option("--all", "--global", help="Every project, not only this one.")
]


@commands.command()
def capture(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="The tool, as `agents` in the settings has it.")
    ],
    path: Annotated[
        Path | None,
        typer.Argument(metavar="[PATH]", help="The transcript. It is read later, so it must stay there."),
    ] = None,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Queue one transcript and return: for an exit hook or a wrapper. Without PATH, it reads stdin."""
    from orchestrator.commands import capture as command

    config, problem = settings_in_force()
    if problem:
        warn(problem)
    with ExitStack() as stack:
        result = command.capture(DataDir.locate(), config, name, _session(path, stack), directory(project))
    if as_json:
        say_json(result)
    elif result["reason"]:
        warn(f"The session was not queued ({result['reason']}).")


def _session(path: Path | None, stack: ExitStack) -> Path | IO[bytes]:
    """A file that a worker can open later, or else a stream."""
    if path is None or str(path) == "-":
        if sys.stdin.isatty():
            raise UsageError("Name a transcript, or pipe one in.")
        return sys.stdin.buffer
    if not path.exists() or path.is_dir():
        raise UsageError(f"{path} is not a file. Name one transcript.")
    is_lasting = path.is_file() and not str(path).startswith(("/dev/stdin", "/dev/fd/", "/proc/"))
    return path if is_lasting else stack.enter_context(path.open("rb"))


@commands.command()
def drain(
    timeout: Annotated[
        float | None, typer.Option(min=0, metavar="S", help="Stop waiting after S seconds; the work goes on.")
    ] = None,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Do all waiting work now. It covers every project, and returns when the work is done."""
    from orchestrator.commands import drain as command

    config, problem = settings_in_force()
    if problem:
        warn(problem)
    with open_memory(project, config=config) as memory, progress("Waiting for background work") as show:
        report = command.drain(memory, timeout, show)
    if as_json:
        say_json(report.state)
    else:
        if report.outcome.message:
            warn(in_scope(report.outcome.message))
        if report.state["paused"]:
            warn(in_scope("This project is paused, so its work waits for `afterword resume`."))
        say_ending(report.state)
    raise typer.Exit(0 if report.outcome.status in ("completed", "idle") else 1)


@commands.command()
def pause(everywhere: EverywhereOption = False, project: ProjectOption = None) -> None:
    """Stop learning, and cancel a run in flight. Sessions still get their memory."""
    from orchestrator.commands import pause as command

    with open_memory(project, config=settings_in_force(or_defaults=True)[0]) as memory:
        paused = command.pause(memory, everywhere=everywhere)
    where = f"in {paused.root}" if paused else "everywhere"
    again = in_scope("`afterword resume --all`" if everywhere else "`afterword resume`")
    say(f"Paused {where}. What you say until {again} is not read, then or later.")


@commands.command()
def resume(everywhere: EverywhereOption = False, project: ProjectOption = None) -> None:
    """Start learning again."""
    from orchestrator.commands import pause as command

    with open_memory(project, config=settings_in_force(or_defaults=True)[0]) as memory:
        resumed = command.resume(memory, everywhere=everywhere)
    say(f"Resumed in {resumed.root}." if resumed else "Resumed everywhere.")


@commands.command()
def watch(
    interval: Annotated[float, typer.Option(min=0.1, metavar="S", help="Seconds between two looks.")] = 60,
    once: Annotated[bool, typer.Option("--once", help="Look once and exit, as for cron.")] = False,
) -> None:
    """Read sessions as they go idle, for tools without hooks. It stays in the foreground."""
    from orchestrator.commands import watch as command

    command.watch(DataDir.locate(), interval, warn, once=once)
