"""Telling what a person typed from what a host sends in their name, wrapped in a tag."""

import re
from collections.abc import Collection
from dataclasses import dataclass

# A tag that starts a line, outside a code fence. People paste markup inside fences and sentences.
_FENCE_OR_TAG = re.compile(r"^[ \t]*(?:(```|~~~)|<([A-Za-z][\w:.-]*)(?:\s[^<>]{0,2000}?)?(/?)>)", re.M)
_HTML = """
a article aside body button code div footer form h1 h2 h3 h4 h5 h6 head header html iframe img input label li
link main meta nav ol p pre script section select span style svg table td template tr ul
"""
_WRITTEN_BY_PEOPLE = frozenset(["private", *_HTML.split()])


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


def split_message(text: str, known_tags: Collection[str], *, is_marked_as_typed: bool = False) -> Message:
    """Split a message with the user's role into the person's words and the rest.

    A message is not typed if it opens with one of the host's `known_tags`. Without the host's mark, it
    is not typed either if it is only tags, with or without a banner line. Of other messages, only
    elements with a compound name are set aside, since hosts name theirs so.
    """
    if "<" not in text:
        return Message(text, "")
    elements = _elements(text, known_tags)
    if not elements:
        return Message(text, "")
    banner = text[: elements[0].start].strip()
    opens_the_message = not banner or ("\n" not in banner and not is_marked_as_typed)
    if opens_the_message and elements[0].tag in known_tags:
        return Message("", text)
    if is_marked_as_typed:
        return Message(text, "")
    if opens_the_message and _without(text, elements) == banner:
        return Message("", text, is_unknown=True)
    compound = [element for element in elements if re.search("[-_]", element.tag)]
    attached = "\n".join(text[element.start : element.end] for element in compound)
    is_unknown = any(element.tag not in known_tags for element in compound)
    return Message(_without(text, compound) if compound else text, attached, is_unknown)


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
        if fence or is_fenced or tag.lower() in _WRITTEN_BY_PEOPLE or tag in unclosed:
            continue
        if not closes_itself:
            closing = text.rfind(f"</{tag}>", position)
            if closing < 0 and tag not in known_tags:
                unclosed.add(tag)
                continue
            position = closing + len(f"</{tag}>") if closing >= 0 else len(text)
        elements.append(_Element(tag, found.start(), position))
    return elements


def _without(text: str, elements: list[_Element]) -> str:
    starts = [0, *(element.end for element in elements)]
    ends = [*(element.start for element in elements), len(text)]
    return "".join(text[start:end] for start, end in zip(starts, ends, strict=True)).strip()
