"""What to keep of the assistant's words."""

import re
from collections.abc import Iterable, Iterator

from orchestrator.text.plain import clean
from orchestrator.transcripts.clipping import CUT, Part, excerpt

_READ_CHARACTERS = 2000
_SHORTEST_PART = 100  # Of a sentence that has to be cut.
_SENTENCE = re.compile(r"\S.*?(?:(?<=\D[.!?])(?=\s)|(?<=[。！？])|$)", re.M)
# These two know only English. Words in any language are kept by where they stand.
_ANNOUNCEMENT = re.compile(
    r"(?:(?:now|next|first|then|so|ok|okay|good|great|perfect)\b[,: —-]*)*"
    r"(?:let me\b|let['’]s\b|I['’]ll\b|I will\b|I['’]m (?:\w+ )?\w+ing\b|.{0,40}:$|[.!]$)",
    re.I,
)
_DIAGNOSIS = re.compile(
    r"\b(?:because|root cause|caused by|the (?:real |actual )?(?:issue|problem|cause) (?:is|was)|turns out"
    r"|workaround|(?:fail|block|reject)(?:s|ed|ing)|keeps \w+ing|again|(?:isn|aren|doesn|can)['’]t|cannot)\b",
    re.I,
)
_CODE_OR_TABLE = re.compile(r"^ *```.*\n(?:(?! *```).*\n)* *```$|(?:^\|.*\n)+", re.M)
_SHORT_BLOCK = 120  # One of this length is likely a command.
_LONGEST_WORD = 30


def names_a_cause(text: str) -> bool:
    return bool(_DIAGNOSIS.search(text, 0, _READ_CHARACTERS))


def findings(text: str, room: int) -> str:
    """The leading sentences, without those that only say what comes next."""
    text = clean(text).strip()
    parts: list[Part] = []
    for sentence in _SENTENCE.finditer(text, 0, _READ_CHARACTERS):
        if _ANNOUNCEMENT.match(sentence[0]) and not names_a_cause(sentence[0]):
            continue
        if len(sentence[0]) > room and room < _SHORTEST_PART:
            break
        parts += _first(text, [sentence.span()], room)
        room -= len(sentence[0])
    return excerpt(text, parts)


def ends(text: str, head: int, tail: int) -> str:
    """The start and the end of a message. Tables and long code give up their room first."""
    text = clean(text).strip()
    if len(text) <= head + tail + len(CUT):
        return excerpt(text, [(0, len(text))])
    blocks = [found.span() for found in _CODE_OR_TABLE.finditer(text) if len(found[0]) > _SHORT_BLOCK]
    edges = [0, *(edge for block in blocks for edge in block), len(text)]
    between = zip(edges[::2], edges[1::2], strict=True)
    prose = [(start, end) for start, end in between if text[start:end].strip()] or [(0, len(text))]
    return excerpt(text, [*_first(text, prose, head), *_last(text, prose, tail)])


def _first(text: str, parts: Iterable[Part], room: int) -> Iterator[Part]:
    """As much from the start of the parts as fits, in whole words."""
    for start, end in parts:
        if end - start > room:
            cut = start + room
            space = text.rfind(" ", max(start, cut - _LONGEST_WORD), cut + 1)
            if space > start or room > _LONGEST_WORD:
                yield start, space if space > start else cut
            return
        yield start, end
        room -= end - start


def _last(text: str, parts: list[Part], room: int) -> Iterator[Part]:
    """The same from their end."""
    mirrored = [(len(text) - end, len(text) - start) for start, end in reversed(parts)]
    return ((len(text) - end, len(text) - start) for start, end in _first(text[::-1], mirrored, room))
