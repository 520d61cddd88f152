"""The text that a session starts with."""

from collections.abc import Iterator
from dataclasses import dataclass

from orchestrator.installation import Installation
from orchestrator.memory import layout
from orchestrator.memory.book import SUMMARY, Book
from orchestrator.memory.pages import Entry
from orchestrator.memory.root import Memory
from orchestrator.prompts import render
from orchestrator.store import facts
from orchestrator.text import size


def _candidates(memory: Memory, book: Book) -> Iterator[Entry]:
    """In the order in which they get room."""
    for fact in reversed(facts.pending(memory.db, memory.project.id)):
        if fact.source == "user":
            yield Entry(fact.text, (fact.id,))
    yield from book.page(SUMMARY).entries()
    # A rule must not go unseen because an agent left it out of the summary.
    live = facts.live(memory.db, memory.project.id)
    rules = [placed.entry for placed in book.placed() if layout.importance(placed.entry, live)[0]]
    yield from sorted(rules, key=lambda entry: layout.importance(entry, live), reverse=True)


def select(memory: Memory, room: int) -> tuple[list[str], int]:
    """The entries that fit, each fact once, and how many of memory's entries are not among them."""
    book = Book(memory.head_files())
    texts: list[str] = []
    included: set[str] = set()
    candidates = list(_candidates(memory, book))
    for entry in candidates:
        if not included.issuperset(entry.ids) and (needed := size(entry.text) + 3) <= room:
            texts.append(entry.text)
            included.update(entry.ids)
            room -= needed
    everything = [*(placed.entry for placed in book.placed()), *candidates]
    return texts, len({entry.ids[0] for entry in everything if not included.issuperset(entry.ids)})


@dataclass(frozen=True)
class Context:
    text: str  # Empty if there is no memory.
    lines: list[str]
    update: str  # The frame for entries that come later, with a NUL where they go.


def build(memory: Memory, max_bytes: int) -> Context:
    command = Installation.load(memory.home).command

    def framed(entries: str, left_out: int, *, is_update: bool = False) -> str:
        return render(
            "context.md",
            root=memory.root,
            command=command,
            entries=entries,
            left_out=left_out,
            is_update=is_update,
        )

    entries, left_out = select(memory, max_bytes - size(framed("", 10**6)))
    # Or an entry could end the block, and what follows would pass for the user's own words.
    lines = [text.replace("</afterword-memory", "< afterword-memory") for text in entries]
    text = framed("".join(f"- {line}\n" for line in lines), left_out) if lines or left_out else ""
    return Context(text, lines, framed("\0", 0, is_update=True))
