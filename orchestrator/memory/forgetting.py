"""`forget`: the one change that cannot be undone."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache, partial
from pathlib import Path

from orchestrator.files import remove, remove_drafts
from orchestrator.hook.data_dir import DAILY_LOGS, RECAPS, WORKSPACES
from orchestrator.memory import layout, rollouts
from orchestrator.memory.abridged_history import AbridgedHistory
from orchestrator.memory.book import HANDBOOK, HEADINGS, Book, is_topic, skill_name
from orchestrator.memory.pages import Comment, Entry, Link
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import (
    checks,
    erasure,
    events,
    facts,
    notices,
    packed_revisions,
    receipts,
    revisions,
    safeguards,
)
from orchestrator.store.facts import Fact
from orchestrator.store.receipts import Receipt
from orchestrator.store.revisions import Files
from orchestrator.text.plain import CITATION, digest, fold, size
from orchestrator.text.terms import asked, indexed, without_stopwords

ERASED = "[forgotten]"
_MIN_BYTES = 12  # A "yes" or a "test" is in too many other places to be looked for.


class _Words:
    """What has to go: the facts' texts and their quotes."""

    def __init__(self, to_erase: list[Fact], evidence: list[Receipt], *, by_words: bool) -> None:
        self.ids = {fact.id for fact in to_erase}
        to_erase = to_erase if by_words else []
        self.terms = {term for fact in to_erase for term in without_stopwords(asked(fact.text))}
        quotes = [
            *(quote.text for each in evidence for quote in each.quotes),
            *(fact.symptom or "" for fact in to_erase),
        ]
        self._all = self._needles([*(fact.text for fact in to_erase), *quotes])
        self.are_in = cache(self._are_in)  # Revisions repeat each other.

    @staticmethod
    def _needles(texts: list[str]) -> set[str]:
        return {needle for text in texts if size(needle := fold(text).rstrip(".")) >= _MIN_BYTES}

    def _are_in(self, text: str) -> bool:
        folded = fold(text)
        return any(
            words in folded and re.search(rf"(?<![a-z]){re.escape(words)}(?![a-z])", folded)
            for words in self._all
        )

    def touch(self, text: str) -> bool:
        """Whether a text holds the words, or cites one of the facts."""
        return any(id_ in text for id_ in self.ids) or self.are_in(text)


def facts_only_from(memory: ProjectMemory, thread_id: str) -> list[Fact]:
    """What was also said elsewhere stays, on that other evidence."""
    everything = receipts.of_project(memory.db, memory.project.id)
    here = {each.fact_id for each in everything if each.thread_id == thread_id}
    here -= {each.fact_id for each in everything if each.thread_id != thread_id}
    return [fact for id_ in sorted(here) if (fact := facts.get(memory.db, memory.project.id, id_))]


def with_earlier_wordings(memory: ProjectMemory, fact: Fact) -> list[Fact]:
    """A corrected typo leaves a superseded fact with all the same words."""
    found = {fact.id: fact}
    for later in (waiting := [fact]):
        for old in facts.superseded_by(memory.db, memory.project.id, later.id):
            if old.id not in found and SequenceMatcher(None, fold(old.text), fold(later.text)).ratio() > 0.8:
                found[old.id] = old
                waiting.append(old)
    return list(found.values())


def erase(
    memory: ProjectMemory,
    ids: Iterable[str],
    *,
    thread_id: str | None = None,
    turn_keys: Iterable[int] = (),
    by_words: bool = True,
) -> list[Fact]:
    """Erase facts and their words everywhere in a project. Returns the other facts that hold the words.

    Call it inside `changing`, and `erasure.scrub` after that.
    """
    db, project_id = memory.db, memory.project.id
    with db.transaction():
        to_erase = [fact for id_ in ids if (fact := facts.get(db, project_id, id_))]
        evidence = [each for fact in to_erase for each in receipts.of_fact(db, project_id, fact.id)]
        words = _Words(to_erase, evidence, by_words=by_words)
        checked = words.ids & checks.of_project(db, project_id).keys()
        for fact in to_erase:
            erasure.blank_fact(db, project_id, fact.id)
        quoted = [quote.turn_key for each in evidence for quote in each.quotes]
        erasure.hide_turns(db, project_id, [*quoted, *turn_keys])
        if thread_id:
            erasure.delete_session(db, project_id, thread_id)
        _erase_from_the_rest(memory, words, evidence)
        for id_ in sorted(checked):
            notices.add(db, project_id, f"check {id_} erased", f"A check was forgotten with its rule, {id_}.")
        head = memory.head_files()
        rewritten = _erase_from_the_revisions(memory, words)
        details = {"facts": sorted(words.ids), "thread_id": thread_id, "revisions": rewritten}
        events.add(db, project_id, "forgotten", details)
        _erase_from_the_files(memory, words, head)
        safeguards.save(db)
    return [
        fact
        for fact in facts.every(db, project_id)
        if words.are_in(fact.text) or fact.superseded_by in words.ids
    ]


