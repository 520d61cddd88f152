"""memory_summary.md: a selection of the entries that stand in the handbook and the topics."""

from collections.abc import Iterable, Mapping, Set

from orchestrator.consolidation.mends import Mends
from orchestrator.memory.book import SUMMARY, Book
from orchestrator.memory.layout import importance, is_habit
from orchestrator.memory.pages import Comment, Entry, Page, Section
from orchestrator.store.facts import Fact
from orchestrator.text.plain import size

MAX_BYTES = 6_000


def select(book: Book, before: Book, added_by_user: Set[str], mends: Mends) -> None:
    """Replace each line by the entries that hold its facts, and put back the lines that the user added."""
    entries = {id_: placed.entry for placed in book.placed() for id_ in placed.entry.ids}
    chosen: set[Entry] = set()

    def entries_for(line: Entry) -> list[Entry]:
        found = list(dict.fromkeys(entries[id_] for id_ in line.ids))
        if line.text and [entry.text for entry in found] != [line.text]:
            mends.add("wording_restored", line.ids)
        found = [entry for entry in found if entry not in chosen]
        chosen.update(found)
        return found

    book.page(SUMMARY).replace_entries(entries_for)
    if not chosen:
        return  # `fit` builds one.
    for entry in _users_lines(book, before, added_by_user):
        if entry not in chosen:
            book.page(SUMMARY).section("").items.append(entry)
            mends.add("summary_line_put_back", entry.ids)


def build(book: Book, facts: Mapping[str, Fact], kept: Iterable[Entry] = ()) -> None:
    """Make a summary of the entries to be `kept`, then the user's facts, then the most recent."""
    entries = [placed.entry for placed in book.placed() if not is_habit(placed.entry, facts)]
    _fill(book, kept, sorted(entries, key=lambda entry: importance(entry, facts), reverse=True))


def fit(book: Book, before: Book, facts: Mapping[str, Fact], added_by_user: Set[str], mends: Mends) -> None:
    """Build the summary if there is none. Cut a long one from the end, the user's facts last."""
    page = book.page(SUMMARY)
    if facts and not any(page.entries()):
        build(book, facts, _users_lines(book, before, added_by_user))
        mends.add("summary_built", [SUMMARY])
    elif size(str(page)) > MAX_BYTES:
        rules_first = sorted(page.entries(), key=lambda entry: -importance(entry, facts)[0])
        _fill(book, _users_lines(book, before, added_by_user), rules_first)
        mends.add("summary_trimmed", [SUMMARY])


def _users_lines(book: Book, before: Book, added_by_user: Set[str]) -> list[Entry]:
    ids = before.ids_in(SUMMARY) & added_by_user
    return [placed.entry for placed in book.placed() if not ids.isdisjoint(placed.entry.ids)]


def _fill(book: Book, kept: Iterable[Entry], candidates: Iterable[Entry]) -> None:
    """What the user wrote stays even if it alone passes the cap."""
    comments = [item for item in book.page(SUMMARY).items() if isinstance(item, Comment)]
    items: list[Entry | Comment] = [*comments, *kept]
    room = MAX_BYTES - sum(size(str(item)) + 1 for item in items)
    for entry in candidates:
        if (needed := size(str(entry)) + 1) <= room and entry not in items:
            items.append(entry)
            room -= needed
    book.pages[SUMMARY] = Page([Section(items=[*items])])
