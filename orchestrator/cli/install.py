"""The commands that set the hooks up: install, uninstall and doctor."""

import shlex
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.cli.options import (
    JsonOption,
    ProjectOption,
    directory,
    load_config,
    open_memory,
    settings_in_force,
)
from orchestrator.cli.output import progress, say, say_json, warn
from orchestrator.errors import AfterwordError
from orchestrator.hook.data_dir import DataDir

if TYPE_CHECKING:
    from orchestrator.commands.install import Change
    from orchestrator.settings.schema import Settings
    from orchestrator.store.installation import Installation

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


@commands.command()
def install(
    tools: Tools = None,
    mcp: Annotated[bool, typer.Option("--mcp", help="Also register `afterword mcp` with each tool.")] = False,
    dry_run: DryRunOption = False,
    as_json: JsonOption = False,
) -> None:
    """Add the hooks to each tool's settings. After that, memory keeps itself."""
    from orchestrator.commands import install as installer
    from orchestrator.hook.environment import provider_environment
    from orchestrator.recall import snapshot
    from orchestrator.settings.live import LiveConfig
    from orchestrator.store import capture
    from orchestrator.store.database import require_capable_sqlite

    require_capable_sqlite()
    data_dir, settings = DataDir.locate(), load_config().general
    chosen = installer.check_names(tools or []) or installer.detect(settings)
    if not chosen:
        raise AfterwordError("None of claude, codex and gemini was found. Install one, or name it.")
    plan = partial(installer.plan_install, settings=settings, data_dir=data_dir, mcp=mcp)
    done = _change(chosen, plan, installed=True, dry_run=dry_run, as_json=as_json)
    if done and not dry_run:
        LiveConfig(data_dir).current()
        with open_memory(None) as memory:
            snapshot.write_all(memory, load_config())
            capture.note_environment(memory.db, "", provider_environment())
        if not as_json:
            say(_what_to_expect(settings, done))
    raise typer.Exit(done != chosen)


def _what_to_expect(settings: "Settings", tools: list[str]) -> str:
    from orchestrator.settings.loading import agent_names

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
    from orchestrator.commands import install as installer

    settings = settings_in_force(or_defaults=True)[0].general
    chosen = installer.check_names(tools or list(SUPPORTED))
    plan = partial(installer.plan_uninstall, settings=settings, data_dir=DataDir.locate())
    done = _change(chosen, plan, installed=False, dry_run=dry_run, as_json=as_json)
    if not as_json and not dry_run:
        say(f"Your memory is still in {DataDir.locate().path}.")
    for file in installer.exported_files(DataDir.locate()):
        (warn if as_json else say)(
            f"{file} keeps its block of exported rules. "
            f"To take it out: afterword export --stop {shlex.quote(str(file))}"
        )
    raise typer.Exit(done != chosen)


def _change(
    tools: list[str],
    plan: "Callable[[str, Installation], list[Change]]",
    *,
    installed: bool,
    dry_run: bool,
    as_json: bool,
) -> list[str]:
    """Returns the tools for which it worked: one that is refused does not hold up the others."""
    from orchestrator.commands import install as installer
    from orchestrator.store.installation import Installation

    data_dir = DataDir.locate()
    installation = Installation.load(data_dir)
    results: list[dict[str, object]] = []
    for tool in tools:
        try:
            changes = plan(tool, installation)
            if not dry_run:
                installer.apply(tool, changes, data_dir, installation, installed=installed)
        except (AfterwordError, OSError) as error:
            results.append({"tool": tool, "changed": [], "error": str(error)})
            warn(f"{tool}: {error}")
            continue
        real = [change for change in changes if change.before != change.after]
        files, diff = [str(change.file) for change in real], "\n".join(change.diff() for change in real)
        results.append({"tool": tool, "changed": files, "error": None} | ({"diff": diff} if dry_run else {}))
        told = diff if dry_run else f"{tool}: changed {', '.join(files)}"
        if not as_json:
            say(told if real else f"{tool}: nothing to change")
    if as_json:
        say_json(results)
    return [str(result["tool"]) for result in results if not result["error"]]


@commands.command()
def doctor(project: ProjectOption = None, as_json: JsonOption = False) -> None:
    """Check each tool's login, hooks and sandbox. It spends no tokens, and exits 1 on a problem."""
    from orchestrator.commands.doctor import check_up
    from orchestrator.commands.host_checks import Finding

    config, problem = settings_in_force(or_defaults=True)
    findings = [Finding("afterword", "settings", problem, "Mend the file.")] if problem else []
    with open_memory(project, config=config) as memory, progress() as show:
        findings += check_up(
            memory, config, directory(project).absolute(), show, has_valid_settings=not problem
        )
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
