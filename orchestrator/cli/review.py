"""The `review` command, for scripts and for a terminal."""

from enum import StrEnum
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
from orchestrator.cli.output import is_interactive, say, say_json, warn
from orchestrator.cli.reading import explanation, listing
from orchestrator.errors import UsageError
from orchestrator.text.plain import count

if TYPE_CHECKING:
    from orchestrator.memory.review import Item, ItemReport
    from orchestrator.memory.root import ProjectMemory

commands = typer.Typer()


class Action(StrEnum):
    LIST = "list"
    SHOW = "show"
    APPROVE = "approve"
    REJECT = "reject"
    TRUST = "trust"
    DISTRUST = "distrust"


_QUESTIONS = {
    "untrusted": "This is held back. Let it into memory?",
    "teammate": "This is a teammate's. Let it into memory?",
    "global": "Use this in every project?",
    "objection": "Later words speak against this. Take it out of memory?",
    "conflict": "These may conflict. Which do you keep?",
    "skill": "Offer this skill to sessions?",
}
_HOW_TO_DECIDE = "Decide with `afterword review approve ID` or `afterword review reject ID`."
_HOW_TO_SETTLE = "`afterword review approve CONFLICT` keeps both facts. With --replaces ID, that one leaves."
_HOW_TO_OBJECT = "`afterword review approve OBJECTION` takes that fact out of memory, and `reject` keeps it."
_HOW_TO_REPLACE = "If one of these no longer holds: `afterword edit ID --retire`."


