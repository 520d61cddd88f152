"""The form of MEMORY.md, the summary and the topics: headings over entries that cite facts.

Parsing takes Markdown as people and models write it; rendering gives the one canonical form.
"""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from orchestrator.text.markdown import split_front_matter
from orchestrator.text.plain import CITATION, clean

_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t]|$)(.*)")
_BULLET = re.compile(r"\s*(?:[-*+•–]|\d{1,3}[.)])(?:\s+|$)")
_RULE = re.compile(r"\s*(?:-{3,}|={3,}|\*{3,}|_{3,})\s*")
_FENCE = re.compile(r"\s*(?:```|~~~)[\w-]*\s*")
_COMMENT = re.compile(r"(?ms)(?:^[ \t]*(?:[-*+] +)?)?<!--((?>(?!-->|<!--).)*+)-->[ \t]*$")
_PLAIN_ENTRY = re.compile(r"- (\w[^\s\[]*+(?> [^\s\[]++)*+) \[f:([0-9a-f]{12})\]")  # Nearly every line.
_LINK = re.compile(r"\[([^\[\]]+)\]\((?:\./)?(topics/[^()]+\.md)\)(.*)")
_CITATION_LIST = re.compile(
    r"\[(?!(?-i:f:[0-9a-f]+\]))(f:[0-9a-f]{8,}(?:[,; ]+(?:f:)?[0-9a-f]{8,})*)\]", re.I
)


@dataclass(frozen=True)
class Entry:
    text: str
    ids: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join(["-", self.text, *(f"[f:{id_}]" for id_ in self.ids)])

    def citing(self, ids: Iterable[str]) -> "Entry":
        return Entry(self.text, tuple(ids))


@dataclass(frozen=True)
class Link:
    title: str
    path: str
    remark: str = ""

    def __str__(self) -> str:
        return f"- [{self.title}]({self.path}){self.remark}"


@dataclass(frozen=True)
class Comment:
    """The user's note to themselves: kept in the file, and no fact."""

    text: str

    def __str__(self) -> str:
        return f"<!-- {self.text} -->"


@dataclass
class Section:
    title: str = ""
    level: int = 2
    items: list[Entry | Link | Comment] = field(default_factory=list)


@dataclass
class Page:
    sections: list[Section] = field(default_factory=list)
    front_matter: str = ""

    def items(self) -> Iterator[Entry | Link | Comment]:
        return (item for section in self.sections for item in section.items)

    def entries(self) -> Iterator[Entry]:
        return (item for item in self.items() if isinstance(item, Entry))

    def links(self) -> Iterator[Link]:
        return (item for item in self.items() if isinstance(item, Link))

    def replace_entries(self, change: Callable[[Entry], Iterable[Entry]]) -> None:
        """Put in each entry's place the entries that `change` makes of it."""
        for section in self.sections:
            changed = (change(item) if isinstance(item, Entry) else [item] for item in section.items)
            section.items = [item for items in changed for item in items]

    def section(self, title: str, before: Container[str] = ()) -> Section:
        """The section with this title, added if need be: last, or ahead of those named in `before`."""
        found = next(
            (section for section in self.sections if section.title.casefold() == title.casefold()), None
        )
        if found is None:
            found = Section(title)
            places = (at for at, each in enumerate(self.sections) if not title or each.title in before)
            self.sections.insert(next(places, len(self.sections)), found)
        return found

    def __str__(self) -> str:
        blocks = [f"---\n{self.front_matter}---"] if self.front_matter else []
        for section in self.sections:
            heading = [f"{'#' * section.level} {section.title}"] if section.title else []
            blocks.append("\n".join([*heading, *map(str, section.items)]))
        return "\n\n".join(filter(None, blocks)) + "\n"


