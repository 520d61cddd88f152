"""Turning the user's changes to the files into changes of facts."""

import re
import time
from collections import defaultdict
from dataclasses import dataclass, field, replace

from orchestrator.memory import layout
from orchestrator.memory.book import LEARNED, SUMMARY, Book
from orchestrator.memory.pages import Entry, Link
from orchestrator.memory.paths import with_paths
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import claims, facts, projects, summary_lines
from orchestrator.store.facts import Claim, Fact, Retirement
from orchestrator.store.revisions import Files
from orchestrator.text.plain import fold
from orchestrator.text.redaction import redact

_NEGATION = re.compile(r"\b(?:never|no|not|don['’]?ts?|avoid|forbidden|banned|off.limits)\b", re.I)


@dataclass
class _Edit:
    memory: ProjectMemory
    before: Book
    written: dict[str, Fact] = field(default_factory=dict)
    successors: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._old_ids: dict[str, dict[str, None]] = defaultdict(dict)
        for placed in self.before.placed(with_summary=True):
            self._old_ids[placed.entry.text].update(dict.fromkeys(placed.entry.ids))

    def resolve(self, _: str, entry: Entry) -> Entry | None:
        """The entry with the citations that it should have."""
        if not fold(entry.text):
            return None
        if old_ids := self._old_ids.get(entry.text):
            return entry.citing([id_ for id_ in entry.ids if id_ in old_ids] or old_ids)
        cited = [
            fact for id_ in entry.ids if (fact := facts.get(self.memory.db, self.memory.project.id, id_))
        ]
        if any(fact.text == entry.text for fact in cited):  # Put back from an earlier version.
            return entry.citing(fact.id for fact in cited if fact.text == entry.text)
        text = redact(entry.text)
        kind = cited[0].kind if cited and not cited[0].is_request else "preference"
        is_private = any(old.private for old in cited)
        fact = Fact(facts.fact_id(text), kind, text, "user", time.time(), protected=True, private=is_private)
        self.written[fact.id] = fact
        self.successors |= {old.id: fact.id for old in cited if old.id != fact.id}
        return Entry(text, (fact.id,))


def record_edits(memory: ProjectMemory, head: Files, edited: Files) -> None:
    """Record what the user did as a revision, if it amounts to anything. Call it in a transaction."""
    db, project_id = memory.db, memory.project.id
    edit = _Edit(memory, Book(head))
    book = Book(edited)
    _keep_dangling_links(book, edit.before)
    _carry_headings_down(book, edit.before)
    book.rewrite(edit.resolve)
    before, is_global = edit.before, memory.project.is_global
    # Gone from one list, a fact goes from all. But the summary is only a selection, a line can be
    # moved between the files, and one that was copied and then changed leaves its original.
    gone = (before.filed_ids() - book.filed_ids()) - (book.learned_ids() - before.learned_ids())
    gone |= (before.learned_ids() - book.learned_ids()) - (book.filed_ids() - before.filed_ids())
    gone |= (before.ids_in(SUMMARY) - book.ids_in(SUMMARY)) & edit.successors.keys()
    retired = {
        id_: Retirement("superseded", edit.successors[id_])
        if id_ in edit.successors
        else Retirement("deleted")
        for id_ in gone
    }
    book.remove_citations(retired)
    unfiled = (
        (edit.written.keys() | before.filed_ids() | (book.learned_ids() - before.learned_ids()))
        - gone
        - book.filed_ids()
    )
    if not is_global:
        for id_ in sorted(unfiled):
            if fact := edit.written.get(id_) or facts.get(db, project_id, id_):
                book.file(fact)
    was_filed, is_filed = (each.learned_ids() if is_global else each.filed_ids() for each in (before, book))
    _follow_in_copies(book, edit, is_filed)
    layout.tidy(book, book.titles() - edit.before.titles() | edit.before.titles(only_empty=True))
    files = book.files()
    if files == head:
        return
    projects.register(db, memory.project)
    was_chosen, is_chosen = before.ids_in(SUMMARY), book.ids_in(SUMMARY)
    summary_lines.note_edit(db, project_id, added=is_chosen - was_chosen, removed=was_chosen - is_chosen)
    for fact in edit.written.values():
        claims.record(
            db,
            project_id,
            Claim(with_paths(fact, [] if is_global else [memory.project.root]), turn_key=time.time_ns()),
        )
        stored = facts.get(db, project_id, fact.id) or fact
        facts.save(db, project_id, replace(stored, text=fact.text))  # A change of case keeps the id.
    memory.commit(
        files, cause="edit", author="user", live=is_filed - was_filed, retired=retired, event="edited"
    )


def _carry_headings_down(book: Book, before: Book) -> None:
    """Put a negating heading into each new entry below it.

    Headings are not injected, and "Push to main" must not lose the "Never" above it.
    """
    old_texts = {placed.entry.text for placed in before.placed(with_summary=True)}
    for section in (section for page in book.pages.values() for section in page.sections):
        if not _NEGATION.search(section.title):
            continue
        for index, item in enumerate(section.items):
            if isinstance(item, Entry) and not item.ids and item.text not in old_texts:
                section.items[index] = Entry(f"{section.title.rstrip(':')}: {item.text}")


def _keep_dangling_links(book: Book, before: Book) -> None:
    """Make an entry of each new link to a topic without entries, which would be tidied away."""
    kept = {link for page in before.pages.values() for link in page.links()}
    filled = {placed.path for placed in book.placed()}
    for page in book.pages.values():
        for section in page.sections:
            for index, item in enumerate(section.items):
                if isinstance(item, Link) and item not in kept and item.path not in filled:
                    section.items[index] = Entry(str(item).removeprefix("- "))


def _follow_in_copies(book: Book, edit: _Edit, filed: set[str]) -> None:
    def follow(path: str, entry: Entry) -> Entry | None:
        if path not in (SUMMARY, LEARNED):
            return entry
        rewritten = next((edit.written[id_] for id_ in entry.ids if id_ in edit.written), None)
        if rewritten:
            return Entry(rewritten.text, (rewritten.id,))
        return entry if path == LEARNED or filed.issuperset(entry.ids) else None

    book.rewrite(follow)
