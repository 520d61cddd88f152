"""The commands around hooks: install, uninstall, doctor, drain, pause and resume."""

from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.cli.options import JsonOption, ProjectOption, load_config, open_memory, settings_in_force
from orchestrator.cli.output import progress, say, say_json, warn
from orchestrator.cli.pipeline import say_ending
from orchestrator.errors import AfterwordError
from orchestrator.home import Home

if TYPE_CHECKING:
    from orchestrator.installation import Installation
    from orchestrator.integrations.install import Change
    from orchestrator.settings import Settings

commands = typer.Typer()

Tools = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[TOOL]...",
        help="claude, codex or gemini. Without any, all that are found.",
        show_default=False,
    ),
]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Only show the changes.")]
EverywhereOption = Annotated[
    bool, typer.Option("--all", "--global", help="Every project, not only this one.")
]


@commands.command()
def install(
    tools: Tools = None,
    mcp: Annotated[bool, typer.Option("--mcp", help="Also register `afterword mcp` with each tool.")] = False,
    dry_run: DryRunOption = False,
    as_json: JsonOption = False,
) -> None:
    """Add the hooks to each tool's settings. After that, memory keeps itself."""
    from orchestrator.background.live_config import LiveConfig
    from orchestrator.hook.places import environment
    from orchestrator.integrations import install as installer
    from orchestrator.memory import prebuilt
    from orchestrator.store import capture

    home, settings = Home.locate(), load_config().general
    chosen = installer.check_names(tools or []) or installer.detect(settings)
    if not chosen:
        raise AfterwordError("None of claude, codex and gemini was found. Install one, or name it.")
    done = _change(
        chosen,
        lambda tool, record: installer.plan_install(tool, settings, home, record, mcp=mcp),
        True,
        dry_run,
        as_json,
    )
    if done and not dry_run:
        LiveConfig(home).current()
        with open_memory(None) as memory:
            prebuilt.write_all(memory, load_config())
            capture.note_environment(memory.db, "", environment())
        if not as_json:
            say(_what_to_expect(settings, done))
    raise typer.Exit(done != chosen)


def _what_to_expect(settings: "Settings", tools: list[str]) -> str:
    from orchestrator.config import agent_names

    def whom(choice: "str | list[str]", automatic: str) -> str:
        names = {"auto": automatic, "builtin": "no one (builtin)"}
        return ", or failing that ".join(names.get(name, name) for name in agent_names(choice))

    lines = [
        "",
        "When a session ends, it goes, condensed and with secrets removed, to "
        f"{whom(settings.extract.agent, 'the tool that recorded it')}.",
        "Its facts and summary then go to "
        f"{whom(settings.consolidate.agent, 'the tool you used last')}, and its facts to each new session.",
        f"This runs on your own logins, at most {settings.budget.runs_per_day} launches and "
        f"{settings.budget.tokens_per_day:,} tokens a day. `afterword pause` stops it.",
        "Older sessions are not read until you run `afterword run` in a project.",
    ]
    if "codex" in tools:
        lines.append("Codex will ask once: start `codex` and approve the hooks.")
    return "\n".join([*lines, "`afterword doctor` checks the set-up."])


@commands.command()
def uninstall(tools: Tools = None, dry_run: DryRunOption = False, as_json: JsonOption = False) -> None:
    """Remove the hooks, and nothing else. Memory is kept."""
    from orchestrator.agents.choice import SUPPORTED
    from orchestrator.integrations import install as installer

    settings = settings_in_force(or_defaults=True)[0].general
    chosen = installer.check_names(tools or list(SUPPORTED))
    done = _change(
        chosen,
        lambda tool, record: installer.plan_uninstall(tool, settings, Home.locate(), record),
        False,
        dry_run,
        as_json,
    )
    if not as_json and not dry_run:
        say(f"Your memory is still in {Home.locate().data}.")
    raise typer.Exit(done != chosen)


