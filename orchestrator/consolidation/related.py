"""related.md: for each new fact, the closest live entries, wherever they stand."""

from collections.abc import Mapping

from orchestrator.memory.book import Book
from orchestrator.memory.pages import Entry
from orchestrator.memory.related import closest
from orchestrator.memory.root import ProjectMemory
from orchestrator.store.facts import Fact
from orchestrator.text.plain import size

MAX_BYTES = 24_000
_CANDIDATES = 25
_PLACES = 3  # For the user's facts, and as many for the rest, so that notes cannot crowd out a rule.
_CITATION_BYTES = 20


def find(memory: ProjectMemory, new: list[Fact]) -> dict[str, list[Fact]]:
    """The live facts to show beside each new one. The user's get room first, and the closest of each."""
    found: dict[str, list[Fact]] = {fact.id: [] for fact in new}
    shown: set[str] = set()
    room = MAX_BYTES
    for from_user in (True, False):
        ranked = {fact.id: _closest(memory, fact) for fact in new if fact.is_users == from_user}
        for rank in range(2 * _PLACES):
            for id_, close in ranked.items():
                for fact in close[rank : rank + 1]:
                    needed = 2 * _CITATION_BYTES + (0 if fact.id in shown else size(fact.text))
                    if needed <= room:
                        found[id_].append(fact)
                        shown.add(fact.id)
                        room -= needed
    return found


def _closest(memory: ProjectMemory, fact: Fact) -> list[Fact]:
    close = closest(memory, fact.text, _CANDIDATES if fact.is_users else _PLACES, only_live=True)
    users = [each for each in close if each.is_users]
    others = [each for each in close if not each.is_users]
    return users[:_PLACES] + others[:_PLACES]


def render(related: Mapping[str, list[Fact]], book: Book) -> str:
    """The text of related.md. An entry is written out once; after that its ids stand for it."""
    entries = {id_: placed.entry for placed in book.placed() for id_ in placed.entry.ids}
    written: set[Entry] = set()
    lines = []
    for id_, close in related.items():
        if close:
            lines.append(f"## Close to [f:{id_}]\n")
        for entry in dict.fromkeys(entries.get(fact.id) or Entry(fact.text, (fact.id,)) for fact in close):
            lines.append(f"{Entry('(above)', entry.ids) if entry in written else entry}\n")
            written.add(entry)
    return "".join(lines)
