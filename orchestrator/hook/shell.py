"""Splitting a command as a shell would, to see which programs it runs. Nothing is expanded or run."""

from __future__ import annotations

import os

from orchestrator.hook.programs import Simple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_MAX_STEPS = 50_000  # A step takes a character, a text in single quotes or a line of a here-document.
_MAX_DEPTH = 30
_MAX_FOLDER = 4096  # Characters. Each later command would copy a longer one.
_ENDS_A_WORD = frozenset(" \t\n;&|()<>")
_NOT_PLAIN = frozenset("\n;&|()<>'\"`\\#")
_REDIRECTIONS = ("&>>", "<<<", "<<-", "&>", "<<", ">>", "<&", ">&", "<>", ">|", "<", ">")
_OPERATORS = (*_REDIRECTIONS, ";;&", ";;", ";&", "&&", "||", "|&", ";", "&", "|", "(", ")", "\n")
_CLOSERS = {"{": "}", "if": "fi", "case": "esac"} | dict.fromkeys(("for", "select", "while", "until"), "done")
_LEADS_A_COMMAND = ("then", "elif", "else", "do", "!")
_UNKNOWN = "$()"  # Stands in a word for what only running the command would tell.


def split(command: str) -> list[Simple]:
    """The simple commands, in the order in which they would run. Empty if it cannot be parsed, or is vast."""
    found: list[Simple] = []
    try:
        _parser(command, found).parse()
    except _GIVING_UP:
        return []
    return found


def words(text: str) -> list[str]:
    """The words of one plain command, without their quotes. Empty for a list, a pipeline or the like."""
    if _NOT_PLAIN.isdisjoint(text):
        return text.split()
    try:
        return _parser(text.strip(), []).plain_words()
    except _GIVING_UP:
        return []


def runs(command: str, wanted: str) -> bool:
    """Whether one of its simple commands starts with these words."""
    wanted_words = words(wanted)
    return any(each.starts_with(wanted_words) for each in split(command))


class _Unparsable(Exception):
    pass


_GIVING_UP = (_Unparsable, StopIteration, RecursionError)  # The steps have run out, or the stack.


def _parser(text: str, found: list[Simple]) -> _Parser:
    return _Parser(text, found, iter(range(_MAX_STEPS)), _Place(0, "", ()))


class _Place:
    """What holds for the command that is being read."""

    def __init__(self, depth: int, folder: str, follows: tuple[range, ...]) -> None:
        if depth > _MAX_DEPTH:
            raise _Unparsable
        self.depth, self.folder, self.follows = depth, folder, follows

    def inner(self) -> _Place:
        return _Place(self.depth + 1, self.folder, self.follows)


