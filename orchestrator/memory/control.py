"""The user's direct changes to memory: remembering, and following what they did elsewhere."""

import time
from collections.abc import Iterable
from dataclasses import replace

from orchestrator.errors import UsageError
from orchestrator.memory import layout, replacing
from orchestrator.memory.book import LEARNED, Book
from orchestrator.memory.pages import Entry, without_citations
from orchestrator.memory.paths import with_paths
from orchestrator.memory.reconcile import changing
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import claims, fact_edits, facts, jobs, projects
from orchestrator.store.fact_edits import Traits
from orchestrator.store.facts import Claim, Fact, Retirement
from orchestrator.store.revisions import Cause
from orchestrator.text.plain import one_line
from orchestrator.text.private import without_private
from orchestrator.text.redaction import redact

MAX_CHARACTERS = 2000


def entry_text(words: str) -> str:
    """The words as an entry holds them."""
    return without_citations(redact(one_line(without_private(words))))


def checked_text(words: str) -> str:
    """The words as an entry holds them, or an error if it cannot."""
    text = entry_text(words)
    if not any(character.isalnum() for character in text):
        raise UsageError("There is nothing to remember: the text has no words.")
    if len(text) > MAX_CHARACTERS:
        raise UsageError(
            f"The text has {len(text):,} characters; an entry holds {MAX_CHARACTERS:,}. Split it."
        )
    return text


def remember(
    memory: ProjectMemory,
    words: str,
    *,
    by_agent: bool = False,
    replaces: Iterable[Fact] = (),
    traits: Traits | None = None,
) -> Fact:
    text = checked_text(words)
    if by_agent and traits and traits.get("pinned"):
        raise UsageError("An agent cannot pin. Nothing was changed.")
    if by_agent and memory.project.is_global:
        raise UsageError(
            "An agent cannot add to global memory. Ask the user to run `afterword remember --global`."
        )
    if by_agent:
        fact = Fact(facts.fact_id(text), "reference", text, "assistant", time.time())
    else:
        fact = Fact(facts.fact_id(text), "preference", text, "user", time.time(), protected=True)
    if not memory.project.is_global:
        fact = with_paths(fact, [memory.project.root])
    return add_to_learned(memory, fact, replaces, traits)


def add_to_learned(
    memory: ProjectMemory, said: Fact, replaces: Iterable[Fact] = (), traits: Traits | None = None
) -> Fact:
    db, project_id = memory.db, memory.project.id
    with changing(memory):
        known = facts.get(db, project_id, said.id)
        if known and not known.trusted and said.source != "user":
            raise UsageError("That text is held back until the user approves it in `afterword review`.")
        if known and known.is_guarded and not said.is_users and fact_edits.differing(known, traits or {}):
            raise UsageError("An agent cannot change what the user said or pinned. Nothing was changed.")
        projects.register(db, memory.project)
        claims.record(db, project_id, Claim(replace(said, said_at=time.time()), turn_key=time.time_ns()))
        fact = facts.get(db, project_id, said.id) or said
        if fact.state == "retired":
            raise UsageError(
                f"That was taken out of memory ({fact.retired_as}). Only the user can bring it back."
            )
        head, retired = memory.head_files(), replacing.retirements(memory, replaces, fact.id)
        book = Book(head if retired else {path: head[path] for path in head.keys() & {LEARNED}})
        replacing.take_out(memory, book, retired.keys())
        is_new = fact.id not in book.learned_ids()
        if is_new:
            book.page(LEARNED).sections[-1].items.insert(0, Entry(fact.text, (fact.id,)))
        if is_new or retired or fact_edits.differing(fact, traits or {}):
            memory.commit(
                book.files() if retired else head | book.files(),
                cause="remember",
                author=said.source,
                live=[fact.id] if memory.project.is_global else [],
                retired=retired,
                traits={fact.id: traits or {}},
                event="remembered",
                details={"fact": fact.id, "source": said.source, "retired": sorted(retired)},
            )
        elif memory.project.is_global:
            memory.commit(None, cause="remember", author=said.source, live=[fact.id])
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
        replacing.take_out(memory, book, retired.keys())
        added = [fact for fact in arrived if memory.project.is_global and fact.id not in book.learned_ids()]
        book.page(LEARNED).sections[-1].items[:0] = [Entry(fact.text, (fact.id,)) for fact in added]
        layout.tidy(book, book.titles(only_empty=True) & Book(head).titles(only_empty=True))
        files = book.files() if book.files() != head else None
        memory.commit(files, cause=cause, author=author, live=[fact.id for fact in added], retired=retired)
    if arrived and not memory.project.is_global:
        jobs.mark_dirty(db, jobs.JobKey(project_id, "consolidate"))