@commands.command()
def review(
    action: Annotated[
        Action | None,
        typer.Argument(
            metavar="[ACTION]",
            help=f"{', '.join(Action)}. Without one, it asks about each item in a terminal.",
        ),
    ] = None,
    items: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ITEM]...", help="Ids, names of skills, or authors' emails."),
    ] = None,
    link: Annotated[
        bool, typer.Option("--link", help="Link an approved skill into each tool's skills folder.")
    ] = False,
    replaces: ReplacesOption = None,
    shared: GlobalOption = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Decide on the facts, conflicts and skills that wait for you.

    A fact waits if it is untrusted, a teammate's, meant for every project, or objected to.
    """
    from orchestrator.commands import review as reviewing

    if replaces and (action != Action.APPROVE or len(items or ()) != 1):
        raise UsageError("--replaces goes with `review approve` and one item. Nothing was changed.")
    with open_memory(project) as own:
        memory = own.shared if shared else own
        if action in (Action.TRUST, Action.DISTRUST) and items:
            approved = reviewing.trust(memory, items, trusted=action == Action.TRUST)
            if as_json:
                say_json(approved)
            else:
                say(_trust_outcome(memory, items, len(approved), trusted=action == Action.TRUST))
            return
        if action is None and is_interactive() and not as_json:
            _ask_about_each(memory)
            return
        if action in (None, Action.LIST):
            reports = reviewing.waiting(memory)
        elif not items:
            raise UsageError(f"Name what to {action}. `afterword review list` shows the ids.")
        elif action == Action.APPROVE:
            reports = [_approve(memory, item, replaces or [], link) for item in reviewing.pick(memory, items)]
        else:
            act = reviewing.show if action == Action.SHOW else reviewing.reject
            reports = [act(memory, item) for item in reviewing.pick(memory, items)]
    if as_json:
        say_json(reports)
    elif action in (Action.APPROVE, Action.REJECT):
        for each in reports:
            say(_outcome(each, "Approved" if action == Action.APPROVE else "Rejected"))
    elif reports:
        say("\n".join(map(_whole if action == Action.SHOW else _listed, reports)))
        if any(each["type"] not in ("conflict", "objection") for each in reports):
            say(in_scope(_HOW_TO_DECIDE))
        if any(each["type"] == "conflict" for each in reports):
            say(in_scope(_HOW_TO_SETTLE))
        if any(each["type"] == "objection" for each in reports):
            say(in_scope(_HOW_TO_OBJECT))
    else:
        say("Nothing waits for review.")


def _trust_outcome(memory: "ProjectMemory", authors: list[str], approved: int, *, trusted: bool) -> str:
    from orchestrator.commands import review as reviewing

    whose = f"New facts from {', '.join(authors)}"
    if trusted:
        lines = [f"{whose} skip review, unless they may conflict with yours."]
        lines += [f"Approved {count(approved, 'waiting fact')}."] if approved else []
    else:
        lines = [f"{whose} wait for review. Those that are in memory stay."]
    if unheard := reviewing.never_heard_from(memory, authors):
        lines.append(f"Nothing has come from {', '.join(unheard)} so far. Check the spelling.")
    return "\n".join(lines)


def _listed(item: "ItemReport") -> str:
    start = f"{item['id']}  {item['type']:<9}  "
    if item["type"] == "conflict":
        older, newer = item["older"], item["newer"]
        lines = [f"older [f:{older['id']}] {older['text']}", f"newer [f:{newer['id']}] {newer['text']}"]
    elif item["type"] == "objection":
        latest = item["objections"][-1]
        lines = [item["text"], f'later, {latest["speaker"]}: "{latest["quote"] or "[forgotten]"}"']
    elif item["type"] != "skill" and "doubt" in item:
        lines = [item["text"], item["doubt"]["message"]]
    else:
        author = [f"from {item['author']}"] if item["type"] == "teammate" else []
        lines = [item["text"], *author, *_remarks(item)]
    return start + f"\n{' ' * len(start)}".join(lines)


def _remarks(item: "ItemReport") -> list[str]:
    if item["type"] == "global" and "project" in item:
        return [f"said in {item['project']}"]
    yours = item["conflicts_with"] if item["type"] == "teammate" else []
    return [f"may conflict with your [f:{each['id']}] {each['text']}" for each in yours]


def _whole(item: "ItemReport") -> str:
    if item["type"] == "skill":
        return "\n".join(f"--- {path}\n{text}" for path, text in item["files"].items())
    if item["type"] == "conflict":
        return f"Older: {explanation(item['older'])}\nNewer: {explanation(item['newer'])}"
    lines = [explanation(item), *_remarks(item), listing("Close entries", item["close"])]
    return "\n".join(lines).rstrip()


def _outcome(item: "ItemReport", verb: str) -> str:
    if item["type"] == "conflict":
        left = listing("Retired", item["replaced"])
        return f"Settled {item['id']}. {left or 'Both stay.'}".rstrip()
    if item["type"] == "objection":
        return f"{'Retired' if verb == 'Approved' else 'Kept'} [f:{item['id']}] {item['text']}"
    text = f"{verb} {item['id']}  {item['type']:<9}  {item['text']}\n"
    if item["type"] != "skill":
        text += listing("It replaces", item["replaced"])
        if item["close"]:
            text += listing("Close entries", item["close"]) + in_scope(_HOW_TO_REPLACE)
    return text.rstrip()


def _approve(memory: "ProjectMemory", item: "Item", replaces: list[str], link: bool) -> "ItemReport":
    from orchestrator.commands import review as reviewing

    report = reviewing.approve(memory, item, replaces)
    if link:
        for each in reviewing.link_skill(memory, item):
            warn(f"Linked {each}")
    return report


def _ask_about_each(memory: "ProjectMemory") -> None:
    from orchestrator.commands import review as reviewing

    answer = ""
    for item in reviewing.one_by_one(memory):
        report = reviewing.show(memory, item)
        say("\n" + _whole(report))
        choices = ("older", "newer", "both") if item.type == "conflict" else ("yes", "no")
        answer = _ask(_QUESTIONS[item.type], (*choices, "skip", "quit"))
        if answer == "quit":
            return
        if answer == "no":
            reviewing.reject(memory, item)
        elif answer != "skip":
            link = item.type == "skill" and typer.confirm("Link it into each tool's skills folder?")
            approved = _approve(memory, item, _ask_what_leaves(report, answer), link)
            if approved["type"] != "skill":
                say(listing("Retired", approved["replaced"]), end="")
            if report["type"] == "teammate" and typer.confirm(f"Trust {report['author']} from now on?"):
                reviewing.trust(memory, [str(report["author"])], trusted=True)
    say("That was all." if answer else "Nothing waits for review.")


def _ask_what_leaves(item: "ItemReport", answer: str) -> list[str]:
    """The id of the fact that gives way to an item which the user accepts, if any does."""
    if item["type"] == "conflict":
        return {"older": [item["newer"]["id"]], "newer": [item["older"]["id"]], "both": []}[answer]
    if item["type"] == "skill" or not item["close"]:
        return []
    ids = [each["id"] for each in item["close"]]
    chosen = _ask("Which close entry does it replace?", (*ids, "none"), default="none")
    return [] if chosen == "none" else [chosen]


def _ask(question: str, choices: tuple[str, ...], default: str = "skip") -> str:
    """The choice whose start the user types."""
    while True:
        typed = typer.prompt(f"{question} {', '.join(choices)}", default=default).strip().lower()
        if typed == "n" and "newer" in choices:  # It may be a "no", as for the items before.
            continue
        if len(found := [choice for choice in choices if choice.startswith(typed)]) == 1:
            return found[0]