class _Parser:
    def __init__(self, text: str, found: list[Simple], steps: Iterator[int], place: _Place) -> None:
        self._text, self._at = text, 0
        self._found, self._steps, self._place = found, steps, place
        self._here_documents: list[tuple[str, bool]] = []  # The last line of each, and if tabs may lead it.

    def parse(self) -> None:
        self._list("")

    def plain_words(self) -> list[str]:
        found = []
        while (token := self._token())[0] == "word":
            found.append(token[1])
        return [] if token[0] or self._found else found

    def _list(self, *closers: str) -> str:
        """Read commands up to one of the closers, and return it. The end of the text is an empty one."""
        outer, place = self._place, self._place.inner()
        self._place = place
        first = len(self._found)  # Of the current `&&` list.
        command: list[str] = []
        is_continued = False
        while True:
            start = self._at
            kind, word = self._token()
            if kind == "word":
                is_continued = False
                is_bare = self._text[start : self._at].lstrip(" \t\\\n") == word
                if not is_bare or command not in ([], ["time"]):
                    command.append(word)
                elif word in closers:
                    kind = word
                    break
                elif not self._compound(word):
                    command.append(word)
            elif kind in _REDIRECTIONS:
                self._redirection(kind)
            elif kind == "(":
                command, is_continued = [], False  # Any word before it is `time`, or a function's name.
                self._parentheses()
            elif kind != "\n" or not is_continued:
                self._add(command)
                command, is_continued = [], kind in ("&&", "||", "|", "|&")
                if kind in closers:
                    break
                if kind in ("", ")"):
                    raise _Unparsable
                if kind == "&&":
                    place.follows = (*outer.follows, range(first, len(self._found)))
                elif kind not in ("|", "|&"):
                    first, place.follows = len(self._found), outer.follows
        if kind not in ("", ")"):  # It ran in the same shell.
            outer.folder = place.folder
        self._place = outer
        return kind

    def _compound(self, keyword: str) -> bool:
        """Read what a keyword opens. False if it is none."""
        if keyword == "[[":
            self._skip_to("]]")
        elif keyword == "function":
            self._token()
        elif keyword == "case":
            self._skip_to("in")
            while self._skip_to(")", "esac") != "esac" and self._list(";;", ";&", ";;&", "esac") != "esac":
                pass
        elif keyword in _CLOSERS:
            if keyword in ("for", "select"):
                self._skip_to(";", "\n", "do")
            self._list(_CLOSERS[keyword])
        else:
            return keyword in _LEADS_A_COMMAND
        return True

    def _skip_to(self, *ends: str) -> str:
        """Pass over words that are no command."""
        while True:
            kind, word = self._token()
            if (token := word or kind) in ends:
                return token
            if not kind:
                raise _Unparsable
            if kind == "(":
                self._skip_arithmetic()

    def _parentheses(self) -> None:
        """Read on from an opening one."""
        if not self._skip_arithmetic():
            self._list(")")

    def _skip_arithmetic(self) -> bool:
        """After an opening parenthesis, pass over the rest of `((...))`, if that is what it opens."""
        if not self._text.startswith("(", self._at):
            return False
        depth = 0
        for at in range(self._at, len(self._text)):
            next(self._steps)
            depth += {"(": 1, ")": -1}.get(self._text[at], 0)
            if not depth:
                if self._text.startswith("))", at):
                    self._at = at + 2
                    return True
                break
        return False

    def _redirection(self, operator: str) -> None:
        kind, target = self._token()
        if kind != "word":
            raise _Unparsable
        if operator in ("<<", "<<-"):
            self._here_documents.append((target, operator == "<<-"))

    def _add(self, command: list[str]) -> None:
        if not command:
            return
        place = self._place
        simple = Simple(command, place.folder, place.follows)
        self._found.append(simple)
        if simple.program in ("cd", "pushd"):
            folder = next((each for each in simple.arguments if not each.startswith("-")), "~")
            place.folder = folder if folder.startswith(("~", "$")) else os.path.join(place.folder, folder)
            if len(place.folder) > _MAX_FOLDER:
                raise _Unparsable
        elif script := simple.script():
            self._script(script)

    def _script(self, text: str) -> None:
        _Parser(text, self._found, self._steps, self._place).parse()

    def _token(self) -> tuple[str, str]:
        """The next operator, or else `word` and the word. Both are empty at the end."""
        text = self._text
        while self._at < len(text):
            next(self._steps)
            character = text[self._at]
            if character in " \t":
                self._at += 1
            elif text.startswith("\\\n", self._at):
                self._at += 2
            elif character == "#":
                self._at = self._end_of_line()
            elif character in _ENDS_A_WORD and not text.startswith(("<(", ">("), self._at):
                operator = next(each for each in _OPERATORS if text.startswith(each, self._at))
                self._at += len(operator)
                if operator == "\n":
                    self._skip_here_documents()
                return operator, ""
            else:
                word = self._word()
                if not (word.isdigit() and text.startswith(("<", ">"), self._at)):  # As in `2>&1`.
                    return "word", word
        return "", ""

    def _end_of_line(self) -> int:
        end = self._text.find("\n", self._at)
        return end if end >= 0 else len(self._text)

    def _skip_here_documents(self) -> None:
        for last_line, may_have_tabs in self._here_documents:
            while self._at < len(self._text):
                next(self._steps)
                end = self._end_of_line()
                line, self._at = self._text[self._at : end], end + 1
                if (line.lstrip("\t") if may_have_tabs else line) == last_line:
                    break
        self._here_documents.clear()

    def _word(self) -> str:
        text, parts = self._text, []
        while self._at < len(text):
            if text.startswith(("<(", ">("), self._at):
                self._at += 2
                self._list(")")
                parts.append(_UNKNOWN)
            elif text.startswith("=(", self._at):  # An array.
                self._at += 2
                self._skip_to(")")
                parts.append(f"={_UNKNOWN}")
            elif text[self._at] in _ENDS_A_WORD:
                break
            else:
                parts.append(self._part(is_quoted=False))
        return "".join(parts)

    def _part(self, *, is_quoted: bool) -> str:
        """The next character of a word, or all that it opens."""
        next(self._steps)
        text, start = self._text, self._at
        character, following = text[start], text[start + 1 : start + 2]
        self._at += 1
        if character == "\\" and (not is_quoted or following in '$`"\\\n'):
            self._at += 1
            return following.strip("\n")
        if character == '"':
            return self._up_to('"', is_quoted=True)
        if character == "'" and not is_quoted:
            self._at = text.find("'", self._at) + 1
            if not self._at:
                raise _Unparsable
            return text[start + 1 : self._at - 1]
        if character == "`":
            self._script(self._escaped_up_to("`"))
            return _UNKNOWN
        if character != "$" or following not in (("(", "{") if is_quoted else ("(", "{", "'")):
            return character
        self._at += 1
        if following == "'":
            return self._escaped_up_to("'")
        if following == "{":
            self._up_to("}", is_quoted=is_quoted)
        else:
            self._parentheses()
        return _UNKNOWN

    def _up_to(self, closer: str, *, is_quoted: bool) -> str:
        parts = []
        while not self._text.startswith(closer, self._at):
            if self._at >= len(self._text):
                raise _Unparsable
            parts.append(self._part(is_quoted=is_quoted))
        self._at += 1
        return "".join(parts)

    def _escaped_up_to(self, closer: str) -> str:
        """The text up to a closer that no backslash escapes."""
        text, start = self._text, self._at
        while not text.startswith(closer, self._at):
            if self._at >= len(text):
                raise _Unparsable
            next(self._steps)
            self._at += 2 if text[self._at] == "\\" else 1
        self._at += 1
        return text[start : self._at - 1].replace(f"\\{closer}", closer)
