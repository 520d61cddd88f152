"""Finding the error lines of an output, and by them a failure whose exit status was lost."""

import re
from collections.abc import Iterator
from itertools import islice

from orchestrator.text.plain import ascii_lower
from orchestrator.transcripts.clipping import Part

_HIDES_THE_STATUS = re.compile(r"[|;\n]")
_SCANNED_CHARACTERS = 4000  # At each end of the output.
_SHELL_ERROR = (
    r"(?:\(eval\)|[\w./-]{1,60})(?:: line |: ?)\d*:? ?(?:[^\n:]{0,200}: ){0,2}"
    r"(?:command not found|not found$|no matches found|no such file or directory|permission denied"
    r"|operation not permitted|read-only file system|is a directory|parse error|syntax error)"
)
# Each is anchored, so that a line which a search or a listing has prefixed does not count.
_ERROR_LINE = re.compile(
    r"^(?:\[[\w:-]+\] )?(?:"
    r"(?:--- )?FAIL(?:ED)?\b(?! 0)|ERROR\b|(?:[Ee]rror|[Ff]atal|panic)(?:\[\w+\])?: "
    r"|[A-Z]\w*(?:Error|Exception): |Traceback \(most recent call last\)|npm (?:ERR!|error) "
    r"|make(?:\[\d+\])?: \*\*\* |exit status [1-9]|[\w./-]+\.\w+:\d+:\d+: (?:error|undefined)\b"
    r"|(?:Unknown|[Uu]nrecognized|unknown) (?:\w+ )?(?:flag|option|argument|command|field)\b"
    r"|[\w-]+: [\w ]+ \(HTTP [45]\d\d\)$"
    rf"|(?i:{_SHELL_ERROR}))",
    re.M,
)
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


def hides_a_failure(command: str, output: str) -> bool:
    """Whether a command that ended with status 0 printed an error, and could have hidden its status."""
    if not _HIDES_THE_STATUS.search(command):
        return False
    tail = max(_SCANNED_CHARACTERS, len(output) - _SCANNED_CHARACTERS)
    return bool(_ERROR_LINE.search(output, 0, _SCANNED_CHARACTERS) or _ERROR_LINE.search(output, tail))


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
