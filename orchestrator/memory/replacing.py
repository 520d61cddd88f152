"""The user's word that one fact takes the place of others."""

from collections.abc import Collection, Iterable

from orchestrator.errors import UsageError
from orchestrator.memory import layout, lookup
from orchestrator.memory.book import LEARNED, Book
from orchestrator.memory.lookup import Hit
from orchestrator.memory.reconcile import changing
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import facts
from orchestrator.store.facts import Fact, Retirement
from orchestrator.store.revisions import Cause

Replaced = dict[ProjectMemory, list[Fact]]  # In the project, in global memory, or in both.

_CLOSE_ENTRIES = 3  # Of each memory.


def close_entries(memory: ProjectMemory, text: str) -> list[Hit]:
    """What a text might replace, in the project and in global memory."""
    from orchestrator.memory import related  # Its patterns are too slow to compile for `status`.

    found: dict[str, Hit] = {}
    for scope in dict.fromkeys([memory, memory.shared]):
        for fact in related.closest(scope, text, _CLOSE_ENTRIES):
            found[fact.id] = lookup.hit(fact, scope.project.id)
    return list(found.values())


def find(memory: ProjectMemory, references: Iterable[str], successor: str) -> Replaced:
    """The facts that the ids name, or an error if one of them cannot give way to the successor."""
    replaced: Replaced = {}
    for reference in references:
        found = lookup.by_id(memory, reference)
        named = found[0][1]
        if named.id == successor:
            raise UsageError(f"{named.id} cannot replace itself. Nothing was changed.")
        standing = [(scope, fact) for scope, fact in found if fact.trusted and fact.state != "retired"]
        if not standing:
            raise UsageError(
                f"{named.id} is not in memory: it is {lookup.standing(named)}. Nothing was changed."
            )
        for scope, fact in standing:
            if fact not in replaced.setdefault(scope, []):
                replaced[scope].append(fact)
    return replaced


def report(replaced: Replaced) -> list[Hit]:
    return [
        {**lookup.hit(fact, scope.project.id), "state": "superseded"}
        for scope, old in replaced.items()
        for fact in old
    ]


def supersede(memory: ProjectMemory, old: Iterable[Fact], successor: str, cause: Cause) -> None:
    """Retire facts for a successor, in a revision of its own."""
    with changing(memory):
        if retired := retirements(memory, old, successor):
            book = Book(memory.head_files())
            take_out(memory, book, retired.keys())
            details = {"retired": sorted(retired), "fact": successor}
            memory.commit(
                book.files(), cause=cause, author="user", retired=retired, event="replaced", details=details
            )


def retirements(memory: ProjectMemory, old: Iterable[Fact], successor: str) -> dict[str, Retirement]:
    """One for each of the facts that still stands."""
    current = (facts.get(memory.db, memory.project.id, fact.id) for fact in old)
    return {
        fact.id: Retirement("superseded", successor) for fact in current if fact and fact.state != "retired"
    }


def take_out(memory: ProjectMemory, book: Book, ids: Collection[str]) -> None:
    """Remove facts from the pages. An entry may blend one with others, which go back to their own words."""
    if not ids:
        return
    spared_titles = book.titles(only_empty=True)
    touched = [placed.entry for placed in book.placed() if any(id_ in ids for id_ in placed.entry.ids)]
    others = {id_ for entry in touched for id_ in entry.ids if id_ not in ids}
    book.rewrite(lambda path, entry: entry if path == LEARNED or others.isdisjoint(entry.ids) else None)
    book.remove_citations(ids)
    for id_ in sorted(others):
        if fact := facts.get(memory.db, memory.project.id, id_):
            book.file(fact)
    layout.tidy(book, spared_titles)
