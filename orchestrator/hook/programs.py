"""Which program a simple command runs, behind variable assignments, wrappers and options."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_MAX_STARTS = 20
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
# The programs that run their arguments, each with those of its options that take the next word.
_WRAPPERS = {
    "env": "-u --unset -C --chdir",
    "sudo": "-u --user -g --group -p --prompt -D --chdir -C -h -R -T",
    "doas": "-u -C",
    "timeout": "-s --signal -k --kill-after",
    "gtimeout": "-s --signal -k --kill-after",
    "xargs": "-a -d -E -I -J -L -n -P -s --max-args --max-procs",
    "nice": "-n --adjustment",
    "time": "-f --format -o --output",
    "stdbuf": "-i -o -e",
    "exec": "-a",
    "caffeinate": "-t -w",
    **dict.fromkeys(("command", "builtin", "nohup", "setsid", "noglob"), ""),
}
# The same for some programs with subcommands. An option of any other may take the next word, or not.
_TAKE_A_VALUE = {
    "git": "-C -c --git-dir --work-tree --namespace --config-env",
    "gh": "-R --repo",
    "go": "-C",
    "make": "-C --directory -f --file --makefile -I -o -W",
}


class Simple:
    """One command, without its redirections and quotes."""

    def __init__(self, words: list[str], folder: str, follows: tuple[range, ...]) -> None:
        self.words = words
        self.folder = folder  # Where `cd` has led, as it was written. Empty without one.
        self.follows = follows  # The indexes of the commands that stand before it in an `&&` list.
        self._starts = _starts(words)
        self.program = words[self._starts[-1]].rpartition("/")[2]  # Behind any wrappers.
        self.arguments = words[self._starts[-1] + 1 :]

    def starts_with(self, wanted: Sequence[str]) -> bool:
        """Whether it, or what it wraps, is this program with these first arguments.

        Other options may stand between them. Options that end `wanted` may stand anywhere later.
        """
        return bool(wanted) and any(
            self._names(self.words[at], wanted[0]) and _go_on_with(self.words[at:], wanted[1:])
            for at in self._starts
        )

    def has_argument(self, wanted: str) -> bool:
        return _has(self.arguments, wanted)

    def script(self) -> str:
        """The commands that it hands to a shell, as `sh -c` and `eval` do."""
        if self.program == "eval":
            return " ".join(self.arguments)
        if self.program not in _SHELLS:
            return ""
        is_given, arguments = False, iter(self.arguments)
        for word in arguments:
            if not word.startswith(("-", "+")):
                return word if is_given else ""
            if not word.startswith("--"):
                is_given |= "c" in word
                if word.endswith(("o", "O")):  # As in `-euo pipefail`.
                    next(arguments, "")
        return ""

    def _names(self, word: str, program: str) -> bool:
        if word == program or "/" not in word or _is_assignment(word):
            return word == program
        path, wanted = os.path.normpath(os.path.join(self.folder, word)), os.path.normpath(program)
        return path == wanted or path.endswith(f"/{wanted}")


def _is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.removesuffix("+").isidentifier()


def _starts(words: list[str]) -> list[int]:
    """The index of each leading assignment and wrapper, and last that of the program."""
    starts = [0]
    while len(starts) < _MAX_STARTS:
        word, at = words[starts[-1]], starts[-1] + 1
        if not _is_assignment(word):
            wrapper = word.rpartition("/")[2]
            if wrapper not in _WRAPPERS or (wrapper == "command" and words[at : at + 1] in (["-v"], ["-V"])):
                break
            with_value = _WRAPPERS[wrapper].split()
            while at < len(words) and words[at].startswith("-"):
                at += 2 if words[at] in with_value else 1
            at += wrapper.endswith("timeout")  # The duration.
        if at >= len(words):
            break
        starts.append(at)
    return starts


def _go_on_with(words: list[str], wanted: Sequence[str]) -> bool:
    """Whether the words after the program are the wanted ones."""
    with_value = _TAKE_A_VALUE.get(words[0].rpartition("/")[2])
    at = 1
    for index, each in enumerate(wanted):
        if all(option.startswith("-") for option in wanted[index:]):
            return all(_has(words[at:], option) for option in wanted[index:])
        may_be_a_value = False
        while at < len(words) and words[at] != each:
            word = words[at]
            is_option = word.startswith(("-", "+")) and word != "--"
            if not (is_option or may_be_a_value or word.isdigit() or _is_assignment(word)):
                return False
            may_be_a_value = is_option and with_value is None and "=" not in word
            at += 2 if with_value and word in with_value.split() else 1
        if at >= len(words):
            return False
        at += 1
    return True


def _has(arguments: list[str], wanted: str) -> bool:
    return any(
        each == wanted or (each.startswith(f"{wanted}=") and each != f"{wanted}=false") for each in arguments
    )
