"""The commands that change memory: remember, forget and rollback."""

from typing import Annotated

import typer

from orchestrator.cli.options import (
    GlobalOption,
    JsonOption,
    ProjectOption,
    ReplacesOption,
    in_scope,
    open_memory,
)
from orchestrator.cli.output import is_interactive, say, say_json, warn
from orchestrator.cli.reading import ANY_TEXT, listing
from orchestrator.errors import UsageError
from orchestrator.text.plain import count
from orchestrator.text.redaction import REDACTED

commands = typer.Typer()


@commands.command(context_settings=ANY_TEXT)
def remember(
    text: Annotated[list[str], typer.Argument(help="One rule or fact.")],
    shared: GlobalOption = False,
    by_agent: Annotated[
        bool, typer.Option("--by-agent", help="An agent is saving this: it is not protected.")
    ] = False,
    replaces: ReplacesOption = None,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Save a fact now, word for word. No agent can drop or reword it."""
    from orchestrator.commands.remember import remember as save

    if stray := next(
        (word for word in text if word.startswith("--") and " " not in word and len(text) == 2), None
    ):
        raise UsageError(f"No such option: {stray}. If it is part of the text, put the whole text in quotes.")
    with open_memory(project) as memory:
        fact = save(memory, " ".join(text), by_agent=by_agent, shared=shared, replaces=replaces or ())
    if as_json:
        say_json(fact)
        return
    where = "for every project " if shared else ""
    say(f"Remembered {where}as [f:{fact['id']}].")
    say(listing("It replaces", fact["replaced"]) + listing("Close entries", fact["close"]), end="")
    if fact["close"] and not by_agent:
        say("If it replaces one of these, repeat the command with --replaces ID.")
    if REDACTED in fact["text"]:
        warn(f"A secret was left out: {fact['text']}")


@commands.command()
def forget(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", show_default=False)] = None,
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="All that only this session taught.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask, even in a terminal.")] = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Erase facts from the files, every revision and the database. This cannot be undone."""
    from orchestrator.commands.forget import Forgetting

    if bool(ids) == bool(session):
        raise UsageError("Name the ids of facts, or one --session.")
    with open_memory(project) as memory:
        plan = Forgetting.of_session(memory, session) if session else Forgetting.of_facts(memory, ids or [])
        if is_interactive() and not yes:
            for fact in plan.facts:
                say(f"  {fact.id}  {fact.text}")
            typer.confirm("Erase this for good?", abort=True)
        result = plan.carry_out()
    if as_json:
        say_json(result)
        return
    whole = f" and session {plan.thread_id}" if plan.thread_id else ""
    erased = ", ".join(result["forgotten"])
    earlier = f" ({erased}), counting earlier wordings" if ids and len(plan.facts) > len(ids) else ""
    say(f"Forgot {count(len(plan.facts), 'fact')}{earlier}{whole}. {result['note']}")
    for other in result["still_in"]:
        place = f"the fact {other['id']} of {other['project']}"
        warn(f"The same words, or an earlier version, are still in {place}.")
    for file in plan.damaged_databases():
        warn(f"{file}, a damaged database that was set aside, may hold the words too. Delete it.")
    for file in plan.backups():
        warn(f"{file}, a backup from before a merge or a restore, may hold the words too. Delete it.")


@commands.command()
def rollback(
    revision: Annotated[
        int | None, typer.Argument(metavar="[REV]", help="The revision to go back to.")
    ] = None,
    shared: GlobalOption = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Undo the last change to memory, or go back to a revision. Repeat it to go further back."""
    from orchestrator.commands.rollback import rollback as go_back

    with open_memory(project) as memory:
        result = go_back(memory.shared if shared else memory, revision)
    if result.passed_a_forgetting:
        warn("What was forgotten stays forgotten: that cannot be undone.")
    if as_json:
        say_json({"revision": result.revision, "restores": result.restores})
    else:
        undo = in_scope(f"`afterword rollback {result.revision - 1}`")
        say(f"Memory is as it was at revision {result.restores}. {undo} brings the rest back.")