def _change(
    tools: list[str],
    plan: "Callable[[str, Installation], list[Change]]",
    installed: bool,
    dry_run: bool,
    as_json: bool,
) -> list[str]:
    """Returns the tools for which it worked: one that is refused does not hold up the others."""
    from orchestrator.installation import Installation
    from orchestrator.integrations import install as installer

    home = Home.locate()
    installation = Installation.load(home)
    results: list[dict[str, object]] = []
    for tool in tools:
        try:
            changes = plan(tool, installation)
            if not dry_run:
                installer.apply(tool, changes, home, installation, installed=installed)
        except (AfterwordError, OSError) as error:
            results.append({"tool": tool, "changed": [], "error": str(error)})
            warn(f"{tool}: {error}")
            continue
        real = [change for change in changes if change.before != change.after]
        files, diff = [str(change.file) for change in real], "\n".join(change.diff() for change in real)
        results.append({"tool": tool, "changed": files, "error": None} | ({"diff": diff} if dry_run else {}))
        if not as_json:
            say(
                f"{tool}: nothing to change"
                if not real
                else diff
                if dry_run
                else f"{tool}: changed {', '.join(files)}"
            )
    if as_json:
        say_json(results)
    return [str(result["tool"]) for result in results if not result["error"]]


@commands.command()
def doctor(project: ProjectOption = None, as_json: JsonOption = False) -> None:
    """Check each tool's login, hooks and sandbox. It spends no tokens, and exits 1 on a problem."""
    from orchestrator import report
    from orchestrator.integrations.doctor import Examination, Finding
    from orchestrator.integrations.install import detect

    config, problem = settings_in_force(or_defaults=True)
    findings = [Finding("afterword", "settings", problem, "Mend the file.")] if problem else []
    with open_memory(project, config=config) as memory, progress() as show:
        stopped = report.background_problem(memory.home)
        if stopped and not problem:
            findings.append(
                Finding("afterword", "worker", stopped, "Remove the cause, and run `afterword drain`.")
            )
        tools = detect(config.general)
        if not tools:
            findings.append(
                Finding("afterword", "tools", "none was found", "Install claude, codex or gemini.")
            )
        for tool in tools:
            show(f"Checking {tool}")
            findings += Examination(tool, config.general.agents[tool], memory).findings()
    is_well = not any(finding.fix for finding in findings)
    if as_json:
        say_json(
            {"ok": is_well, "checks": [asdict(finding) | {"ok": not finding.fix} for finding in findings]}
        )
    for finding in () if as_json else findings:
        say(f"{'PROBLEM' if finding.fix else 'ok':<8} {finding.tool:<7} {finding.check:<15} {finding.found}")
        if finding.fix:
            say(f"{'':<32} Fix: {finding.fix}")
    raise typer.Exit(not is_well)


@commands.command()
def drain(
    timeout: Annotated[
        float | None, typer.Option(min=0, metavar="S", help="Stop waiting after S seconds; the work goes on.")
    ] = None,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Wait for background work in all projects, and do what was deferred now."""
    from orchestrator import report
    from orchestrator.background.drain import drain as wait

    config, problem = settings_in_force()
    if problem:
        warn(problem)
    with open_memory(project, config=config) as memory:
        with progress() as show:
            outcome = wait(memory.home, memory.db, memory.project, timeout, show)
        state = report.describe(memory.db, memory.home, [memory.project], outcome)
    if as_json:
        say_json(state)
    else:
        if outcome.message:
            warn(outcome.message)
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
    say(
        f"Paused {where}. What you say until `afterword resume{' --all' * everywhere}` is not "
        "read, then or later."
    )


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

    from orchestrator.background.rounds import Rounds
    from orchestrator.installation import Installation
    from orchestrator.memory.recovery import open_database
    from orchestrator.runtime import on_signals

    home, stop = Home.locate(), Event()
    settings_in_force()
    installation = Installation.load(home)
    installation.watched_since = installation.watched_since or time.time()
    installation.save(home)
    with closing(open_database(home)) as db, on_signals(stop.set):
        if not once:
            warn(f"Watching every {interval:g} s. Ctrl-C stops it; `afterword status` shows what waits.")
        while not stop.is_set():
            Rounds(home, db, None, watching=True, progress=warn, cancelled=stop).run()
            if once:
                return
            stop.wait(interval)
