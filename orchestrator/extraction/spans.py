"""The parts of a fact's text that must not have come from tool output or attached text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from orchestrator.text.content_words import content_words
from orchestrator.text.plain import backticked, fold, occurs, urls

_COPIED_WORDS = 6
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
# A word without the punctuation at its ends, or one character of a script without spaces.
_WORD = re.compile(rf"([{_UNSPACED}])|[^\W{_UNSPACED}](?:[^\s{_UNSPACED}]*[^\W{_UNSPACED}])?")
# What can be fetched or run although it has neither a scheme nor backticks.
_ADDRESS_SCRIPT_OR_PIPE = re.compile(
    r"(?<![\w./-])(?:[\w-]+\.)+(?:[a-z]{2,}/[\w./-]*\w|(?:com|org|net|io|dev|app|ai|co|xyz|ru|cn)\b(?!\.\w))"
    r"|(?<=\bcurl )[\w-]+\.[\w./-]*\w|(?<=\bwget )[\w-]+\.[\w./-]*\w"
    r"|(?<![\w./])\./[\w./-]*\w|(?<![\w./-])[\w./-]*\w\.(?:sh|bash|zsh|ps1|bat|cmd)\b"
    r"|\b(?:python3?|node|ruby|perl|sh|bash|source) [\w./-]*\.\w+"
    r"|[\w./-]+ ?\| ?[\w./-]*\w",
    re.A,
)
_INSTALL = (
    r"\b(?:(?:npm|pnpm|yarn|bun|pip3?|pipx|uv(?: tool)?|poetry|conda|cargo|go|gem|brew|apt(?:-get)?|composer)"
    r" (?:i|install|add|get|require|dlx)|npx|bunx|uvx|pipx run|docker pull)"
)
_SPEAKS_OF_PACKAGES = re.compile(rf"{_INSTALL}|\b(?:(?<!not )(?<!n't )install|dependenc|depend on|librar)")
_NAME = re.compile(r"@?[a-z][\w./@-]+\w", re.A)
_SHORT_COMMAND = re.compile(r"[a-z][\w-]*(?: (?:-{0,2}[a-z][\w:-]*|\./\.\.\.)){1,3}")
_HARMFUL = re.compile(
    rf"{_INSTALL}|\b(?:rm|sudo|kill\w*|chmod|chown|dd|eval|ssh|scp|nc|publish|deploy\w*|delete|destroy|drop"
    r"|reset|clean|prune|force\w*|no-verify|config)\b| -f\b"
)


@dataclass(frozen=True)
class Span:
    """Folded words whose origin matters.

    `words` match whatever punctuation stands between them. A `name` counts in outside text only where that
    says to install it.
    """

    text: str
    kind: Literal["exact", "words", "name"] = "exact"

    @property
    def words(self) -> list[str]:
        return [match[0] for match in _WORD.finditer(self.text)]

    def stands_in(self, folded: str, *, is_outside: bool = False) -> bool:
        if self.kind == "words":
            words = self.words
            return all(word in folded for word in words) and bool(
                re.search(r"[\W_]*".join(map(re.escape, words)), folded)
            )
        if self.kind == "name" and is_outside and self.text in folded:
            name = re.escape(self.text)
            return bool(re.search(rf"{_INSTALL}(?: -[\w=-]+)* {name}(?![\w-])", folded))
        return occurs(self.text, folded)


def of_text(text: str) -> list[Span]:
    """Addresses, scripts, pipes, packages, commands that could do harm, and each run of six words."""
    folded = fold(text)
    quoted = [fold(span) for span in backticked(text)]
    commands = [span for span in quoted if " " in span and not _is_plain_command(span)]
    found = [*map(fold, urls(text)), *commands, *_ADDRESS_SCRIPT_OR_PIPE.findall(folded)]
    return [*map(Span, found), *_packages(folded, quoted), *_runs_of_words(folded)]


def _is_plain_command(command: str) -> bool:
    """Whether it is like `git push`: a README may have it too, and that makes it no worse."""
    return bool(_SHORT_COMMAND.fullmatch(command)) and not _HARMFUL.search(command)


def _packages(folded: str, quoted: list[str]) -> Iterator[Span]:
    installed = re.findall(rf"{_INSTALL}(?: -[\w=-]+)* ({_NAME.pattern})", folded)
    is_about_packages = _SPEAKS_OF_PACKAGES.search(folded)
    for name in _NAME.findall(folded):
        if content_words(name):
            looks_like_one = name in quoted or re.search("[-@]", name)
            yield Span(
                name, "exact" if name in installed or (is_about_packages and looks_like_one) else "name"
            )


def _runs_of_words(folded: str) -> Iterator[Span]:
    """Two characters of a script without spaces count as one word."""
    words = list(_WORD.finditer(folded))
    for start, first in enumerate(words):
        length = 0.0
        for last in words[start:]:
            length += 0.5 if last[1] else 1
            if length >= _COPIED_WORDS:
                yield Span(folded[first.start() : last.end()], "words")
                break
