"""The `projects` command: list, move, merge and remove."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.cli.options import JsonOption, settings_in_force
from orchestrator.cli.output import is_interactive, local_time, progress, say, say_json, warn
from orchestrator.cli.overview import Commands
from orchestrator.errors import UsageError
from orchestrator.hook.data_dir import DataDir
from orchestrator.text.plain import count, one_line

if TYPE_CHECKING:
    from orchestrator.commands.projects import Listed, Projects

commands, _actions = typer.Typer(), typer.Typer(cls=Commands)
commands.add_typer(_actions, name="projects")
_NAME = "A project's folder, or its id."


def _opened(*, reads_only: bool = False) -> "AbstractContextManager[Projects]":
    from orchestrator.commands.projects import opened

    return opened(DataDir.locate(), lambda: settings_in_force()[0], reads_only=reads_only)


def _wants_json(context: typer.Context, as_json: bool) -> bool:
    return as_json or bool(context.parent and context.parent.params["as_json"])


@_actions.callback(invoke_without_command=True)
def projects(context: typer.Context, as_json: JsonOption = False) -> None:
    """List the projects with memory; move, merge or remove one."""
    if context.invoked_subcommand:
        return
    with _opened(reads_only=True) as known:
        found = known.every()
    if as_json:
        say_json(found)
    elif found:
        _print_table(found)
    else:
        say("No project has memory yet.")


def _print_table(found: list["Listed"]) -> None:
    width = max(len(each["id"]) for each in found)

    def row(id_: str = "", facts: str = "", last: str = "", tokens: str = "", *, path: str) -> None:
        say(f"{id_:<{width}}  {facts:>5}  {last:<16}  {tokens:>11}  {one_line(path)}")

    row("ID", "FACTS", "LAST SESSION", "TOKENS", path="PATH")
    for each in found:
        last = local_time(each["last_session"]) if each["last_session"] else "never"
        path = each["root"] + (" (gone)" if each["gone"] else "")
        row(each["id"], f"{each['facts']:,}", last, f"{each['spent']['tokens']:,}", path=path)
        for clone in each["clones"]:
            row(path=clone)
    if any(each["gone"] for each in found):
        say("\nFor one that is gone: `afterword projects move ID FOLDER`, or `afterword projects remove ID`.")


@_actions.command()
def move(
    context: typer.Context,
    old: Annotated[str, typer.Argument(metavar="OLD", help="Where the project was, or its id.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The folder where it is now.")],
    as_json: JsonOption = False,
) -> None:
    """Have memory follow a project that moved."""
    with _opened() as known:
        moved = known.move(old, new)
    if _wants_json(context, as_json):
        say_json(moved)
    else:
        say(f"{moved['root']} now has the memory of {moved['id']}, with {count(moved['facts'], 'fact')}.")


@_actions.command()
def merge(
    context: typer.Context,
    source: Annotated[str, typer.Argument(metavar="FROM", help=_NAME)],
    target: Annotated[str, typer.Argument(metavar="INTO", help="The one whose id and history stay.")],
    as_json: JsonOption = False,
) -> None:
    """Make one project of two, after taking a backup."""
    with _opened() as known, progress("Taking a backup, and merging"):
        merged = known.merge(source, target)
    if _wants_json(context, as_json):
        say_json(merged)
        return
    project = merged["project"]
    say(f"{project['id']} gained {count(merged['facts_gained'], 'fact')}, and has {project['facts']:,}.")
    say(f"All memory as it was before is kept in {merged['backup']}.")
    if merged["syncs"]:
        say("This project is synced: the next sync sends the facts of both to its remote.")


@_actions.command()
def remove(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="PROJECT", help=_NAME)],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Erase a project's memory for good. Its past sessions are never read again."""
    from orchestrator.commands.remove_project import removable, remove_project

    with _opened() as known:
        project = removable(known, name)
        listed = known.listed(project)
        roots = ", ".join([listed["root"], *listed["clones"]])
        what = f"the memory of {roots}, with {count(listed['facts'], 'fact')}"
        if not yes and not is_interactive():
            raise UsageError(f"This would erase {what}, for good. To go on, add --yes.")
        if not yes:
            say(f"This erases {what}.")
            typer.confirm("Erase it for good?", abort=True)
        with progress("Erasing"):
            removed = remove_project(known, project)
    if _wants_json(context, as_json):
        say_json(removed)
        return
    say(f"Erased {what}. Its past sessions will not be read again. {removed['note']}")
    for file in removed["still_in"]:
        warn(f"{file} may hold its words too. Delete it if you no longer need it.")
