"""Leaving out what the user wrote between <private> and </private>."""

import re

from orchestrator.text.redaction import REDACTED

_TAG = re.compile(r"<(/?)private\s*>", re.I)
_MIN_ECHO_CHARACTERS = 6  # Anything shorter stands in too many other places.


def without_private(text: str) -> str:
    return PrivateSpans().remove(text)


class PrivateSpans:
    """The private spans of one conversation, which an agent may repeat later without the tags."""

    def __init__(self) -> None:
        self.lines: set[str] = set()
        self._depth = 0

    def remove(self, text: str, *, continues: bool = False, is_typed: bool = True) -> str:
        """The text without its spans and without any line of an earlier one; empty if nothing is left.

        An unclosed tag runs to the end of the text, and on through a text that `continues` the turn.
        """
        self._depth = self._depth if continues else 0
        if not self._depth and not self.lines and not _TAG.search(text):
            return text
        kept, hidden = self._split(text)
        if is_typed:
            lines = (line.strip() for span in hidden for line in span.split("\n"))
            self.lines.update(line for line in lines if len(line) >= _MIN_ECHO_CHARACTERS)
        if hidden and not "".join(kept).strip():
            return ""
        text = REDACTED.join(kept)
        for line in sorted(self.lines, key=len, reverse=True):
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
