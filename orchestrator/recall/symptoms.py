"""The parts of an error message that are the same each time it occurs."""

import re

from orchestrator.hook.reminders import comparable

_MIN_CHARACTERS = 8
_MAX_PIECES = 8
_VARYING = re.compile(
    r"""
    \.{3}|…|\[redacted[^\]]*\]
    | (?<![\w.])~?(?:/[\w.@+-]+)+/          # The folder of an absolute path.
    | (?<=\w)(?::\d+){2} | \(\d+,\d+\)      # A line and a column,
    | (?<=\.[a-z]):\d+ | (?<=\.[a-z]{2}):\d+ | (?<=\.[a-z]{3}):\d+ | (?<=\bline\ )\d+  # or a line alone.
    | \b\d+(?:\.\d+)?\ ?m?s\b               # A duration.
    | \b\d{4}-\d\d-\d\d(?:[t\ ][\d:.]+z?)?  # A time.
    | \b(?:0x)?(?=[a-f]*\d)[0-9a-f]{7,}\b   # A hash or an address.
    """,
    re.VERBOSE,
)
# A symptom made of these alone stands in the output of all kinds of failure.
_GENERIC_WORDS = """
a an the is was be been has have with for to in of on at or and no not such non zero cannot can could t unable
error errors err failed failure fail fails failing fatal warning exception traceback most recent call last
exit exited code status command file directory found permission denied test tests build process returned
unknown invalid unexpected timed out occurred something went wrong line make npm panic
does exist exists operation permitted
"""
_GENERIC = frozenset(_GENERIC_WORDS.split())


def pieces(symptom: str) -> list[str]:
    """What an output must hold, in this order. Empty if the symptom would match unrelated failures."""
    found = [piece.strip(" `'\":,") for piece in _VARYING.split(comparable(symptom))]
    found = [piece for piece in found if any(map(str.isalnum, piece))][:_MAX_PIECES]
    words = re.findall(r"[^\W\d_]\w*", " ".join(found))
    is_specific = any(word not in _GENERIC and len(word) > 1 for word in words)
    return found if is_specific and sum(len(piece.encode()) for piece in found) >= _MIN_CHARACTERS else []
