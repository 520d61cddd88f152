"""The command that gives a rule a check."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.cli.options import JsonOption, ProjectOption, in_scope, load_config, open_memory
from orchestrator.cli.output import is_interactive, local_time, progress, say, say_json, warn
from orchestrator.errors import UsageError
from orchestrator.hook.check_shape import Flags
from orchestrator.text.plain import count

if TYPE_CHECKING:
    from orchestrator.commands.enforce import Enforced

commands = typer.Typer()


@commands.command()
def enforce(
    id_: Annotated[str, typer.Argument(metavar="ID", help="The rule.")],
    command: Annotated[
        list[str] | None, typer.Option(metavar="WORDS", help="Stop a shell command that starts so,")
    ] = None,
    unless: Annotated[
        list[str] | None, typer.Option(metavar="ARGUMENT", help="unless it has this argument,")
    ] = None,
    after: Annotated[
        list[str] | None, typer.Option(metavar="WORDS", help="or this has succeeded since the last edit.")
    ] = None,
    edit: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Stop a change to such a file.")
    ] = None,
    finish: Annotated[
        bool, typer.Option("--finish", help="Send back a turn that edited files and did not run --after.")
    ] = False,
    block: Annotated[bool, typer.Option("--block", help="Deny it always, and not once a turn.")] = False,
    off: Annotated[bool, typer.Option("--off", help="Remove the rule's check.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what it would have stopped.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give a rule a check that stops an agent from breaking it.

    It is tried on recent sessions first. A flag with a value can be repeated.
    """
    from orchestrator.commands import enforce as enforcing

    flags = Flags(
        command=command or [],
        unless=unless or [],
        after=after or [],
        edit=edit or [],
        finish=finish,
        block=block,
    )
    if off and any(flags.values()):
        raise UsageError("--off removes the rule's whole check, so it takes no flag that describes one.")

    trying = ExitStack()

    def agrees(report: "Enforced") -> bool:
        trying.close()  # The clock must be gone before the question.
        if not as_json or not (dry_run or yes):
            (warn if as_json else say)(_trial(report))
        if dry_run or yes:
            return not dry_run
        if not is_interactive():
            raise UsageError("Nothing was changed, since there is no terminal to ask in. Add --yes to agree.")
        return typer.confirm("Make this check?", abort=True, err=as_json)

    config = load_config()
    with open_memory(project, config=config) as memory, trying:
        if off:
            report = enforcing.switch_off(memory, id_, dry_run=dry_run)
        else:
            trying.enter_context(progress("Trying the check on recent sessions"))
            report = enforcing.enforce(memory, config, id_, flags, agrees)
    if as_json:
        say_json(report)
    else:
        say(_outcome(report))
    for warning in report["warnings"]:
        warn(warning)


def _trial(report: "Enforced") -> str:
    from orchestrator.store.checks import as_arguments

    check, previous, replay = report["check"], report["previous"], report["replay"]
    assert check and replay
    lines = [
        f"Rule:  {report['text']}{' (in every project)' if report['global'] else ''}",
        f"Check: {as_arguments(check)}",
    ]
    if previous not in (None, check):
        lines.append(f"It takes the place of: {as_arguments(previous or check)}")
    if not replay["sessions"]:
        return "\n".join([*lines, "This project has no recent session to try it on."])
    effect = f"stopped {replay['stopped']:,} of {count(replay['calls'], 'call')}"
    if check["finish"]:
        effect = f"sent back {count(replay['stopped'], 'turn')}"
    ending = ", such as:" if replay["samples"] else "."
    lines.append(f"In {count(replay['sessions'], 'recent session')}, it would have {effect}{ending}")
    lines += [f"  {local_time(each['date'])}  {each['call']}" for each in replay["samples"]]
    return "\n".join(lines)


def _outcome(report: "Enforced") -> str:
    from orchestrator.store.checks import as_arguments

    if report["status"] == "added":
        return in_scope(f"The check is on. `afterword enforce {report['id']} --off` removes it.")
    if report["check"]:
        return "Nothing was changed."
    if not report["previous"]:
        return f"{report['id']} has no check. Nothing was changed."
    verb = "Removed" if report["status"] == "removed" else "This would remove"
    return f"{verb} the check {as_arguments(report['previous'])}. The rule stays."
