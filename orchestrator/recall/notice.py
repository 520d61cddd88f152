"""What the next session tells the user about changes to memory that they did not make themselves."""

import json
from pathlib import Path

from orchestrator.files import write_if_changed
from orchestrator.hook import json_files
from orchestrator.hook.notices import last_told_revision, shown_from_queue
from orchestrator.hook.snapshot_shape import Changed
from orchestrator.memory import review
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import GLOBAL
from orchestrator.store import facts, notices, revisions
from orchestrator.store.database import Database
from orchestrator.store.facts import Fact
from orchestrator.store.revisions import Cause
from orchestrator.text.plain import count

_UNASKED: tuple[Cause, ...] = ("consolidate", "sync", "rewind", "correction")
_PROPOSED = "proposed "
_IN_REVIEW = "in review "
_QUOTED_RULES = 20  # Any more are named by their ids.


def hand_over_queue(memory: ProjectMemory) -> None:
    """Write the lines that wait in `store.notices`, for every project, to where hooks find them."""
    db, data_dir = memory.db, memory.data_dir
    if _news_of_proposals(db):
        with db.transaction():
            for subject, line in _news_of_proposals(db).items():
                notices.add(db, GLOBAL.id, subject, line)
    lines, shown = notices.next_lines(db), shown_from_queue(data_dir)
    handed_over = json_files.read(data_dir.queued).get("lines", [])
    if lines == handed_over and not any(each["at"] in shown for each in lines):
        return
    with db.transaction():  # Or a slow writer could put back words that were forgotten.
        notices.close(db, shown)
        write_if_changed(Path(data_dir.queued), json.dumps({"lines": notices.next_lines(db)}))


def _news_of_proposals(db: Database) -> dict[str, str]:
    """By subject: a line for each rule newly said for all projects, and a blank if one no longer waits."""
    known = notices.subjects(db, GLOBAL.id, _PROPOSED)
    proposed = {_PROPOSED + fact.id: fact for _, fact in facts.said_for_all_projects(db)}
    return {subject: "" for subject, waits in known.items() if waits and subject not in proposed} | {
        subject: f"You said that this holds in all your projects: {notices.named(fact)}. "
        f"It stays in its own project until you run `afterword review approve {fact.id}`."
        for subject, fact in proposed.items()
        if subject not in known
    }


def queue_review_count(memory: ProjectMemory) -> None:
    """Say how much waits in review, once for each state of the queue."""
    db, project = memory.db, memory.project
    # A rule for all projects has a line of its own.
    waiting = sorted(f"{item.type} {item.id}" for item in review.queue(memory) if item.type != "global")
    subject = _IN_REVIEW + json_files.key(" ".join(waiting))
    for earlier, waits in notices.subjects(db, project.id, _IN_REVIEW).items():
        if waits and earlier != subject:
            notices.withdraw(db, project.id, earlier)
    if waiting:
        command = "afterword review" + " --global" * project.is_global
        line = f"`{command}` has {count(len(waiting), 'item')} for you to decide on."
        notices.add(db, project.id, subject, line, once=True)


def untold(memory: ProjectMemory) -> Changed | None:
    """All that has changed since a session last showed a notice."""
    if memory.project.is_global:
        return None
    told = last_told_revision(memory.data_dir, memory.project.root)
    was_recovered = told > revisions.head(memory.db, memory.project.id).number  # It then counts anew.
    return since(memory, 0 if was_recovered else told)


def since(memory: ProjectMemory, number: int) -> Changed | None:
    """The facts that came and went after a revision, naming each of the user's that is still gone."""
    db, project_id = memory.db, memory.project.id
    added, retired, numbers = 0, [], set()
    for change in revisions.last_changes(db, project_id, number):
        if change.cause not in _UNASKED:
            continue
        if (change.was, change.now) == ("pending", "live"):
            added += 1
            numbers.add(change.number)
        elif change.now == "retired" and (fact := facts.get(db, project_id, change.fact_id)):
            retired.append(fact)
            numbers.add(change.number)
    if not numbers:
        return None
    history = f"history {max(numbers)}" if len(numbers) == 1 else "history"
    summary = f"Memory was updated: {count(added, 'fact')} added, {len(retired)} retired."
    lines = [f"{summary} See `afterword {history}`.", *_rules_that_left(memory, retired)]
    return {"revision": max(numbers), "line": "\n".join(lines)}


def _rules_that_left(memory: ProjectMemory, retired: list[Fact]) -> list[str]:
    rules = [fact for fact in retired if fact.is_guarded]
    if not rules:
        return []
    lines = ["These words of yours no longer hold. Say one again to bring it back."]
    for place, rule in enumerate(rules):
        successor = facts.get(memory.db, memory.project.id, rule.superseded_by or "")
        fate = f"gave way to {_named(successor, place)}" if successor else f"was {rule.retired_as}"
        lines.append(f"- {_named(rule, place)} {fate}")
    return lines


def _named(fact: Fact, place: int) -> str:
    return notices.named(fact) if place < _QUOTED_RULES else f"[f:{fact.id}]"
