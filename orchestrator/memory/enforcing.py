"""Giving a rule a check, and taking it away. An agent can do both, so the next notice names each."""

from orchestrator.errors import UsageError
from orchestrator.hook.check_shape import Flags
from orchestrator.hook.json_files import key
from orchestrator.memory import lookup
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import checks, events, facts, notices, safeguards
from orchestrator.store.facts import Fact


def find_rule(memory: ProjectMemory, reference: str) -> tuple[ProjectMemory, Fact]:
    """The entry that an id names, and the memory in which it holds most widely."""
    found = lookup.by_id(memory, reference)
    standing = [(scope, fact) for scope, fact in found if fact.trusted and fact.state != "retired"]
    scope, fact = (standing or found)[-1]
    if fact.state == "retired":
        successor = f" Its successor is {fact.superseded_by}." if fact.superseded_by else ""
        raise UsageError(f"{fact.id} is not in memory: it is {lookup.standing(fact)}.{successor}")
    if not fact.trusted:
        raise UsageError(f"{fact.id} is untrusted. Decide on it first: `afterword review show {fact.id}`.")
    if fact.kind == "ask":
        raise UsageError(f"{fact.id} was only asked for once. Make it a rule with `afterword remember TEXT`.")
    return scope, fact


def current(memory: ProjectMemory, fact_id: str) -> Flags | None:
    """The check that is in force for a rule in this project."""
    own, shared = (checks.of_fact(memory.db, each.project.id, fact_id) for each in (memory, memory.shared))
    return own or shared


def give(memory: ProjectMemory, fact_id: str, flags: Flags) -> None:
    """The check takes the place of any that the rule has."""
    db = memory.db
    with db.transaction():
        scope, fact = find_rule(memory, fact_id)  # It may have left while the user was asked.
        if checks.of_fact(db, scope.project.id, fact.id) == flags == current(memory, fact.id):
            return
        take_away(memory, fact.id)
        checks.save(db, scope.project.id, fact.id, flags)
        notices.withdraw(db, memory.project.id, suggestion_subject(fact.id))
        _record(scope, fact, flags, "added")


def take_away(memory: ProjectMemory, fact_id: str) -> None:
    db = memory.db
    with db.transaction():
        for scope in dict.fromkeys([memory, memory.shared]):
            fact = facts.get(db, scope.project.id, fact_id)
            if fact and (flags := checks.of_fact(db, scope.project.id, fact_id)):
                checks.remove(db, scope.project.id, fact_id)
                _record(scope, fact, flags, "removed")


def suggestion_subject(fact_id: str) -> str:
    return f"check {fact_id} suggested"


def _record(scope: ProjectMemory, fact: Fact, flags: Flags, change: str) -> None:
    db, arguments = scope.db, checks.as_arguments(flags)
    undo = f"`afterword enforce {fact.id} {'--off' if change == 'added' else arguments}`"
    what = f" ({arguments})" if change == "added" else ""
    line = f"A check was {change} for {notices.named(fact)}{what}. {undo} undoes that."
    notices.add(db, scope.project.id, f"check {fact.id} {change} {key(arguments)}", line)
    events.add(db, scope.project.id, "enforced", {"fact": fact.id, "check": change})
    safeguards.save(db)
