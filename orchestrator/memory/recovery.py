"""Making facts of the files in a memory root that the database knows nothing about."""

import re
import time
from dataclasses import replace

from orchestrator.memory import layout, rollouts
from orchestrator.memory.book import HEADINGS, LEARNED, SUMMARY, Book, Placed, is_page
from orchestrator.memory.pages import Entry
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import events, facts, projects, revisions, safeguards
from orchestrator.store.facts import Fact
from orchestrator.text.personal import is_personal
from orchestrator.text.plain import CITATION
from orchestrator.text.redaction import redact

_RULES = re.compile("prefer|rule|convention", re.I)
_KINDS = {heading: kind for kind, heading in HEADINGS.items()}


def is_orphaned(memory: ProjectMemory) -> bool:
    """Whether the files cite facts although the database has no revision.

    Taken for the user's edits, such files would make a protected rule of every guess.
    """
    if revisions.head(memory.db, memory.project.id).number:
        return False
    return any(CITATION.search(text) for path, text in memory.read_disk().items() if is_page(path))


def _fact(placed: Placed) -> Fact:
    text = redact(placed.entry.text)
    id_, now = facts.fact_id(text), time.time()
    if placed.path == LEARNED or _RULES.search(placed.heading):
        return Fact(id_, "preference", text, "user", now, protected=True, state="live")
    return Fact(id_, _KINDS.get(placed.heading, "reference"), text, "imported", now, state="live")


def adopt(memory: ProjectMemory) -> int:
    """Store a fact for each entry on disk, and return their number. Call it in a transaction."""
    db, project_id, on_disk = memory.db, memory.project.id, memory.read_disk()
    book = Book(on_disk)
    found: dict[str, Fact] = {}
    new_ids: dict[str, str] = {}  # An id is a hash of the words, and an entry may have other words.
    # learned.md has the very words, and the summary only repeats.
    order = {LEARNED: 0, SUMMARY: 2}
    adopted: dict[Entry, Entry] = {}
    for placed in sorted(book.placed(with_summary=True), key=lambda placed: order.get(placed.path, 1)):
        entry, fact = placed.entry, _fact(placed)
        if entry.ids and all(id_ in new_ids for id_ in entry.ids):
            cited = dict.fromkeys(new_ids[id_] for id_ in entry.ids)
            adopted.setdefault(entry, Entry(fact.text, tuple(cited)))
            continue
        if fact.protected or fact.id not in found:
            found[fact.id] = fact
        new_ids |= {id_: fact.id for id_ in entry.ids if id_ not in new_ids}
        adopted[entry] = Entry(fact.text, (fact.id,))
    marked = safeguards.private_ids(db, project_id)
    private = {id_ for old, new in adopted.items() if not marked.isdisjoint(old.ids) for id_ in new.ids}
    book.rewrite(lambda _, entry: adopted[entry])
    for path, text in book.skills.items():
        book.skills[path] = CITATION.sub(lambda cited: f"[f:{new_ids.get(cited[1], cited[1])}]", text)
    for id_ in sorted(found.keys() - book.filed_ids() - book.learned_ids()):
        book.file(found[id_])
    layout.tidy(book, book.titles())
    rollouts.read_back(memory)
    if found:
        projects.register(db, memory.project)
        memory.commit(book.files(), cause="recovery", author="recovery")
        events.add(db, project_id, "recovered", {"facts": len(found)})
        memory.write_disk(book.files(), on_disk)
    for fact in found.values():
        facts.save(db, project_id, replace(fact, private=fact.id in private or is_personal(fact.text)))
    return len(found)
