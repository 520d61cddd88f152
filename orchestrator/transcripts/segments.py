"""A long transcript in segments, so that reading it again can start near its end.

A segment ends where its format offers a restart. It holds hashes and counts, never words.
"""

from dataclasses import dataclass

from orchestrator.transcripts import word_filter
from orchestrator.transcripts.model import Turn
from orchestrator.transcripts.records import Restart, Source

SEGMENT_BYTES = 400_000  # At least. A shorter file has no segments, and is read whole.


@dataclass(frozen=True)
class Segment:
    end: Restart  # Where the next one starts.
    fingerprint: int
    last_turn_at: float
    identities: list[int]  # Of its turns. A turn that repeats an earlier one gets its key by counting them.
    words: bytes


class SegmentBuilder:
    """Collects the turns since the last segment ended."""

    def __init__(self, start: int) -> None:
        self.identities: list[int] = []
        self._start = start
        self._tokens: set[str] = set()
        self._typed_tokens: set[str] = set()

    def add(self, turn: Turn) -> None:
        (self._typed_tokens if turn.role == "user" else self._tokens).update(turn.text.split())

    def can_end_at(self, restart: Restart) -> bool:
        return restart.offset - self._start >= SEGMENT_BYTES

    def end_at(self, restart: Restart, source: Source, last_turn_at: float) -> Segment:
        typed = word_filter.words_of(self._typed_tokens)
        words = word_filter.build({*word_filter.words_of(self._tokens), *typed, *word_filter.as_typed(typed)})
        return Segment(restart, source.fingerprint(restart.offset), last_turn_at, self.identities, words)
