"""The `review` command, for scripts and for a terminal."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.cli.options import GlobalOption, JsonOption, ProjectOption, open_memory
from orchestrator.cli.output import is_interactive, say, say_json, warn
from orchestrator.cli.reading import explanation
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
    "untrusted": "This first came from a tool's output. Let it into memory?",
    "teammate": "This is a teammate's. Let it into memory?",
    "global": "Use this in every project?",
    "skill": "Offer this skill to sessions?",
}


@commands.command()
def review(
    action: Annotated[
        Action | None, typer.Argument(help="Without one, it asks about each item in a terminal.")
    ] = None,
    items: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ITEM]...", help="Ids, names of skills, or authors' emails."),
    ] = None,
    link: Annotated[
        bool, typer.Option("--link", help="Link an approved skill into each tool's skills folder.")
    ] = False,
    shared: GlobalOption = False,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Approve or reject untrusted facts, global facts, draft skills and teammates' facts."""
    from orchestrator.commands import review as reviewing

    with open_memory(project) as own:
        memory = own.shared if shared else own
        if action in (Action.TRUST, Action.DISTRUST) and items:
            approved = reviewing.trust(memory, items, trusted=action == Action.TRUST)
            if as_json:
                say_json(approved)
            else:
                say(f"Done. {count(len(approved), 'waiting fact')} approved.")
            return
        if action is None and is_interactive() and not as_json:
            _ask_about_each(memory)
            return
        if action in (None, Action.LIST):
            chosen = reviewing.choose(memory, None)
        elif items:
            chosen = reviewing.choose(memory, items)
        else:
            raise UsageError(f"Name what to {action}. `afterword review list` shows the ids.")
        if action in (Action.APPROVE, Action.REJECT):
            for item, _ in chosen:
                _decide(memory, item, approved=action == Action.APPROVE, link=link)
    reports = [report for _, report in chosen]
    if as_json:
        say_json(reports)
        return
    verb = {Action.APPROVE: "Approved ", Action.REJECT: "Rejected "}.get(action or Action.LIST, "")
    for each in reports:
        say(
            _whole(each)
            if action == Action.SHOW
            else f"{verb}{each['id']}  {each['type']:<9}  {each['text']}"
        )
    if not reports:
        say("Nothing waits for review.")


def _whole(item: "ItemReport") -> str:
    if item["type"] != "skill":
        return explanation(item)
    return "\n".join(f"--- {path}\n{text}" for path, text in item["files"].items())


def _decide(memory: "ProjectMemory", item: "Item", *, approved: bool, link: bool) -> None:
    from orchestrator.commands import review as reviewing

    for each in reviewing.decide(memory, item, approved=approved, link=link):
        warn(f"Linked {each}")


def _ask_about_each(memory: "ProjectMemory") -> None:
    from orchestrator.commands import review as reviewing

    answer = ""
    for item, report in reviewing.one_by_one(memory):
        say("\n" + _whole(report))
        answer = _ask(_QUESTIONS[item.type])
        if answer == "q":
            return
        if answer == "n":
            _decide(memory, item, approved=False, link=False)
        elif answer == "y":
            link = item.type == "skill" and typer.confirm("Link it into each tool's skills folder?")
            _decide(memory, item, approved=True, link=link)
            if report["type"] == "teammate" and typer.confirm(f"Trust {report['author']} from now on?"):
                reviewing.trust(memory, [str(report["author"])], trusted=True)
    say("That was all." if answer else "Nothing waits for review.")


def _ask(question: str) -> str:
    """The first letter of the answer: y, n, s or q."""
    answer = ""
    while answer not in ("y", "n", "s", "q"):
        answer = typer.prompt(f"{question} yes, no, skip, quit", default="s").lower()[:1]
    return answer
