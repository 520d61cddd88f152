"""The commands that move memory in and out: import, export and sync."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.cli import completion
from orchestrator.cli.options import (
    GlobalOption,
    JsonOption,
    ProjectOption,
    given,
    in_scope,
    load_config,
    open_memory,
)
from orchestrator.cli.output import is_interactive, progress, say, say_json, warn
from orchestrator.errors import AfterwordError, UsageError
from orchestrator.text.plain import count, shorten

if TYPE_CHECKING:
    from orchestrator.commands.sync import SyncPlan

commands = typer.Typer()


@commands.command("import")
def import_(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="JSON Lines with thread_id, rollout_summary and raw_memory."),
    ] = None,
    store: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="STORE",
            help="claude, codex, gemini, omp or ccw.",
            autocompletion=completion.stores,
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count what would be new.")] = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take in another tool's memory, or a file of session notes. `consolidate` then files the facts.

    Each part of a store goes to its own project; with --project, only that project's part is taken.
    """
    from orchestrator.commands import importing

    if bool(file) == bool(store):
        raise UsageError("Name either a FILE or --from STORE.")
    with open_memory(project) as memory, progress("Importing"):
        if file:
            result = importing.from_file(memory, file, dry_run=dry_run)
        else:
            only_here = bool(project or given.project)
            result = importing.from_store(
                memory, load_config(), store or "", only_here=only_here, dry_run=dry_run
            )
    if as_json:
        say_json(result)
        return
    for problem in result["skipped"]:
        warn(f"Skipped {problem}")
    for root, number in result["projects"].items():
        say(f"{'Would import' if dry_run else 'Imported'} {count(number, 'new fact')} into {root}")
    if not result["projects"]:
        say(f"No memory of {store} was found.")
    elif result["new_facts"] and not dry_run:
        command = "afterword consolidate --all" if store else "afterword consolidate"
        say(in_scope(f"`{command}` files them."))


@commands.command()
def export(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="Keep the rules up to date in one block of this file."),
    ] = None,
    stop: Annotated[bool, typer.Option("--stop", help="Take the block out of that file.")] = False,
    shared: GlobalOption = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print your rules, or keep them in a file such as AGENTS.md."""
    from orchestrator.commands.export import export as export_rules
    from orchestrator.commands.export import stop_export

    if stop and not file:
        raise UsageError("--stop needs the FILE.")
    with open_memory(project) as memory:
        scope = memory.shared if shared else memory
        result, had_block = stop_export(scope, file) if stop and file else (export_rules(scope, file), False)
    if as_json:
        say_json(result)
    elif had_block:
        say(f"{file} is no longer kept up to date, and holds no block of ours.")
    elif stop:
        say(f"{file} has no block of ours to take out." if file and file.exists() else f"There is no {file}.")
    elif file:
        say(f"{file} is written, and kept up to date.")
        if said := result["already_said"]:
            say(f"Left out, since the file says so already: {count(said, 'entry', 'entries')}.")
        for each in result["contradictions"]:
            warn(f"Line {each['line']} may contradict [f:{each['id']}]:")
            warn(f"  the file: {shorten(each['text'], 200)}\n  memory:   {shorten(each['entry'], 200)}")
    else:
        say(result["markdown"], end="")


@commands.command()
def sync(
    remote: Annotated[
        str | None,
        typer.Argument(metavar="[REMOTE]", help="A git URL, path or remote's name. It is remembered."),
    ] = None,
    name: Annotated[
        str | None,
        typer.Option(
            "--name",
            metavar="NAME",
            help="What this project is called on each machine, if not by its origin.",
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what would leave this machine.")
    ] = False,
    private: Annotated[
        bool, typer.Option("--private", help="Also send the facts about you or this machine, this once.")
    ] = False,
    hold: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Make this fact private, so that it stays here. It can be repeated."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask, even in a terminal.")] = False,
    shared: GlobalOption = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Share facts with your other machines and team, through git."""
    from orchestrator.commands.sync import SyncPlan

    config = load_config()
    with open_memory(project, config=config) as memory:
        can_ask = not dry_run and not yes and is_interactive()
        scope = memory.shared if shared else memory
        plan = SyncPlan.of(scope, remote, name, dry_run=dry_run, with_private=private, can_ask=can_ask)
        plan = plan.holding(hold or ())
        if plan.leaving is not None:
            show = warn if as_json else say
            _preview(plan, show)
            if can_ask:
                plan = _ask_what_to_hold(plan, show)
        with progress("Exchanging facts with the remote"):
            result = plan.carry_out(config.for_project(memory.project).sync.timeout_seconds)
        if plan.has_stored_a_password():
            warn(
                "The login in the remote's address is stored, unencrypted. To drop it, give git a "
                "credential helper, and sync once with the address alone."
            )
    if as_json:
        say_json(result)
    elif not dry_run:
        for reason, number in result["skipped"].items():
            warn(f"Skipped {count(number, 'record')}: {reason.replace('_', ' ')}.")
        say(
            f"{result['sent']} sent, {result['received']} received, {result['for_review']} for review, "
            f"{result['retired']} retired, {result['forgotten']} forgotten."
        )
        if result["for_review"]:
            say(in_scope("Sessions get those for review once you approve them in `afterword review`."))
        if number := result["taken_back"]:
            say(f"Took back {count(number, 'private fact')}. The remote's history still holds the words.")


def _preview(plan: "SyncPlan", show: Callable[[str], None]) -> None:
    show(
        f"{count(len(plan.leaving or ()), 'fact')} will go to {plan.shown_url}, branch {plan.remote.branch}, "
        "with your git email and this machine's name, and without quotes:"
    )
    for fact in plan.leaving or ():
        show(f"  {fact.id}  {'(private) ' if fact.private else ''}{fact.text}")
    if staying := plan.staying():
        show(f"{count(len(staying), 'private fact')} will stay here.")
    if plan.dry_run and plan.leaving:
        show("To keep one here, add --hold ID.")


def _ask_what_to_hold(plan: "SyncPlan", show: Callable[[str], None]) -> "SyncPlan":
    while True:
        question = "Go on? Answer y or n, or give the ids of facts to keep here"
        answer = typer.prompt(question, default="n").lower()
        if answer in ("y", "yes"):
            return plan
        if answer in ("n", "no"):
            raise typer.Abort
        try:
            plan = plan.holding(answer.replace(",", " ").split())
        except AfterwordError as error:
            warn(str(error))
        else:
            _preview(plan, show)
