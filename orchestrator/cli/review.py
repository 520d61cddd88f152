"""The `review` command, for scripts and for a terminal."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from orchestrator.cli.options import GlobalOption, JsonOption, ProjectOption, open_memory, settings_in_force
from orchestrator.cli.output import is_interactive, say, say_json, warn
from orchestrator.cli.reading import explanation
from orchestrator.errors import UsageError
from orchestrator.text.plain import count

if TYPE_CHECKING:
    from orchestrator.memory.review import Item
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
    from orchestrator.memory import review as reviewing

    with open_memory(project) as own:
        memory = own.shared if shared else own
        if action in (Action.TRUST, Action.DISTRUST) and items:
            approved = [
                item
                for author in items
                for item in reviewing.trust_author(memory, author, trusted=action == Action.TRUST)
            ]
            if as_json:
                say_json([reviewing.details(memory, item) for item in approved])
            else:
                say(f"Done. {count(len(approved), 'waiting fact')} approved.")
            return
        if action is None and is_interactive() and not as_json:
            _ask_about_each(memory)
            return
        if action in (None, Action.LIST):
            chosen = reviewing.queue(memory)
        elif not (chosen := reviewing.pick(memory, items or [])):
            raise UsageError(f"Name what to {action}. `afterword review list` shows the ids.")
        described = [reviewing.details(memory, item) for item in chosen]
        for item in chosen if action in (Action.APPROVE, Action.REJECT) else ():
            _decide(memory, item, approved=action == Action.APPROVE, link=link)
    if as_json:
        say_json(described)
        return
    verb = {Action.APPROVE: "Approved ", Action.REJECT: "Rejected "}.get(action or Action.LIST, "")
    for each in described:
        say(
            _whole(each)
            if action == Action.SHOW
            else f"{verb}{each['id']}  {each['type']:<9}  {each['text']}"
        )
    if not described:
        say("Nothing waits for review.")


def _whole(item: dict[str, Any]) -> str:
    if item["type"] != "skill":
        return explanation(item)
    return "\n".join(f"--- {path}\n{text}" for path, text in item["files"].items())


def _decide(memory: "ProjectMemory", item: "Item", *, approved: bool, link: bool) -> None:
    from orchestrator.commands import install
    from orchestrator.hosts.edits import entries
    from orchestrator.memory import review as reviewing
    from orchestrator.memory import skills

    reviewing.decide(memory, item, approved=approved)
    if approved and link and isinstance(item.subject, skills.Skill):
        settings = settings_in_force()[0].general
        folders = [
            entries.settings_file(settings.agents[tool]).with_name("skills")
            for tool in install.detect(settings)
        ]
        for each in skills.link(memory, item.subject, folders):
            warn(f"Linked {each}")


def _ask_about_each(memory: "ProjectMemory") -> None:
    from orchestrator.memory import review as reviewing

    asked: set[tuple[str, str]] = set()
    while item := next((each for each in reviewing.queue(memory) if (each.id, each.type) not in asked), None):
        asked.add((item.id, item.type))
        say("\n" + _whole(reviewing.details(memory, item)))
        answer = ""
        while answer not in ("y", "n", "s", "q"):
            answer = typer.prompt(f"{_QUESTIONS[item.type]} yes, no, skip, quit", default="s").lower()[:1]
        if answer == "q":
            return
        if answer != "s":
            link = (
                answer == "y"
                and item.type == "skill"
                and typer.confirm("Link it into each tool's skills folder?")
            )
            _decide(memory, item, approved=answer == "y", link=link)
        author = reviewing.details(memory, item).get("author")
        if answer == "y" and item.type == "teammate" and typer.confirm(f"Trust {author} from now on?"):
            reviewing.trust_author(memory, str(author), trusted=True)
    say("That was all." if asked else "Nothing waits for review.")
