"""Changing one fact by its id: its words, its traits, or whether it stays. Each is one revision."""

import time
from dataclasses import dataclass, field, replace

from orchestrator.errors import UsageError
from orchestrator.memory import layout, replacing
from orchestrator.memory.book import LEARNED, SUMMARY, Book
from orchestrator.memory.pages import Entry
from orchestrator.memory.paths import with_paths
from orchestrator.memory.reconcile import changing
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import claims, fact_edits, facts, jobs, receipts, summary_lines
from orchestrator.store.fact_edits import Traits
from orchestrator.store.facts import Claim, Fact, Retirement
from orchestrator.text.gist import gist


@dataclass(frozen=True)
class Amended:
    fact: Fact  # As it is now. After a rewording, the new one.
    revision: int | None = None  # None if it was so already.
    changed: Traits = field(default_factory=Traits)
    left: list[Fact] = field(default_factory=list)


def amend(memory: ProjectMemory, id_: str, traits: Traits, *, retire: bool) -> Amended:
    """Retire a fact, or give it traits. A `text` with other words makes a new fact that supersedes it."""
    db, project_id = memory.db, memory.project.id
    with changing(memory):
        fact, book = _current(memory, id_), Book(memory.head_files())
        if fact.state == "retired":
            raise UsageError(f"{id_} has left memory meanwhile. Nothing was changed.")
        if traits.get("pinned") and fact.is_request:
            traits = traits | Traits(kind="preference", protected=True)
        wanted = replace(fact, **traits)
        is_reworded = facts.fact_id(wanted.text) != facts.fact_id(fact.text)
        left = _wordings(memory, book, fact) if retire or is_reworded else []
        changed = fact_edits.differing(fact, traits)
        if is_reworded:
            del changed["text"]
            wanted, traits = _successor(memory, fact, wanted)
            _put_in_place(book, fact, wanted, is_global=memory.project.is_global)
        elif not changed and not retire:
            return Amended(fact)
        else:
            _follow_traits(book, wanted, changed)
        ending = Retirement("deleted") if retire else Retirement("superseded", wanted.id)
        replacing.take_out(memory, book, {each.id for each in left})
        is_placed = wanted.id in book.filed_ids() or fact.state == "live"
        number = memory.commit(
            book.files(),
            cause="edit",
            author="user",
            live=[wanted.id] if is_reworded and is_placed else [],
            retired={each.id: ending for each in left},
            traits={wanted.id: traits},
            event="edited",
            details={"fact": wanted.id, "retired": [each.id for each in left]},
        )
        now = _current(memory, wanted.id)
        if now.state == "pending" and (is_reworded or "kind" in changed) and not memory.project.is_global:
            jobs.mark_dirty(db, jobs.JobKey(project_id, "consolidate"))
    return Amended(now, number, changed, left)


def _current(memory: ProjectMemory, id_: str) -> Fact:
    fact = facts.get(memory.db, memory.project.id, id_)
    assert fact  # Even a forgotten one keeps its row.
    return fact


def _wordings(memory: ProjectMemory, book: Book, fact: Fact) -> list[Fact]:
    """The fact, and those in its entry that say the same. The entry would go on in one of them."""
    ids = [id_ for each in book.placed() if fact.id in each.entry.ids for id_ in each.entry.ids]
    others = (_current(memory, id_) for id_ in ids if id_ != fact.id)
    return [fact, *(other for other in others if gist(other.text) == gist(fact.text))]


def _successor(memory: ProjectMemory, old: Fact, wanted: Fact) -> tuple[Fact, Traits]:
    """Store the new words as the user's, with the old fact's evidence.

    Memory may know those words already, so the traits that they still have to get are returned too.
    """
    db, project_id, now = memory.db, memory.project.id, time.time()
    if wanted.kind == "ask":
        raise UsageError(
            f"{old.id} is only an ask, which no session is given. Add --pin to make it a rule. "
            "Nothing was changed."
        )
    said = Fact(
        *(facts.fact_id(wanted.text), wanted.kind, wanted.text, "user", now),
        protected=not wanted.is_request and (old.protected or wanted.kind == "preference"),
        symptom=old.symptom,
        scope=old.scope,
        applies_when=old.applies_when,
        private=old.private,
        pinned=old.pinned,
    )
    said = with_paths(said, [] if memory.project.is_global else [memory.project.root])
    claims.record(db, project_id, Claim(said, turn_key=time.time_ns()))
    receipts.copy(db, project_id, old.id, said.id)
    if old.id in summary_lines.added_by_user(db, project_id):
        summary_lines.note_edit(db, project_id, added={said.id}, removed=set())
    stored = _current(memory, said.id)
    traits = Traits(text=said.text, applies_when=wanted.applies_when)
    if stored.kind == "ask":
        traits["kind"] = said.kind
    if old.pinned or wanted.pinned:
        traits["pinned"] = wanted.pinned
    if old.private or wanted.private:
        traits["private"] = wanted.private
    return replace(stored, **traits), traits


def _put_in_place(book: Book, old: Fact, new: Fact, *, is_global: bool) -> None:
    """Put the new fact where the old stands. A rollback finds it only if it is in some file."""
    entry = Entry(new.text, (new.id,))
    may_stay = new.kind == old.kind and new.id not in book.filed_ids()
    lacks_it = {path: new.id not in book.ids_in(path) for path in (SUMMARY, LEARNED)}

    def replaced(path: str, each: Entry) -> Entry:
        is_its_place = each.ids == (old.id,) and lacks_it.get(path, may_stay)
        return entry if is_its_place or each.ids == (new.id,) else each

    book.rewrite(replaced)
    if new.id not in book.filed_ids() and (old.id in book.filed_ids() or new.is_request) and not is_global:
        book.file(new)
    if new.id not in book.filed_ids() | book.learned_ids():  # It awaits consolidation, as the old one did.
        book.page(LEARNED).sections[-1].items.insert(0, entry)


def _follow_traits(book: Book, fact: Fact, changed: Traits) -> None:
    """Respell a fact's entries, and move a habit that became a rule to the rules."""
    if "text" in changed:
        book.rewrite(lambda _, entry: Entry(fact.text, entry.ids) if entry.ids == (fact.id,) else entry)
    if "kind" in changed and fact.id in book.filed_ids():
        spared_titles = book.titles(only_empty=True)
        book.rewrite(lambda path, entry: None if path != LEARNED and entry.ids == (fact.id,) else entry)
        book.file(fact)
        layout.tidy(book, spared_titles)