def with_plain_citations(text: str) -> str:
    """`[f:a, f:b]` becomes `[f:a] [f:b]`."""
    return _CITATION_LIST.sub(
        lambda match: " ".join(f"[f:{id_}]" for id_ in re.findall(r"[0-9a-f]{8,}", match[1].lower())), text
    )


def without_citations(text: str) -> str:
    return " ".join(CITATION.sub(" ", with_plain_citations(text)).split())


def _item(lines: list[str]) -> Entry | Link:
    joined = " ".join(lines)
    text, ids = " ".join(CITATION.sub(" ", joined).split()), tuple(dict.fromkeys(CITATION.findall(joined)))
    if not ids and (link := _LINK.fullmatch(text)):
        return Link(*link.groups())
    return Entry(text, ids)


def _depth(line: str) -> int:
    return len(line.expandtabs()) - len(line.expandtabs().lstrip())


def _belongs_to(lines: list[str], bullet_line: str, depth: int) -> bool:
    """Alone, a bullet under "Never run:" would say the opposite. Plain prose (depth -1) needs the colon."""
    return _depth(bullet_line) > depth and (depth >= 0 or any(line.rstrip().endswith(":") for line in lines))


def parse(markdown: str, *, has_front_matter: bool = False) -> Page:
    page = _parse(markdown, has_front_matter)
    return Page([Section(each.title, each.level, [*each.items]) for each in page.sections], page.front_matter)


@lru_cache(maxsize=64)  # One consolidation reads the same topics several times.
def _parse(markdown: str, has_front_matter: bool) -> Page:
    text = with_plain_citations(clean(markdown))
    page = Page([Section()])
    if has_front_matter:
        page.front_matter, text = split_front_matter(text)
    lines: list[str] = []
    is_prose = in_fence = False
    depth = 0

    def end_item() -> None:
        if not lines:
            return
        item = _item(lines)
        if isinstance(item, Link) or item.text or item.ids:
            page.sections[-1].items.append(item)
        lines.clear()

    if "<!--" in text:
        text = _COMMENT.sub(lambda found: f"\n<!-- {without_citations(found[1])} -->", text)
    for line, following in pairwise([*text.split("\n"), ""]):
        if following.startswith("- ") and (plain := _PLAIN_ENTRY.fullmatch(line)):
            end_item()
            in_fence = False
            page.sections[-1].items.append(Entry(plain[1], (plain[2],)))
            continue
        bullet = _BULLET.match(line)
        # A cited line ends a fence, or one left open would swallow every entry below it.
        in_fence = in_fence and not CITATION.search(line)
        is_closed = bool(lines) and bool(CITATION.search(lines[-1]) or _LINK.fullmatch(lines[-1]))
        if _FENCE.fullmatch(line):
            in_fence = not in_fence
            if is_closed and not line[0].isspace():
                end_item()
        elif in_fence:
            lines.append(f"`{line.strip()}`" if line.strip() and "`" not in line else line)
        elif comment := _COMMENT.fullmatch(line):
            end_item()
            page.sections[-1].items.append(Comment(comment[1].strip()))
        elif heading := _HEADING.match(line):
            end_item()
            if title := without_citations(heading[2]):
                page.sections.append(Section(title, len(heading[1])))
        elif _RULE.fullmatch(line) and is_prose and len(lines) == 1 and not is_closed:
            page.sections.append(Section(" ".join(lines.pop().split()), 1 if "=" in line else 2))
        elif not line.strip() or _RULE.fullmatch(line):
            end_item()
        elif (
            bullet
            and lines
            and not is_closed
            and not CITATION.search(line)
            and _belongs_to(lines, line, depth)
        ):
            lines.append(line[bullet.end() :].rstrip() + ";")
        elif bullet or not lines or (is_closed and not line[0].isspace() and without_citations(line)):
            end_item()
            is_prose, depth = not bullet, _depth(line) if bullet else -1
            lines.append(line[bullet.end() if bullet else 0 :])
        else:
            lines.append(line)
    end_item()
    return page
