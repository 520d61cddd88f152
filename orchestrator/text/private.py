"""Leaving out what the user wrote between <private> and </private>."""

import re

from orchestrator.text.redaction import REDACTED

_TAG = re.compile(r"<(/?)private\s*>", re.I)
_SPAN = re.compile(r"<private\s*>.*?(?:</private\s*>|\Z)", re.I | re.S)
# Anything shorter, or one plain word, stands in too many other places to be taken for a repeat.
_MIN_ECHO_CHARACTERS = 6
_PLAIN_WORD = re.compile("[a-z]{1,11}")


def without_private(text: str) -> str:
    return PrivateSpans().remove(text)


def with_private_spans_blanked(text: str) -> str:
    """A copy of the same length, in which nothing inside a span can be taken for markup."""
    return _SPAN.sub(lambda span: "x" * len(span[0]), text)


class PrivateSpans:
    """The private spans of one conversation, which an agent may repeat later without the tags."""

    def __init__(self) -> None:
        self.has_seen_one = False
        self._depth = 0
        self._lines: dict[str, set[str]] = {}  # By a word that any repeat must hold whole, if there is one.

    def remove(self, text: str, *, continues: bool = False, is_typed: bool = True) -> str:
        """The text without its spans and without any line of an earlier one; empty if nothing is left.

        An unclosed tag runs to the end of the text, and on through a text that `continues` the turn.
        """
        self._depth = self._depth if continues else 0
        if not self._depth and not self._lines and not _TAG.search(text):
            return text
        kept, hidden = self._split(text)
        if is_typed:
            for span in hidden:
                self._remember(span)
        if hidden and not "".join(kept).strip():
            return ""
        return self._without_echoes(REDACTED.join(kept))

    def _remember(self, span: str) -> None:
        self.has_seen_one = True
        for line in map(str.strip, span.split("\n")):
            if len(line) >= _MIN_ECHO_CHARACTERS and not _PLAIN_WORD.fullmatch(line):
                self._lines.setdefault(max(line.split()[1:-1], key=len, default=""), set()).add(line)

    def _without_echoes(self, text: str) -> str:
        lines = [line for word in {"", *text.split()} for line in self._lines.get(word, ()) if line in text]
        for line in sorted(lines, key=len, reverse=True):
            text = text.replace(line, REDACTED)
        return text

    def _split(self, text: str) -> tuple[list[str], list[str]]:
        """The pieces outside the spans, and those inside."""
        kept = [""] if self._depth else []
        hidden: list[str] = []
        position = 0
        for tag in _TAG.finditer(text):
            if tag[1] and not self._depth:
                continue
            (hidden if self._depth else kept).append(text[position : tag.start()])
            self._depth += -1 if tag[1] else 1
            position = tag.end()
        if self._depth:
            return [*kept, ""], [*hidden, text[position:]]
        return [*kept, text[position:]], hidden
