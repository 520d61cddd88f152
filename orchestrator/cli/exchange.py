"""The commands that move memory in and out: import, export and sync."""

from pathlib import Path
from typing import Annotated

import typer

from orchestrator.cli.options import (
    GlobalOption,
    JsonOption,
    ProjectOption,
    given,
    in_scope,
    load_config,
    open_memory,
)
from orchestrator.cli.output import is_interactive, say, say_json, warn
from orchestrator.errors import UsageError
from orchestrator.text.plain import count
from orchestrator.text.redaction import redact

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
    from orchestrator.commands.import_store import import_store
    from orchestrator.extraction.importing import import_file

    if bool(file) == bool(store):
        raise UsageError("Name either a FILE or --from STORE.")
    with open_memory(project) as memory:
        if file:
            result = import_file(memory, file, dry_run=dry_run)
            new = {memory.project.root: result.new_facts}
            skipped = [f"{file}, {each}" for each in result.problems]
        else:
            only_here = bool(project or given.project)
            found = import_store(memory, load_config(), store or "", only_here=only_here, dry_run=dry_run)
            new = found.new_facts
            skipped = [
                f"{each}: its project is unknown. Run this in that project." for each in found.unplaced
            ]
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
        say(in_scope(f"`afterword consolidate{' --all' * bool(store)}` files them."))


@commands.command()
def export(
    file: Annotated[
        Path | None, typer.Argument(help="Keep the rules up to date in one block of this file.")
    ] = None,
    stop: Annotated[bool, typer.Option("--stop", help="Take the block out of that file.")] = False,
    shared: GlobalOption = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the current rules as plain Markdown, or keep them in a file such as AGENTS.md."""
    from orchestrator.recall.export import as_markdown, remove_block, write_block
    from orchestrator.store import exports, projects

    if stop and not file:
        raise UsageError("--stop needs the FILE.")
    with open_memory(project) as own:
        memory = own.shared if shared else own
        markdown = as_markdown(memory)
        if file and stop:
            exports.remove(memory.db, file.resolve())
            remove_block(file)
        elif file:
            write_block(file, markdown, may_add=True)
            projects.register(memory.db, memory.project)
            exports.add(memory.db, memory.project.id, file.resolve())
    if as_json:
        say_json({"markdown": markdown, "file": file and str(file.resolve())})
    elif stop:
        say(f"{file} is no longer kept up to date, and holds no block of ours.")
    elif file:
        say(f"{file} is written, and kept up to date.")
    else:
        say(markdown, end="")


@commands.command()
def sync(
    remote: Annotated[
        str | None, typer.Argument(help="A git URL, path or remote's name. It is remembered.")
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="What this project is called on each machine, if not by its origin.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what would leave this machine.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask, even in a terminal.")] = False,
    shared: GlobalOption = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Exchange facts with your other machines and your teammates, through a git remote."""
    from orchestrator.sync import exchange

    config = load_config()
    with open_memory(project, config=config) as own:
        memory = own.shared if shared else own
        target = exchange.resolve(memory, remote, name)
        about = {"remote": redact(target.url), "branch": target.branch}
        leaving = exchange.leaving(memory, target) if dry_run or not target.format else []
        if dry_run or not target.format:
            show = warn if as_json else say
            show(
                f"{count(len(leaving), 'fact')} will go to {about['remote']}, branch {target.branch}, "
                "with your git email and this machine's name, and without quotes:"
            )
            for fact in leaving:
                show(f"  {fact.text}")
            if not dry_run and not yes and is_interactive():
                typer.confirm("Go on?", abort=True)
        result = (
            exchange.Exchanged()
            if dry_run
            else exchange.exchange(memory, target, config.for_project(own.project).sync.timeout_seconds)
        )
    counts = {
        kind: result.counts[kind] for kind in ("sent", "received", "for_review", "retired", "forgotten")
    }
    if as_json:
        say_json(about | counts | {"skipped": result.skipped, "leaving": [fact.text for fact in leaving]})
    elif not dry_run:
        for reason, number in result.skipped.items():
            warn(f"Skipped {count(number, 'record')}: {reason.replace('_', ' ')}.")
        say(", ".join(f"{number} {kind.replace('_', ' ')}" for kind, number in counts.items()) + ".")
