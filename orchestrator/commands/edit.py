"""`edit`: changing one fact, in the project, in global memory, or in both."""

from typing import TypedDict

from orchestrator.errors import UsageError
from orchestrator.memory import amending, control, lookup, traits
from orchestrator.memory.amending import Amended
from orchestrator.memory.lookup import Hit
from orchestrator.memory.reconcile import reconcile
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import checks, notices
from orchestrator.store.fact_edits import Traits
from orchestrator.store.facts import Fact


class _Outcome(TypedDict):
    when: str | None
    pinned: bool
    private: bool
    revision: int | None  # None if there was nothing to change.
    changes: list[str]
    retired: list[Hit]
    has_ended_check: bool  # Whether `enforce` can pass the old words' check on to the new.


class Edited(Hit, _Outcome):
    """A fact after the change, as `edit --json` prints it."""


def edit(
    memory: ProjectMemory, reference: str, wanted: Traits, *, retire: bool, is_attended: bool
) -> list[Edited]:
    """Change the fact in each memory that has it. An agent can run this too, so `is_attended` matters."""
    if retire == bool(wanted):
        raise UsageError(
            "Give --retire alone, or any of --text, --when, --no-when, --pin, --no-pin, --private and "
            "--no-private. Nothing was changed."
        )
    if "text" in wanted:
        wanted = wanted | Traits(text=control.checked_text(wanted["text"]))
    found = _editable(memory, reference, retire=retire)
    for scope, _ in found:  # So that a page which cannot be read stops this before it begins.
        reconcile(scope)
    reports = []
    for scope, fact in found:
        amended = amending.amend(scope, fact.id, wanted, retire=retire)
        if amended.revision and not is_attended:
            subject = f"edited {fact.id} {amended.revision}"
            notices.add(scope.db, scope.project.id, subject, _notice(scope, fact, amended))
        reports.append(_report(scope, fact, amended))
    return reports


def _editable(memory: ProjectMemory, reference: str, *, retire: bool) -> list[tuple[ProjectMemory, Fact]]:
    found = lookup.by_id(memory, reference)
    standing = [(scope, fact) for scope, fact in found if fact.state != "retired"]
    editable = [(scope, fact) for scope, fact in standing if fact.trusted or retire]
    named = found[0][1]
    if standing and not editable:
        raise UsageError(
            f"{named.id} is held back. Nothing was changed. `afterword review` decides on it first."
        )
    if not standing:
        successor = f" by {named.superseded_by}" if named.superseded_by else ""
        raise UsageError(
            f"{named.id} is not in memory: it is {lookup.standing(named)}{successor}. Nothing was changed."
        )
    return editable


def _changes(old: Fact, amended: Amended) -> list[str]:
    fate = [] if not amended.left else ["retired"] if amended.fact.id == old.id else ["reworded"]
    return fate + [traits.in_words(name, value) for name, value in amended.changed.items()]


def _notice(scope: ProjectMemory, old: Fact, amended: Amended) -> str:
    now = f" It now reads {notices.named(amended.fact)}." if amended.fact.id != old.id else ""
    undo = f"rollback {(amended.revision or 0) - 1}{' --global' if scope.project.is_global else ''}"
    return (
        f"`afterword edit` was run outside a terminal on {notices.named(old)}: "
        f"{', '.join(_changes(old, amended))}.{now} `afterword {undo}` goes back to before that."
    )


def _report(scope: ProjectMemory, old: Fact, amended: Amended) -> Edited:
    fact, project_id = amended.fact, scope.project.id
    return {
        **lookup.hit(fact, project_id),
        "when": fact.applies_when,
        "pinned": bool(fact.pinned),
        "private": bool(fact.private),
        "has_ended_check": fact.id != old.id and bool(checks.ended_before(scope.db, project_id, fact.id)),
        "revision": amended.revision,
        "changes": _changes(old, amended),
        "retired": [
            {**lookup.hit(each, project_id), "state": "deleted" if fact.id == old.id else "superseded"}
            for each in amended.left
        ],
    }
