"""The commands that ask memory: search, show, why, history, recap, view and mcp."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.cli.options import GlobalOption, JsonOption, ProjectOption, directory, in_scope, open_memory
from orchestrator.cli.output import local_time, say, say_json
from orchestrator.cli.overview import TakesAnyText
from orchestrator.text.plain import count, one_line, shorten

if TYPE_CHECKING:
    from orchestrator.memory.explaining import Explanation
    from orchestrator.memory.lookup import Hit

commands = typer.Typer()


@commands.command(cls=TakesAnyText)
def search(
    query: Annotated[
        list[str], typer.Argument(metavar="WORDS", help="Words, an identifier, a path or an error message.")
    ],
    everything: Annotated[
        bool, typer.Option("--all", help="Untrusted, retired and lapsed facts too.")
    ] = False,
    limit: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="How many results.")] = 10,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Search facts, error symptoms and session summaries."""
    from orchestrator.commands import lookup
    from orchestrator.memory.lookup import state_in_words

    with open_memory(project, reads_only=True) as memory:
        hits = lookup.search(memory, " ".join(query), limit, everything=everything)
    if as_json:
        say_json(hits)
        return
    for hit in hits:
        day = hit["date"][:10]
        if hit["kind"] == "summary":
            say(shorten(one_line(hit["text"]), 300))
            say(f"    summary of {hit['source']} session {hit['id']}, {day}")
        else:
            mark = "" if hit["state"] in ("live", "pending") else f"{state_in_words(hit['state']).upper()}: "
            say(mark + hit["text"])
            say(f"    [f:{hit['id']}] {hit['kind']} from {hit['source']}, {day}" + _note(hit))
    if not hits:
        say("Nothing found.")


@commands.command()
def show(
    uri: Annotated[
        str, typer.Argument(metavar="[URI]", help="memory://root, or a path below it.")
    ] = "memory://root",
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a file of memory, or list a folder."""
    from orchestrator.commands import lookup

    with open_memory(project, reads_only=True) as memory:
        shown = lookup.show(memory, uri)
    if as_json:
        say_json(shown)
    else:
        say(shown["text"], end="")


@commands.command(cls=TakesAnyText)
def why(
    entry: Annotated[list[str], typer.Argument(metavar="ID|TEXT", help="An id, or a few words of an entry.")],
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show who said an entry, where, when and in what words."""
    from orchestrator.commands import lookup

    with open_memory(project, reads_only=True) as memory:
        explained = lookup.why(memory, " ".join(entry))
    if as_json:
        say_json(explained)
    else:
        say("\n\n".join(map(explanation, explained)))


def _note(hit: "Hit") -> str:
    return f"; {hit['note']}" if "note" in hit else ""


def explanation(fact: "Explanation") -> str:
    from orchestrator.memory.lookup import state_in_words

    traits = [fact["kind"], state_in_words(fact["state"])]
    if fact["protected"]:
        traits.append("protected")
    traits += [name for name in ("pinned", "private") if name in fact]
    if fact["global"]:
        traits.append("global")
    lines = [
        fact["text"] or "(forgotten)",
        f"  [f:{fact['id']}] {', '.join(traits)}; said {count(fact['times_said'], 'time')}"
        + (f" in {count(fact['sessions'], 'session')}" if "sessions" in fact else "")
        + _note(fact),
    ]
    if "when" in fact:
        lines.append(f"  applies when: {fact['when']}")
    if "check" in fact:
        from orchestrator.store.checks import as_arguments

        lines.append(f"  check: {as_arguments(fact['check'])}")
    if "doubt" in fact:
        lines.append(f"  {fact['doubt']['message']}")
    if fact["author"]:
        lines.append(f"  synced from {fact['author']} on {fact['machine']}")
    for receipt in fact["receipts"]:
        place = "through sync" if receipt["speaker"] == "teammate" else "outside a session"
        if receipt["session"]:
            place = f"in {receipt['tool']} session {receipt['session']}"
        lines.append(f"  {local_time(receipt['date'])}, {receipt['speaker']}, {place}")
        lines += [f'      {quote["role"]}: "{quote["text"]}"' for quote in receipt["quotes"]]
    for each in fact.get("objections", ()):
        lines.append(f"  {local_time(each['date'])}, said against it in session {each['session']}")
        lines.append(f'      {each["speaker"]}: "{each["quote"] or "[forgotten]"}"')
    for edit in fact.get("edits", ()):
        lines.append(f"  {local_time(edit['date'])}, revision {edit['revision']}: {edit['change']}")
    if fact["symptom"]:
        lines.append(f"  symptom: {fact['symptom']}")
    lines += [f"  superseded [f:{old['id']}] {old['text']}" for old in fact["superseded"]]
    if fact["superseded_by"]:
        lines.append(f"  superseded by [f:{fact['superseded_by']}]")
    if fact["retired_because"]:
        lines.append(f"  dropped because: {fact['retired_because']}")
    return "\n".join(lines)


def listing(heading: str, entries: list["Hit"]) -> str:
    """Some entries under a heading, with a line break after each; nothing if there are none."""
    lines = [
        f"  [f:{each['id']}] {each['text']}{' (in every project)' if each['global'] else ''}\n"
        for each in entries
    ]
    return f"{heading}:\n{''.join(lines)}" if lines else ""


@commands.command()
def history(
    revision: Annotated[
        int | None, typer.Argument(metavar="[REV]", help="Show this revision's diff.")
    ] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, metavar="N", help="How many revisions.")] = 20,
    shared: GlobalOption = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the revisions of memory, or show what one changed."""
    from orchestrator.commands import lookup

    with open_memory(project) as memory:
        found = lookup.history(memory.shared if shared else memory, revision, limit)
    if as_json:
        say_json(found if revision is None else found[0])
        return
    for each in found:
        cause = each["cause"] if each["restores"] is None else f"rollback to {each['restores']}"
        say(
            f"{each['revision']:>4}  {local_time(each['time'])}  {cause} by {each['by']}  "
            f"+{each['added']} -{each['removed']}"
        )
        for change in each.get("changes", ()):
            say(f"      {change}")
    if revision is not None:
        say(found[0]["diff"])
    elif not found:
        say("There are no revisions yet.")


@commands.command()
def recap(
    session: Annotated[str | None, typer.Option(metavar="ID", help="Only this session.")] = None,
    max_bytes: Annotated[int, typer.Option(min=500, metavar="N", help="The size of the recap.")] = 6000,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Tell what happened in this project. It covers all tools, so it can hand a task to another."""
    from orchestrator.commands import lookup

    with open_memory(project, reads_only=True) as memory:
        result = lookup.recap(memory, session, max_bytes)
    if as_json:
        say_json(result)
    else:
        say(
            result["recap"].rstrip()
            or in_scope("No session has been read yet. `afterword drain` reads the open ones now.")
        )


@commands.command()
def view(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Where to write the page.")
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Only write it.")] = False,
    project: ProjectOption = None,
) -> None:
    """Browse memory, its evidence and its history on one page. It is one HTML file, and loads nothing."""
    import webbrowser

    from orchestrator.commands.view import write_page

    with open_memory(project) as memory:
        file = write_page(memory, directory(project), output)
    say(str(file))
    if not no_open and sys.stdout.isatty():
        webbrowser.open(file.as_uri())


@commands.command()
def mcp(project: ProjectOption = None) -> None:
    """Serve memory to an MCP client. It offers search, show, why and remember, on stdio."""
    from orchestrator.hosts.edits.entries import require_mcp

    require_mcp()
    from orchestrator.commands.mcp_server import serve

    serve(lambda: open_memory(project))
