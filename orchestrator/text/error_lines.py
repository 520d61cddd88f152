"""Telling from its output that a command failed, where its exit status was lost.

The hook uses this after a call, so it does without `re`, which would take a third of its time.
"""

_SCANNED_CHARACTERS = 4000  # At each end of the output.
_OPENINGS = (
    *("Traceback (most recent call last)", "npm ERR! ", "npm error "),
    *(f"exit status {digit}" for digit in "123456789"),
)
_UNKNOWN_THINGS = ("flag", "option", "argument", "command", "field")
_SHELL_ERRORS = (
    *("command not found", "no matches found", "no such file or directory", "permission denied"),
    *("operation not permitted", "read-only file system", "is a directory", "parse error", "syntax error"),
)


def has_error_line(output: str) -> bool:
    head, tail = output[:_SCANNED_CHARACTERS], output[-_SCANNED_CHARACTERS:].partition("\n")[2]
    text = output if len(output) <= 2 * _SCANNED_CHARACTERS else f"{head}\n{tail}"
    return any(_is_error(_without_label(line)) for line in text.split("\n"))


def hides_a_failure(command: str, output: str) -> bool:
    """Whether a command that ended with status 0 printed an error, and could have hidden its status."""
    return any(sign in command for sign in "|;\n") and has_error_line(output)


def _without_label(line: str) -> str:
    """A task runner puts one such as `[lint] ` before each line."""
    label, closed, rest = line.partition("] ")
    return rest if closed and label.startswith("[") and _is_name(label[1:], ":-") else line


def _is_error(line: str) -> bool:
    """Only the start counts, so that a line which a search or a listing has prefixed does not."""
    if line.startswith(_OPENINGS) or _opens_with(line, "ERROR"):
        return True
    if (verdict := line.removeprefix("--- ")).startswith("FAIL"):
        rest = verdict.removeprefix("FAIL").removeprefix("ED")
        if _opens_with(rest, "") and not rest.startswith(" 0"):
            return True
    if line.startswith(("Unknown ", "unknown ", "Unrecognized ", "unrecognized ")):
        return any(_opens_with(word, thing) for word in line.split(" ")[1:3] for thing in _UNKNOWN_THINGS)
    source, colon, message = line.partition(": ")
    return bool(colon) and (_is_from_a_tool(source, message) or _is_from_the_shell(source, message))


def _is_from_a_tool(source: str, message: str) -> bool:
    name = source.partition("[")[0] if source.endswith("]") else source  # As in `error[E0308]` and `make[1]`.
    file, *position = source.split(":")
    status = message.rpartition(" (HTTP ")[2]
    return (
        name in ("error", "Error", "fatal", "Fatal", "panic")
        or (source.isidentifier() and source[0].isupper() and source.endswith(("Error", "Exception")))
        or (name == "make" and message.startswith("*** "))
        or (
            [each.isdigit() for each in position] == [True, True]
            and _is_name(file, "./-")
            and any(_opens_with(message, word) for word in ("error", "undefined", "syntax error"))
        )
        or (
            status != message and len(status) == 4 and status.startswith(("4", "5")) and _is_name(source, "-")
        )
    )


def _is_from_the_shell(source: str, message: str) -> bool:
    """As in `zsh:1: command not found: x` and `bash: line 3: x: Permission denied`."""
    parts = message.lower().split(": ")[:4]
    if parts[-1] != "not found" and not any(part.startswith(_SHELL_ERRORS) for part in parts):
        return False
    program, _, number = source.partition(":")
    return (program == "(eval)" or _is_name(program, "./-")) and (not number or number.isdigit())


def _opens_with(text: str, word: str) -> bool:
    return text.startswith(word) and not _is_name(text[len(word) : len(word) + 1], "")


def _is_name(text: str, signs: str) -> bool:
    return bool(text) and all(each.isalnum() or each == "_" or each in signs for each in text)
