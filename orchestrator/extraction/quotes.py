"""Finding an agent's quotes in the turns that it was shown."""

from orchestrator.extraction.spans import Span
from orchestrator.store.facts import MIN_QUOTE_CHARACTERS, SOURCES, Quote
from orchestrator.text.plain import fold, holds_literal, shorten
from orchestrator.text.redaction import REDACTED, redact
from orchestrator.transcripts.clipping import CUT
from orchestrator.transcripts.model import Turn

MAX_QUOTE_CHARACTERS = 2000


class Rejected(Exception):
    """One item of a reply does not pass. The message is the reason, as the log names it."""


class Shown:
    """The turns of one prompt."""

    def __init__(self, turns: list[Turn]) -> None:
        self.turns = turns
        self._folded = [(turn, fold(turn.text)) for turn in turns]

    def holds(self, excerpt: str) -> bool:
        return any(fold(excerpt) in folded for _, folded in self._folded)

    def holds_literal(self, literal: str) -> bool:
        return any(holds_literal(turn.text, literal, folded) for turn, folded in self._folded)

    def was_typed(self, span: Span) -> bool:
        return any(turn.role == "user" and span.stands_in(folded) for turn, folded in self._folded)

    def holder(self, quote: str) -> Turn:
        """The most trusted turn that holds a quote; of those, the latest."""
        needle = fold(quote)
        holders = [turn for turn, folded in self._folded if needle and needle in folded]
        if not holders:
            raise Rejected("quote_not_found")
        return min(holders, key=lambda turn: (SOURCES.index(turn.role), -turn.at))

    def source(self, quote: str) -> Turn:
        """The holder of a quote that carries a claim. A short one must be all that the user typed."""
        holder, needle = self.holder(quote), fold(quote)
        if len(needle) >= MIN_QUOTE_CHARACTERS:
            return holder
        whole = [turn for turn, folded in self._folded if turn.role == "user" and folded == needle]
        if not whole:
            raise Rejected("quote_too_short")
        return whole[-1]


def stored(quote: str, holder: Turn) -> Quote:
    return Quote(shorten(redact(quote), MAX_QUOTE_CHARACTERS), holder.role, holder.key)


def pieces(text: str) -> list[str]:
    """The parts of a text that stand in the raw session, where there are neither cuts nor redactions."""
    return text.replace(CUT.strip(), REDACTED).split(REDACTED)


def span_of(quote: str) -> Span:
    """What to look for in the raw session."""
    return Span(max(map(fold, pieces(quote.removesuffix("…"))), key=len))
