"""Finding the standing instructions that a user spelled out."""

import re
from collections.abc import Iterator

from orchestrator.extraction.builtin import cues

MAX_MESSAGE_CHARACTERS = 600  # Anything longer is a paste, or the brief of one task.
MAX_RULE_CHARACTERS = 280

# A list item, a heading, a quotation or code. Where the paste around it begins cannot be told.
_PASTED_LINE = re.compile(r"^(?: {4}|\t| *(?:[-*•>$❯#|{<\[\"“]|//|/\*|```|\w[.)] |\d+[.):|→]))", re.M)
_INTRODUCES_A_PASTE = re.compile(r"(?<!^from now on)(?<!^going forward):(?:\s|$)|：|\b(?:says|said|wrote)\b")
_SENTENCE_END = re.compile(
    r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\betc\.)(?<!\bvs\.)(?<=[.!?])\s+|(?<=[。！？])|\n|\s+(?=btw\b)"
)
_FILLERS = re.compile(
    r"(?:(?:also|and|but|so|oh|ok(?:ay)?|no+(?=[,.!])|yes|btw|by the way|please|pls|again|thanks"
    r"|important(?=:)|remember(?=[,:]))\b[\s,:;!.—–-]+)*",
    re.I,
)
_QUOTED = re.compile(r"\"[^\"]*\"|“[^”]*”|`[^`]*`")


def standing_rules(message: str) -> Iterator[tuple[str, str]]:
    """Each rule, and the sentence that it was taken from."""
    if len(message) > MAX_MESSAGE_CHARACTERS or _PASTED_LINE.search(message):
        return
    start = 0
    for end in (*(found.end() for found in _SENTENCE_END.finditer(_masked(message))), len(message)):
        sentence, start = message[start:end].strip(), end
        rule = _FILLERS.sub("", sentence, count=1).strip(" ,")
        plain = _masked(rule).replace("’", "'").lower()
        if _INTRODUCES_A_PASTE.search(plain):
            return
        is_lasting = re.search(cues.LASTS, plain) and not re.search(cues.RULES_OUT, plain)
        if is_lasting and 8 <= len(rule) <= MAX_RULE_CHARACTERS:
            stop = "." if rule[-1].isascii() and rule[-1] not in ".!" else ""
            yield rule[0].upper() + rule[1:] + stop, sentence


def _masked(text: str) -> str:
    """Words in quotation marks are mentioned, not meant. Every character keeps its place."""
    return _QUOTED.sub(lambda quoted: quoted[0][0] + "_" * (len(quoted[0]) - 1), text)
