"""What brings a fact at a tool call, in the form that `hook.reminders` matches."""

import re
from collections.abc import Iterable

from orchestrator.hook import globs, shell
from orchestrator.hook.snapshot_shape import Triggers
from orchestrator.recall import symptoms
from orchestrator.store.facts import Fact
from orchestrator.text.triggers import parse

MAX_FACTS = 2000  # Each tool call reads them all.


def path_of(fact: Fact) -> str | None:
    trigger = parse(fact.applies_when)
    return (
        trigger.value if trigger and trigger.about == "path" and globs.is_selective(trigger.value) else None
    )


def command_of(fact: Fact) -> list[str]:
    trigger = parse(fact.applies_when)
    return shell.words(trigger.value) if trigger and trigger.about == "command" else []


def error_of(fact: Fact) -> list[str]:
    return symptoms.pieces(fact.symptom) if fact.symptom else []


def can_wait(fact: Fact) -> bool:
    """Whether a reminder comes in time. One for a command arrives only when that has run."""
    return bool(path_of(fact) or (error_of(fact) and not fact.protected))


def having_one(facts: Iterable[Fact]) -> list[Fact]:
    """The facts that a tool call can bring: the user's first, and then the latest."""
    found = [
        fact
        for fact in facts
        if (fact.applies_when or fact.symptom) and (path_of(fact) or command_of(fact) or error_of(fact))
    ]
    return sorted(found, key=lambda fact: (not fact.is_users, -fact.said_at))[:MAX_FACTS]


def index(facts: list[Fact]) -> Triggers:
    triggers = Triggers(paths=[], commands=[], errors=[])
    for place, fact in enumerate(facts):
        if glob := path_of(fact):
            # An agent may have written it relative to the folder that it was working in.
            anywhere = glob if glob.startswith("/") else f"**/{glob}"
            triggers["paths"].append((_spelled_out(glob), anywhere, place))
        if words := command_of(fact):
            triggers["commands"].append((words[0].rpartition("/")[2], words, place))
        if pieces := error_of(fact):
            triggers["errors"].append((max(pieces, key=len), pieces, place))
    return triggers


def _spelled_out(glob: str) -> str:
    """The longest text that every matching path holds."""
    parts = re.split(r"\{.*\}|[*?/]", glob)
    return max((part for part in parts if part != "."), key=len, default="")
