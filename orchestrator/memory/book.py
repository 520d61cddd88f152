"""All the files of one memory, as pages that can be changed together."""

import re
from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

from orchestrator.memory.pages import Entry, Page, Section, parse
from orchestrator.store.facts import Fact, Kind
from orchestrator.store.revisions import Files
from orchestrator.text.plain import CITATION

HANDBOOK = "MEMORY.md"
SUMMARY = "memory_summary.md"
LEARNED = "learned.md"
_TITLES = {HANDBOOK: "Memory", LEARNED: "Learned"}
HEADINGS: dict[Kind, str] = {
    "preference": "Preferences",
    "habit": "Usually asked for (not permission)",
    "decision": "Decisions",
    "pitfall": "Pitfalls",
    "procedure": "Procedures",
    "reference": "Reference",
}


def is_topic(path: str) -> bool:
    return re.fullmatch(r"topics/[^/.()][^/()]*\.md", path) is not None


def is_page(path: str) -> bool:
    return path in (HANDBOOK, SUMMARY, LEARNED) or is_topic(path)


def skill_name(path: str) -> str | None:
    match = re.fullmatch(
        r"skills/([^/.][^/]*)/(?:SKILL\.md|(?:scripts|templates|examples)(?:/[^/.][^/]*)+)", path
    )
    return match[1] if match else None


class Placed(NamedTuple):
    path: str
    heading: str
    entry: Entry


class Book:
    def __init__(self, files: Files) -> None:
        self.pages = {
            path: parse(files[path], has_front_matter=is_topic(path))
            for path in sorted(files)
            if is_page(path)
        }
        self.skills = {path: text for path, text in files.items() if skill_name(path)}

    def page(self, path: str) -> Page:
        return self.pages.setdefault(path, Page([Section(_TITLES[path], 1)] if path in _TITLES else []))

    def placed(self, *, with_summary: bool = False) -> Iterator[Placed]:
        """The entries of the handbook and the topics. The summary and learned.md only repeat some of them."""
        for path, page in self.pages.items():
            if with_summary or path not in (SUMMARY, LEARNED):
                for section in page.sections:
                    yield from (
                        Placed(path, section.title, item) for item in section.items if isinstance(item, Entry)
                    )

    def filed_ids(self) -> set[str]:
        return {id_ for path in self.pages.keys() - {SUMMARY, LEARNED} for id_ in self.ids_in(path)}

    def ids_in(self, path: str) -> set[str]:
        return {id_ for entry in self.pages.get(path, Page()).entries() for id_ in entry.ids}

    def learned_ids(self) -> set[str]:
        return self.ids_in(LEARNED)

    def titles(self, *, only_empty: bool = False) -> set[str]:
        sections = (section for page in self.pages.values() for section in page.sections)
        return {section.title for section in sections if not (only_empty and section.items)}

    def rewrite(self, change: Callable[[str, Entry], Entry | None]) -> None:
        """Replace each entry by what `change` makes of its path and itself; None removes it."""
        for path, page in self.pages.items():
            for section in page.sections:
                changed = (change(path, item) if isinstance(item, Entry) else item for item in section.items)
                section.items = [item for item in changed if item is not None]

    def file(self, fact: Fact) -> None:
        """Put a fact, word for word, first under the heading of its kind."""
        titles = list(HEADINGS.values())
        later = titles[titles.index(HEADINGS[fact.kind]) + 1 :]
        self.page(HANDBOOK).section(HEADINGS[fact.kind], before=later).items.insert(
            0, Entry(fact.text, (fact.id,))
        )

    def remove_citations(self, ids: Container[str]) -> set[str]:
        """Remove these citations, and each entry or skill that has no other. Returns those that it found."""
        found: set[str] = set()

        def without(_: str, entry: Entry) -> Entry | None:
            gone = [id_ for id_ in entry.ids if id_ in ids]
            if not gone:
                return entry
            found.update(gone)
            return (
                entry.citing(id_ for id_ in entry.ids if id_ not in gone)
                if len(gone) < len(entry.ids)
                else None
            )

        self.rewrite(without)
        for path in [path for path in self.skills if path == f"skills/{skill_name(path)}/SKILL.md"]:
            gone = {id_ for id_ in CITATION.findall(self.skills[path]) if id_ in ids}
            found |= gone
            for id_ in gone:
                self.skills[path] = re.sub(rf" ?\[f:{id_}\]", "", self.skills[path])
            if gone and not CITATION.search(self.skills[path]):
                self.remove_skill(skill_name(path))
        return found

    def remove_skill(self, name: str | None) -> None:
        self.skills = {path: text for path, text in self.skills.items() if skill_name(path) != name}

    def files(self) -> Files:
        pages = {path: str(page) for path, page in self.pages.items()}
        return {path: text for path, text in pages.items() if text.strip()} | self.skills
