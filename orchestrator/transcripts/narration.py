"""What to keep of the assistant's words in the middle of a task."""

import re

from orchestrator.text.plain import clean
from orchestrator.transcripts.clipping import Part, excerpt

_READ_CHARACTERS = 2000
_SHORTEST_PART = 100  # Of a sentence that has to be cut.
_SENTENCE = re.compile(r"\S.*?(?:(?<=\D[.!?])(?=\s)|(?<=[。！？])|$)", re.M)
# These only save room. Words in another language are kept by where they stand.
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


def findings(text: str, room: int) -> str:
    """The leading sentences, without those that only say what comes next."""
    text = clean(text).strip()
    parts: list[Part] = []
    for sentence in _SENTENCE.finditer(text, 0, _READ_CHARACTERS):
        if _ANNOUNCEMENT.match(sentence[0]) and not names_a_cause(sentence[0]):
            continue
        if len(sentence[0]) > room and room < _SHORTEST_PART:
            break
        parts.append((sentence.start(), min(sentence.end(), sentence.start() + room)))
        room -= len(sentence[0])
    return excerpt(text, parts)


def names_a_cause(text: str) -> bool:
    return bool(_DIAGNOSIS.search(text, 0, _READ_CHARACTERS))
