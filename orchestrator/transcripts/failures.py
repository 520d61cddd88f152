"""Finding the lines of a failed output that say most about the error."""

import re
from collections.abc import Iterator
from itertools import islice

from orchestrator.text.plain import ascii_lower
from orchestrator.transcripts.clipping import Part

# In an output that is known to have failed, a word is enough. The first kind tells the cause.
_CAUSE_WORDS = (
    *("cannot", "can't", "could not", "couldn't", "unable to", "failed to", "no such", "no matches"),
    *("denied", "not found", "not permitted", "not allowed", "not defined", "not installed", "not exist"),
    *("refused", "timed out", "is a directory", "read-only", "unknown", "unrecognized", "undefined"),
    *("invalid", "missing"),
)
_TROUBLE_WORDS = ("error", "errors", "err", "fail", "failed", "failure", "expected", "exit status")


def _patterns(words: tuple[str, ...], *others: str) -> list[re.Pattern[str]]:
    """One for each word, since a pattern that starts with plain text is searched many times faster."""
    return [*(re.compile(rf"{word}(?<![\w/]{word})(?!\.?\w)") for word in words), *map(re.compile, others)]


_CAUSE = _patterns(_CAUSE_WORDS, r"error(?:\[\w+\])?:", "exception:", "fatal:", "panic:")
_TROUBLE = _patterns(_TROUBLE_WORDS, r":\d+:\d+: ")
_LINE_CHARACTERS = 200
_CANDIDATES = 500  # For each word.


def telling_lines(output: str, room: int) -> list[Part]:
    """The parts of a failed output that say most about the error, or else its ends, in `room` characters."""
    if len(output) <= room:
        return [(0, len(output))]
    lowered = ascii_lower(output)
    lines = [*_lines_with(_CAUSE, lowered), *_lines_with(_TROUBLE, lowered)]
    if not lines:
        return [(0, room // 3), (len(output) - room * 2 // 3, len(output))]
    # The line after the first may finish its thought, and the last one may sum up.
    lines += [_line_at(output, min(lines[0][1] + 1, len(output))), _line_at(output, len(output))]
    kept: dict[str, Part] = {}
    for start, end in lines:
        wording = re.sub(r"\d+", "", output[start:end].strip())
        if wording not in kept and end - start <= room:
            kept[wording] = (start, end)
            room -= end - start
    return list(kept.values())


def _lines_with(patterns: list[re.Pattern[str]], output: str) -> Iterator[Part]:
    """The first such line, then the last, which often sums up, then the others."""
    found = sorted(match.start() for each in patterns for match in islice(each.finditer(output), _CANDIDATES))
    found[1:1] = found[-1:]
    return (_line_at(output, position) for position in found)


def _line_at(output: str, position: int) -> Part:
    """The line that holds a position. Of a long one, the part around it."""
    start = output.rfind("\n", 0, position) + 1
    end = found if (found := output.find("\n", position)) >= 0 else len(output)
    start = max(start, min(position - _LINE_CHARACTERS // 2, end - _LINE_CHARACTERS))
    return start, min(end, start + _LINE_CHARACTERS)
