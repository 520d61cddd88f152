"""Telling from its output that a command failed, where its exit status was lost."""

import re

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


def has_error_line(output: str) -> bool:
    tail = max(_SCANNED_CHARACTERS, len(output) - _SCANNED_CHARACTERS)
    return bool(_ERROR_LINE.search(output, 0, _SCANNED_CHARACTERS) or _ERROR_LINE.search(output, tail))


def hides_a_failure(command: str, output: str) -> bool:
    """Whether a command that ended with status 0 printed an error, and could have hidden its status."""
    return bool(_HIDES_THE_STATUS.search(command)) and has_error_line(output)
