"""Keeping habits under their own heading, since an agent that reads the files may take one for a rule."""

from collections.abc import Mapping

from orchestrator.memory.book import HANDBOOK, HEADINGS, SUMMARY, Book
from orchestrator.memory.layout import is_habit
from orchestrator.store.facts import Fact


def set_apart(book: Book, facts: Mapping[str, Fact]) -> None:
    """Move each habit there, and out of the summary, which has no headings."""
    heading = HEADINGS["habit"]
    astray = [
        placed.entry
        for placed in book.placed()
        if placed.heading != heading and is_habit(placed.entry, facts)
    ]
    book.rewrite(
        lambda path, entry: None if entry in astray or (path == SUMMARY and is_habit(entry, facts)) else entry
    )
    if astray:
        book.page(HANDBOOK).section(heading).items[:0] = astray
