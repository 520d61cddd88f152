"""The `list` command."""

from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.cli.options import JsonOption, ProjectOption, directory, in_scope, open_memory
from orchestrator.cli.output import say, say_json
from orchestrator.text.plain import count

if TYPE_CHECKING:
    from orchestrator.commands.listing import Listed

commands = typer.Typer()
_HEADINGS = {
    "start": "Given at the start of a session",
    "trigger": "Given when it matters",
    "search": "Found by a matching prompt or a search",
    "none": "Not given",
}


@commands.command("list")
def list_(
    everything: Annotated[
        bool, typer.Option("--all", help="Asks, and untrusted and retired facts too.")
    ] = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """List every entry, and whether and why sessions get it."""
    from orchestrator.commands.listing import entries

    with open_memory(project) as memory:
        listed = entries(memory, directory(project), everything=everything)
    if as_json:
        say_json(listed)
        return
    blocks = []
    for way, group in groupby(_without_twins(listed), key=lambda each: each["delivery"]):
        lines = list(map(_lines, group))
        blocks.append("\n".join([f"{_HEADINGS[way]} ({len(lines)})", *lines]))
    say("\n\n".join(blocks) or in_scope("Nothing yet. `afterword run` reads this project's sessions."))


def _without_twins(listed: "list[Listed]") -> "list[Listed]":
    """A rule that was approved for every project also stays in its own, and sessions get it once."""
    shown: dict[str, Listed] = {}
    for entry in listed:
        key = repr([entry["id"], entry["delivery"], entry["when"], entry["check"], entry["private"]])
        shown.setdefault(key, entry.copy())["global"] |= entry["global"]
    return list(shown.values())


def _lines(entry: "Listed") -> str:
    from orchestrator.store.checks import as_arguments

    traits = [
        f"{entry['kind']} from {entry['source']}",
        entry["sessions"] > 1 and f"in {count(entry['sessions'], 'session')}",
        entry["global"] and "global",
        entry["private"] and "private",
        entry["when"] and f"for {entry['when']}",
        entry["check"] and f"enforced with {as_arguments(entry['check'])}",
    ]
    about = ", ".join(str(each) for each in traits if each)
    return f"  {entry['id']}  {entry['text']}\n{'':16}{about}: {entry['reason']}"
