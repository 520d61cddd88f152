"""The commands that steer background work: drain, pause, resume and watch."""

from typing import Annotated

import typer

from orchestrator.cli.options import JsonOption, ProjectOption, in_scope, open_memory, settings_in_force
from orchestrator.cli.output import progress, say, say_json, warn
from orchestrator.cli.pipeline import say_ending
from orchestrator.errors import AfterwordError
from orchestrator.hook.data_dir import DataDir

commands = typer.Typer()

EverywhereOption = Annotated[
    bool, typer.Option("--all", "--global", help="Every project, not only this one.")
]


@commands.command()
def drain(
    timeout: Annotated[
        float | None, typer.Option(min=0, metavar="S", help="Stop waiting after S seconds; the work goes on.")
    ] = None,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Wait for background work in all projects, and do what was deferred now."""
    from orchestrator.commands import status
    from orchestrator.worker.drain import drain as wait

    config, problem = settings_in_force()
    if problem:
        warn(problem)
    with open_memory(project, config=config) as memory:
        with progress() as show:
            outcome = wait(memory.data_dir, memory.db, memory.project, timeout, show)
        state = status.describe(memory.db, memory.data_dir, [memory.project], outcome)
    if as_json:
        say_json(state)
    else:
        if outcome.message:
            warn(in_scope(outcome.message))
        say_ending(state)
    raise typer.Exit(outcome.status not in ("completed", "idle"))


@commands.command()
def pause(everywhere: EverywhereOption = False, project: ProjectOption = None) -> None:
    """Stop learning, and cancel a run in flight. Sessions still get their memory."""
    from orchestrator.store import capture, events

    with open_memory(project, config=settings_in_force(or_defaults=True)[0]) as memory:
        scope = None if everywhere else memory.project.id
        capture.pause(memory.db, scope)
        events.add(memory.db, scope, "paused", {})
    where = "everywhere" if everywhere else f"in {memory.project.root}"
    again = in_scope("`afterword resume --all`" if everywhere else "`afterword resume`")
    say(f"Paused {where}. What you say until {again} is not read, then or later.")


@commands.command()
def resume(everywhere: EverywhereOption = False, project: ProjectOption = None) -> None:
    """Start learning again."""
    from orchestrator.store import capture, events

    with open_memory(project, config=settings_in_force(or_defaults=True)[0]) as memory:
        scope = None if everywhere else memory.project.id
        capture.resume(memory.db, scope)
        if capture.is_paused(memory.db, memory.project.id):
            raise AfterwordError("Capture is paused everywhere. Run `afterword resume --all`.")
        events.add(memory.db, scope, "resumed", {})
    say("Resumed everywhere." if everywhere else f"Resumed in {memory.project.root}.")


@commands.command()
def watch(
    interval: Annotated[float, typer.Option(min=0.1, metavar="S", help="Seconds between two looks.")] = 60,
    once: Annotated[bool, typer.Option("--once", help="Look once and exit, as for cron.")] = False,
) -> None:
    """Stay in the foreground and read sessions as they go idle: for tools without hooks."""
    import time
    from contextlib import closing
    from threading import Event

    from orchestrator.agents.runtime import on_signals
    from orchestrator.memory.database_repair import open_database
    from orchestrator.store.installation import Installation
    from orchestrator.worker.schedule import Scheduler

    data_dir, stop = DataDir.locate(), Event()
    settings_in_force()
    installation = Installation.load(data_dir)
    installation.watched_since = installation.watched_since or time.time()
    installation.save(data_dir)
    with on_signals(stop.set):
        if not once:
            warn(f"Watching every {interval:g} s. Ctrl-C stops it; `afterword status` shows what waits.")
        while not stop.is_set():
            with closing(open_database(data_dir)) as db:  # Anew each time: a recovery replaces the file.
                Scheduler(data_dir, db, None, watching=True, progress=warn, cancelled=stop).run()
            if once:
                return
            stop.wait(interval)
