"""The user's direct changes to memory: remembering, and going back."""

import time
from dataclasses import replace

from orchestrator.errors import UsageError
from orchestrator.memory import layout
from orchestrator.memory.book import LEARNED, Book
from orchestrator.memory.pages import Entry, without_citations
from orchestrator.memory.paths import with_paths
from orchestrator.memory.reconcile import changing
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import claims, facts, jobs, projects, revisions
from orchestrator.store.facts import Claim, Fact, Retirement
from orchestrator.store.revisions import Cause
from orchestrator.text.plain import one_line
from orchestrator.text.private import without_private
from orchestrator.text.redaction import redact

MAX_CHARACTERS = 2000


def entry_text(words: str) -> str:
    """The words as an entry holds them."""
    return without_citations(redact(one_line(without_private(words))))


def remember(memory: ProjectMemory, words: str, *, by_agent: bool = False) -> Fact:
    text = entry_text(words)
    if not any(character.isalnum() for character in text):
        raise UsageError("There is nothing to remember: the text has no words.")
    if len(text) > MAX_CHARACTERS:
        raise UsageError(
            f"The text has {len(text):,} characters; an entry holds {MAX_CHARACTERS:,}. Split it."
        )
    if by_agent and memory.project.is_global:
        raise UsageError(
            "An agent cannot add to global memory. Ask the user to run `afterword remember --global`."
        )
    if by_agent:
        fact = Fact(facts.fact_id(text), "reference", text, "assistant", time.time())
    else:
        fact = Fact(facts.fact_id(text), "preference", text, "user", time.time(), protected=True)
    return add_to_learned(
        memory, fact if memory.project.is_global else with_paths(fact, [memory.project.root])
    )


def add_to_learned(memory: ProjectMemory, said: Fact) -> Fact:
    db, project_id = memory.db, memory.project.id
    with changing(memory):
        known = facts.get(db, project_id, said.id)
        if known and not known.trusted and said.source != "user":
            raise UsageError("That text is held back until the user approves it in `afterword review`.")
        projects.register(db, memory.project)
        claims.record(db, project_id, Claim(replace(said, said_at=time.time()), turn_key=time.time_ns()))
        fact = facts.get(db, project_id, said.id) or said
        if fact.state == "retired":
            raise UsageError(
                f"That was taken out of memory ({fact.retired_as}). Only the user can bring it back."
            )
        head = memory.head_files()
        book = Book({LEARNED: head[LEARNED]} if LEARNED in head else {})
        if fact.id not in book.learned_ids():
            book.page(LEARNED).sections[-1].items.insert(0, Entry(fact.text, (fact.id,)))
            memory.commit(
                head | book.files(),
                cause="remember",
                author=said.source,
                live=[fact.id] if memory.project.is_global else [],
                event="remembered",
                details={"fact": fact.id, "source": said.source},
            )
        elif memory.project.is_global:
            facts.make_live(db, project_id, [fact.id])
        if fact.state == "pending" and not memory.project.is_global:
            jobs.mark_dirty(db, jobs.JobKey(project_id, "consolidate"))
    return fact


def apply_from_elsewhere(
    memory: ProjectMemory,
    arrived: list[Fact],
    retired: dict[str, Retirement],
    *,
    cause: Cause = "sync",
    author: str = "remote",
) -> None:
    """Follow in the files what a sync or a transcript brought.

    Call it inside `changing`.
    """
    db, project_id = memory.db, memory.project.id
    if retired or (arrived and memory.project.is_global):
        head = memory.head_files()
        book = Book(head)
        shared = {
            id_
            for placed in book.placed()
            if not retired.keys().isdisjoint(placed.entry.ids)
            for id_ in placed.entry.ids
        }
        book.remove_citations(shared | retired.keys())
        # An entry may blend a retired fact with others, so those go back to their own words.
        for fact in filter(None, (facts.get(db, project_id, id_) for id_ in sorted(shared - retired.keys()))):
            book.file(fact)
        added = [fact for fact in arrived if memory.project.is_global and fact.id not in book.learned_ids()]
        book.page(LEARNED).sections[-1].items[:0] = [Entry(fact.text, (fact.id,)) for fact in added]
        layout.tidy(book, book.titles(only_empty=True) & Book(head).titles(only_empty=True))
        files = book.files() if book.files() != head else None
        memory.commit(files, cause=cause, author=author, live=[fact.id for fact in added], retired=retired)
    if arrived and not memory.project.is_global:
        jobs.mark_dirty(db, jobs.JobKey(project_id, "consolidate"))


def rollback(memory: ProjectMemory, target: int | None) -> tuple[int, int]:
    """Restore a revision, or the one before. Returns its number, and that of the new one that holds it."""
    db, project_id = memory.db, memory.project.id
    with changing(memory):
        head = revisions.head(db, project_id)
        target = _previous(memory, head.number) if target is None else target
        if not 0 <= target <= head.number:
            raise UsageError(
                f"There is no revision {target}. `afterword history` lists them; 0 is the empty memory."
            )
        files = revisions.files(db, project_id, target)
        then, now = Book(files), Book(memory.head_files())
        live = then.filed_ids() | then.learned_ids()  # What was saved by then needs no new launch to stay.
        earlier = revisions.states_at(db, project_id, target)
        gone = (now.filed_ids() | now.learned_ids()) - live
        number = memory.commit(
            files,
            cause="rollback",
            author="user",
            live=live - facts.live(db, project_id).keys(),
            retired={id_: earlier.get(id_) or Retirement("rolled_back") for id_ in gone},
            restores=target,
            event="rolled_back",
            details={"restores": target, "retired": len(gone)},
        )
    return target, number


def _previous(memory: ProjectMemory, number: int) -> int:
    """The revision before this one.

    A rollback stands where the revision that it restored stood, so repeating it walks further back.
    """
    by_number = {revision.number: revision for revision in revisions.every(memory.db, memory.project.id)}
    while number and (restored := by_number[number].restores) is not None:
        number = restored
    if number == 0:
        raise UsageError("There is nothing to undo.")
    return number - 1
