"""The commands that change memory: remember, edit, forget and rollback."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.cli.options import (
    GlobalOption,
    JsonOption,
    ProjectOption,
    ReplacesOption,
    in_scope,
    open_memory,
)
from orchestrator.cli.output import is_interactive, progress, say, say_json, warn
from orchestrator.cli.overview import TakesAnyText
from orchestrator.cli.reading import listing
from orchestrator.errors import UsageError
from orchestrator.text.plain import count
from orchestrator.text.redaction import REDACTED

if TYPE_CHECKING:
    from orchestrator.commands.edit import Edited
    from orchestrator.memory.root import ProjectMemory
    from orchestrator.store.fact_edits import Traits

commands = typer.Typer()
_WhenOption = Annotated[
    str | None,
    typer.Option("--when", metavar="WHEN", help="When it applies: path:GLOB, command:WORDS or topic:WORDS."),
]
_PIN_HELP = "Tell it first to every session."
_PRIVATE_HELP = "Keep it out of `export` and `sync`."


def _traits(memory: "ProjectMemory", when: str | None, pin: bool | None, private: bool | None) -> "Traits":
    """What the options ask for. One that is None asks for nothing."""
    from orchestrator.memory.traits import checked_when

    traits: Traits = {}
    if when is not None:
        traits["applies_when"] = checked_when(when, memory.project.root)
    if pin is not None:
        traits["pinned"] = pin
    if private is not None:
        traits["private"] = private
    return traits


@commands.command(cls=TakesAnyText)
def remember(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="One rule or fact.")],
    shared: GlobalOption = False,
    by_agent: Annotated[
        bool, typer.Option("--by-agent", help="An agent is saving this: it is not protected.")
    ] = False,
    replaces: ReplacesOption = None,
    when: _WhenOption = None,
    pin: Annotated[bool, typer.Option("--pin", help=_PIN_HELP)] = False,
    private: Annotated[bool, typer.Option("--private", help=_PRIVATE_HELP)] = False,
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
        traits = _traits(memory, when, pin or None, private or None)
        fact = save(
            memory, " ".join(text), by_agent=by_agent, shared=shared, replaces=replaces or (), traits=traits
        )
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
def edit(
    id_: Annotated[str, typer.Argument(metavar="ID", help="A fact of this project, or a global one.")],
    text: Annotated[str | None, typer.Option(metavar="TEXT", help="New words for it.")] = None,
    when: _WhenOption = None,
    always: Annotated[bool, typer.Option("--no-when", help="It applies always.")] = False,
    pin: Annotated[bool | None, typer.Option("--pin/--no-pin", help=_PIN_HELP)] = None,
    private: Annotated[bool | None, typer.Option("--private/--no-private", help=_PRIVATE_HELP)] = None,
    retire: Annotated[bool, typer.Option("--retire", help="Take it out of memory.")] = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Reword, pin or retire a fact, or say when it applies. `rollback` undoes it."""
    from orchestrator.commands.edit import edit as change
    from orchestrator.memory.lookup import outer_with

    if always and when is not None:
        raise UsageError("Give either --when or --no-when. Nothing was changed.")
    with ExitStack() as stack:
        memory = stack.enter_context(open_memory(project))
        if outer := outer_with(memory, id_):
            memory = stack.enter_context(open_memory(Path(outer.project.root)))
        traits = _traits(memory, when, pin, private)
        if always:
            traits["applies_when"] = None
        if text is not None:
            traits["text"] = text
        edited = change(memory, id_, traits, retire=retire, is_attended=is_interactive())
    if as_json:
        say_json(edited)
    else:
        say("\n".join(map(_outcome, edited)))
    if text and REDACTED in edited[0]["text"]:
        warn(f"A secret was left out: {edited[0]['text']}")


def _outcome(fact: "Edited") -> str:
    lines = [f"[f:{fact['id']}] {fact['text']}{' (in every project)' if fact['global'] else ''}"]
    lines += [
        f"  in place of [f:{old['id']}] {old['text']}"
        for old in fact["retired"]
        if fact["state"] != "deleted"
    ]
    lines += [
        f"  with [f:{old['id']}] {old['text']}" for old in fact["retired"][1:] if fact["state"] == "deleted"
    ]
    if fact["has_ended_check"]:
        lines.append(
            in_scope(f"Its check has ended. `afterword enforce {fact['id']}` gives it to the new words.")
        )
    if not fact["revision"]:
        return f"{lines[0]}\nIt is so already. Nothing was changed."
    undo = "`afterword rollback --global`" if fact["global"] else in_scope("`afterword rollback`")
    return "\n".join(
        [*lines, f"Revision {fact['revision']}: {', '.join(fact['changes'])}. {undo} undoes it."]
    )


@commands.command()
def forget(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="The facts to erase.")] = None,
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="All that only this session taught.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask, even in a terminal.")] = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Erase facts for good. They leave the files, every revision and the database."""
    from orchestrator.commands.forget import Forgetting

    if bool(ids) == bool(session):
        raise UsageError("Name the ids of facts, or one --session.")
    with open_memory(project) as memory:
        plan = Forgetting.of_session(memory, session) if session else Forgetting.of_facts(memory, ids or [])
        if is_interactive() and not yes:
            for fact in plan.facts:
                say(f"  {fact.id}  {fact.text}")
            typer.confirm("Erase this for good?", abort=True)
        with progress("Erasing"):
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
        say(f"Memory is as it was at revision {result.restores}. {undo} undoes this.")
