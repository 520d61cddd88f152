"""The commands that move memory in and out: import, export and sync."""

from pathlib import Path
from typing import Annotated

import typer

from orchestrator.cli.options import JsonOption, ProjectOption, given, load_config, open_memory
from orchestrator.cli.output import say, say_json, warn
from orchestrator.errors import UsageError
from orchestrator.text import count

commands = typer.Typer()


@commands.command("import")
def import_(
    file: Annotated[
        Path | None, typer.Argument(help="JSON Lines with thread_id, rollout_summary and raw_memory.")
    ] = None,
    store: Annotated[
        str | None, typer.Option("--from", metavar="STORE", help="claude, codex, gemini, omp or ccw.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count what would be new.")] = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take in another tool's memory, or stage-1 outputs. `consolidate` then files the facts.

    Each part of a store goes to its own project; with --project, only that project's part is taken.
    """
    from orchestrator.extraction.importing import import_file
    from orchestrator.integrations.import_store import import_store

    if bool(file) == bool(store):
        raise UsageError("Name either a FILE or --from STORE.")
    with open_memory(project) as memory:
        if file:
            result = import_file(memory, file, dry_run=dry_run)
            new, skipped = (
                {memory.project.root: result.new_facts},
                [f"{file}, {each}" for each in result.problems],
            )
        else:
            found = import_store(
                memory, load_config(), store or "", only_here=bool(project or given.project), dry_run=dry_run
            )
            new, skipped = (
                found.new_facts,
                [f"{each}: its project is unknown. Run this in that project." for each in found.unplaced],
            )
    if as_json:
        say_json({"new_facts": sum(new.values()), "projects": new, "skipped": skipped})
        return
    for problem in skipped:
        warn(f"Skipped {problem}")
    for root, number in new.items():
        say(f"{'Would import' if dry_run else 'Imported'} {count(number, 'new fact')} into {root}")
    if not new:
        say(f"No memory of {store} was found.")
    elif any(new.values()) and not dry_run:
        say(f"`afterword consolidate{' --all' * bool(store)}` files them.")