def _erase_from_the_rest(memory: ProjectMemory, words: _Words, evidence: list[Receipt]) -> None:
    db, project_id = memory.db, memory.project.id

    def is_affected(thread_id: str, start: float, end: float, text: str) -> bool:
        covers = any(
            each.thread_id == thread_id and (start <= each.said_at <= end or each.source == "imported")
            for each in evidence
        )
        return covers or words.are_in(text)

    erasure.delete_summaries(db, project_id, is_affected)
    erasure.blank_remarks(db, project_id, words.are_in)
    notices.erase(db, words.touch)
    erasure.blank_mends(
        db, project_id, lambda names: words.are_in(names) or not words.terms.isdisjoint(asked(names))
    )
    for receipt in receipts.of_project(db, project_id):
        quotes = [
            replace(quote, text=ERASED) if words.are_in(quote.text) else quote for quote in receipt.quotes
        ]
        if tuple(quotes) != receipt.quotes:
            erasure.replace_quotes(db, project_id, receipt, quotes)


def _erase_from_the_revisions(memory: ProjectMemory, words: _Words) -> int:
    """Erase the words from every revision. Returns how many held them."""
    db, project_id = memory.db, memory.project.id
    without = partial(_without, memory, words)
    packed_revisions.pack(db, project_id)
    packed = packed_revisions.PackedRevisions(db, project_id)
    count = AbridgedHistory(packed, words.touch, words.terms).rewrite(without)
    for number in revisions.stored_whole(db, project_id):
        if (files := without(revisions.files(db, project_id, number))) is not None:
            revisions.replace_files(db, project_id, number, files)
            count += 1
    return count


def _erase_from_the_files(memory: ProjectMemory, words: _Words, head: Files) -> None:
    """`head` is the latest revision as it was, with the words."""
    on_disk = memory.read_disk()
    if memory.head_files() != head:
        # Inside the transaction: later, the old file would pass for an edit and bring the words back.
        memory.commit(memory.head_files(), cause="forget", author="user")
        memory.write_disk(memory.head_files(), on_disk)
    for name in ("raw_memories.md", WORKSPACES, RECAPS, rollouts.FOLDER, DAILY_LOGS):
        remove(memory.root / name)
    remove(memory.data_dir.views)
    remove_drafts(*memory.root.glob("**/"), memory.data_dir.recalls, memory.data_dir.tool_recalls)
    for file in memory.data_dir.submitted.glob("*.jsonl"):
        _blank_lines(file, words)


def _blank_lines(file: Path, words: _Words) -> None:
    """Blank the lines in place, since the file's program may be appending to it."""
    with suppress(FileNotFoundError), file.open("r+b") as stream:
        while line := stream.readline():
            with suppress(ValueError):
                if words.are_in(json.loads(line).get("text", "")):
                    os.pwrite(stream.fileno(), b" " * (len(line) - 1), stream.tell() - len(line))


def _without(
    memory: ProjectMemory, words: _Words, files: Files, hidden_terms: frozenset[str] = frozenset()
) -> Files | None:
    """The files without the words, or None if they have none. `hidden_terms` are in entries left out."""
    if not any(map(words.touch, files.values())):
        return None
    book = Book(files)
    for path, text in list(book.skills.items()):
        if not words.ids.isdisjoint(CITATION.findall(text)) or words.are_in(text):
            book.remove_skill(skill_name(path))
    touched = {
        placed.path for placed in book.placed(with_summary=True) if not words.ids.isdisjoint(placed.entry.ids)
    }
    for section in (section for page in book.pages.values() for section in page.sections):
        section.items = [kept for item in section.items for kept in _remains(memory, item, words)]
    # Headings, descriptions and file names are an agent's own words, so single terms count there.
    texts = [placed.entry.text for placed in book.placed()]
    is_in_an_entry = cache(lambda term: any(term in indexed(text).split() for text in texts))

    def gives_away(label: str) -> bool:
        return not all(map(is_in_an_entry, words.terms.intersection(asked(label)) - hidden_terms))

    for path in sorted(touched):
        page = book.pages[path]
        for section in page.sections:
            if section.title not in HEADINGS.values() and section.level > 1 and gives_away(section.title):
                section.title = "Notes"
        if is_topic(path):
            page.front_matter = ""
            for section in book.page(HANDBOOK).sections:
                section.items = [
                    item for item in section.items if not (isinstance(item, Link) and item.path == path)
                ]
            if gives_away(path.removeprefix("topics/").removesuffix(".md")):
                book.pages[f"topics/notes-{digest(path) % 10**6}.md"] = book.pages.pop(path)
    layout.tidy(book)
    return book.files()


def _remains(
    memory: ProjectMemory, item: Entry | Link | Comment, words: _Words
) -> list[Entry | Link | Comment]:
    """An entry may blend a forgotten fact with others, so those go back to their own words."""
    if not isinstance(item, Entry):
        return [] if words.are_in(str(item)) else [item]
    if words.ids.isdisjoint(item.ids) and not words.are_in(item.text):
        return [item]
    others = (facts.get(memory.db, memory.project.id, id_) for id_ in item.ids)
    return [Entry(fact.text, (fact.id,)) for fact in others if fact and fact.text]
