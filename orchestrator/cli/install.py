"""The commands that set the hooks up: install, uninstall and doctor."""

import shlex
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.cli import completion
from orchestrator.cli.options import JsonOption, ProjectOption, directory, load_config
from orchestrator.cli.output import progress, say, say_json, warn
from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.dialects import DIALECTS
from orchestrator.text.lists import in_words

if TYPE_CHECKING:
    from orchestrator.commands.install import HostResult
    from orchestrator.hosts.checks import Finding
    from orchestrator.settings.schema import Settings

commands = typer.Typer()

HostsArgument = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[TOOL]...",
        # The dialects name the hosts with hooks, and load far quicker than the registry.
        help=f"{in_words([*DIALECTS, 'one from your settings'], 'or')}. Without any, all that are found.",
        show_default=False,
        autocompletion=completion.hosts_with_hooks,
    ),
]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Only show the changes.")]


@commands.command()
def install(
    hosts: HostsArgument = None,
    mcp: Annotated[bool, typer.Option("--mcp", help="Also register `afterword mcp` with each tool.")] = False,
    dry_run: DryRunOption = False,
    as_json: JsonOption = False,
) -> None:
    """Add the hooks to each tool's settings. After that, memory keeps itself."""
    from orchestrator.commands.install import install

    config = load_config()
    report = partial(_show_hosts, as_json=as_json)
    result = install(
        DataDir.locate(), config, hosts or [], mcp=mcp, dry_run=dry_run, report=report, warn=warn
    )
    if result.is_live and not as_json:
        say(_what_to_expect(config.general, result.left_to_do))
    raise typer.Exit(_exit_code(result.hosts))


def _what_to_expect(settings: "Settings", left_to_do: list[str]) -> str:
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
        "Hooks also see each call of the shell and the file tools, and send nothing anywhere.",
        "They add the entry for that file, command or error, and stop a call only after `afterword enforce`.",
        "Older sessions are not read until you run `afterword run` in a project.",
        *left_to_do,
        "`afterword doctor` checks the set-up.",
    ]
    return "\n".join(lines)


@commands.command()
def uninstall(
    hosts: HostsArgument = None, dry_run: DryRunOption = False, as_json: JsonOption = False
) -> None:
    """Remove the hooks, and nothing else. Memory is kept."""
    from orchestrator.commands.install import uninstall

    data_dir = DataDir.locate()
    result = uninstall(data_dir, hosts or [], dry_run=dry_run)
    _show_hosts(result.hosts, as_json=as_json)
    if not as_json and not dry_run:
        say(f"Your memory is still in {data_dir.path}.")
    tell = warn if as_json else say
    for file in result.exported_files:
        tell(
            f"{file} keeps its block of exported rules. "
            f"To take it out: afterword export --stop {shlex.quote(str(file))}"
        )
    raise typer.Exit(_exit_code(result.hosts))


def _show_hosts(results: "list[HostResult]", *, as_json: bool) -> None:
    for result in results:
        if result.error:
            warn(f"{result.host}: {result.error}")
        elif not as_json:
            say(_describe(result))
    if as_json:
        say_json([result.as_json() for result in results])


def _describe(result: "HostResult") -> str:
    if not result.changed:
        return f"{result.host}: nothing to change"
    return f"{result.host}: changed {', '.join(result.changed)}" if result.diff is None else result.diff


def _exit_code(results: "list[HostResult]") -> int:
    return 1 if any(result.error for result in results) else 0


@commands.command()
def doctor(project: ProjectOption = None, as_json: JsonOption = False) -> None:
    """Check each tool's login, hooks and sandbox. It spends no tokens, and exits 1 on a problem."""
    from orchestrator.commands.doctor import doctor

    with progress("Checking the set-up") as show:
        diagnosis = doctor(DataDir.locate(), directory(project), progress=show, warn=warn)
    if as_json:
        say_json(diagnosis.as_json())
    else:
        _show_findings(diagnosis.findings)
    raise typer.Exit(0 if diagnosis.is_well else 1)


def _show_findings(findings: "list[Finding]") -> None:
    width = max((len(finding.host) for finding in findings), default=0)
    for finding in findings:
        label = f"{'PROBLEM' if finding.fix else 'ok':<8} {finding.host:<{width}} {finding.check:<15}"
        say(f"{label} {finding.found}")
        if finding.fix:
            say(f"{'':<{len(label)}} Fix: {finding.fix}")
