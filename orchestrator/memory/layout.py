"""Keeping the handbook within its caps, and the files linked to each other."""

from collections.abc import Container, Mapping
from functools import lru_cache
from pathlib import PurePosixPath

from orchestrator.memory.book import HANDBOOK, Book, is_topic
from orchestrator.memory.pages import Comment, Entry, Link, Page, Section
from orchestrator.store.facts import Fact
from orchestrator.text.plain import size, slug

HANDBOOK_LINES = 200
HANDBOOK_BYTES = 25_000
HEADING_CHARACTERS = 40


def importance(entry: Entry, facts: Mapping[str, Fact]) -> tuple[int, float]:
    """The user's rules (2), their other facts (1) and the rest (0); among equals, the most recent."""
    cited = [facts[id_] for id_ in entry.ids if id_ in facts]
    standing = max((2 if fact.protected else int(fact.is_users) for fact in cited), default=0)
    return standing, max((fact.said_at for fact in cited), default=0)


def is_habit(entry: Entry, facts: Mapping[str, Fact]) -> bool:
    return any(id_ in facts and facts[id_].kind == "habit" for id_ in entry.ids)


@lru_cache  # Forgetting asks for the same one for many revisions.
def front_matter(path: str, description: str = "", kind: str = "project") -> str:
    import yaml  # Slow to import, and seldom needed.

    name = PurePosixPath(path).stem
    fields = {"name": name, "description": description or f"More on {name.replace('-', ' ')}", "type": kind}
    return yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=1000)


def tidy(book: Book, spared_titles: Container[str] = ()) -> None:
    """No empty section or topic, no link to nowhere, and no topic without a link."""
    for path, page in list(book.pages.items()):
        if path != HANDBOOK and not any(
            isinstance(item, Entry | Comment) for section in page.sections for item in section.items
        ):
            del book.pages[path]
        elif is_topic(path) and not page.front_matter:
            page.front_matter = front_matter(path)
    for page in book.pages.values():
        for section in page.sections:
            section.items = [
                item for item in section.items if not isinstance(item, Link) or item.path in book.pages
            ]
    topics = [path for path in book.pages if is_topic(path)]
    linked = {link.path for link in book.page(HANDBOOK).links()} if topics else set()
    for path in topics:
        if path not in linked:
            title = PurePosixPath(path).stem.replace("[", "").replace("]", "") or "topic"
            book.page(HANDBOOK).section("Topics").items.append(Link(title, path))
    for page in book.pages.values():
        _drop_empty_sections(page, spared_titles)


def _drop_empty_sections(page: Page, spared_titles: Container[str]) -> None:
    kept: list[Section] = []
    for section in reversed(page.sections):
        heads_others = bool(kept) and kept[-1].level > section.level
        is_spared = section.title in spared_titles or section.level == 1
        if section.items or (section.title and (heads_others or is_spared)):
            kept.append(section)
    page.sections = kept[::-1]


def _excess(page: Page) -> tuple[int, int]:
    text = str(page)
    return text.count("\n") - HANDBOOK_LINES, size(text) - HANDBOOK_BYTES


def move_overflow(book: Book, facts: Mapping[str, Fact]) -> list[Entry]:
    """Move the least important entries to a topic named after their heading, until the handbook fits."""
    moved: list[Entry] = []
    while HANDBOOK in book.pages and max(_excess(handbook := book.pages[HANDBOOK])) > 0:
        lines, excess_bytes = _excess(handbook)
        movable = [
            (section, item)
            for section in handbook.sections
            for item in section.items
            if isinstance(item, Entry)
        ]
        if not movable:
            _cut_off(handbook)
            break
        for section, entry in sorted(movable, key=lambda pair: importance(pair[1], facts)):
            if lines <= 0 and excess_bytes <= 0:
                break
            section.items.remove(entry)
            wanted = f"topics/{slug(section.title) or 'more'}.md"
            path = next((path for path in book.pages if path.casefold() == wanted), wanted)
            book.page(path).section(section.title).items.insert(0, entry)
            moved.append(entry)
            lines, excess_bytes = lines - 1, excess_bytes - size(str(entry)) - 1
        tidy(book)
    return moved


def _cut_off(handbook: Page) -> None:
    """Only links and headings are left. The topics themselves stay."""
    while max(_excess(handbook)) > 0:
        last = handbook.sections[-1]
        del last.items[-1:]
        if not last.items:
            handbook.sections.pop()
