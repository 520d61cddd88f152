"""Telling what a person typed from what a host sends in their name, wrapped in a tag."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from orchestrator.text.private import with_private_spans_blanked

# A tag that starts a line, or one with a compound name behind a banner. People paste markup inside
# fences and sentences, and mostly HTML or components.
_FENCE_OR_TAG = re.compile(
    r"^[ \t]*(?:(```|~~~)|(?:[^\n<`]{1,100}: (?=<[a-z]+[-_]))?<([A-Za-z][\w:.-]*)(?:\s[^<>]{0,2000}?)?(/?)>)",
    re.M,
)
_HTML_NAMES = """
a article aside body button code div footer form h1 h2 h3 h4 h5 h6 head header html iframe img input label li
link main meta nav ol p pre script section select span style svg table td template tr ul
"""
_HTML = frozenset(_HTML_NAMES.split())
_COMPONENT = re.compile(r"[A-Z][a-z][\w.]*")


@dataclass(frozen=True)
class Message:
    typed: str
    attached: str
    is_unknown: bool = False  # Whether a part was set aside for its shape alone.


@dataclass(frozen=True)
class _Element:
    tag: str
    start: int
    end: int


def split_message(
    text: str,
    known_tags: Collection[str],
    *,
    known_line: re.Pattern[str] | None = None,
    is_marked_as_typed: bool = False,
) -> Message:
    """Split a message with the user's role into the person's words and the rest.

    With the host's mark, only its `known_tags` are set aside. Without it, every element is. Nothing is
    typed if only a banner line is left then, or if the message opens with a known tag.
    """
    elements = _elements(with_private_spans_blanked(text), known_tags) if "<" in text else []
    if is_marked_as_typed:
        elements = [element for element in elements if element.tag in known_tags]
    if not elements:
        return Message(text, "")
    rest, banner = _without(text, elements), text[: elements[0].start].strip()
    has_unknown_tags = any(element.tag not in known_tags for element in elements)
    if not is_marked_as_typed and "\n" not in banner and (rest == banner or elements[0].tag in known_tags):
        lines = filter(None, map(str.strip, rest.split("\n")))
        has_unknown_lines = any(not (known_line and known_line.match(line)) for line in lines)
        return Message("", text, has_unknown_tags or has_unknown_lines)
    return Message(
        rest, "\n".join(text[element.start : element.end] for element in elements), has_unknown_tags
    )


def _elements(text: str, known_tags: Collection[str]) -> list[_Element]:
    """The outermost elements. Each runs to the last closing tag, since its content may hold one too."""
    elements = []
    unclosed: set[str] = set()
    position = 0
    is_fenced = False
    while found := _FENCE_OR_TAG.search(text, position):
        fence, tag, closes_itself = found.groups()
        position = found.end()
        if fence:
            is_fenced = not is_fenced
        if fence or is_fenced or tag in unclosed:
            continue
        if not closes_itself:
            closing = text.rfind(f"</{tag}>", position)
            if closing < 0 and tag not in known_tags:
                unclosed.add(tag)
                continue
            position = closing + len(f"</{tag}>") if closing >= 0 else len(text)
        if tag not in _HTML and not _COMPONENT.fullmatch(tag):
            elements.append(_Element(tag, found.start(2) - 1, position))
    return elements


def _without(text: str, elements: list[_Element]) -> str:
    starts = [0, *(element.end for element in elements)]
    ends = [*(element.start for element in elements), len(text)]
    return "".join(text[start:end] for start, end in zip(starts, ends, strict=True)).strip()
