"""Cutting the unread turns of a session into prompts of bounded size."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from orchestrator.text.plain import size
from orchestrator.text.templates import json_line
from orchestrator.transcripts.condense import shown
from orchestrator.transcripts.model import Turn


@dataclass(frozen=True)
class Chunk:
    turns: list[Turn]
    lead: Turn | None  # The assistant's last words before it, which its first turn may answer.
    bytes: int


@dataclass(frozen=True)
class _Waiting:
    turn: Turn
    lead: Turn | None
    bytes: int


class Chunker:
    """Reads no further ahead than one chunk. A turn larger than the limit is a chunk by itself."""

    def __init__(
        self, turns: Iterable[Turn], is_unread: Callable[[Turn], bool], limit: int, boundary: int = 0
    ) -> None:
        """With a `boundary`, that many bytes at the end are left, and so is a chunk that is not full."""
        self._boundary = boundary
        self._turns = iter(turns)
        self._is_unread = is_unread
        self._limit = limit
        self._waiting: list[_Waiting] = []
        self._last_word: Turn | None = None

    def peek(self) -> Chunk | None:
        self._fill()
        if not self._waiting:
            return None
        taken = self._waiting[: self._cut()]
        if sum(item.bytes for item in self._waiting[len(taken) :]) < self._boundary:
            return None
        return Chunk([item.turn for item in taken], taken[0].lead, sum(item.bytes for item in taken))

    def advance(self, chunk: Chunk) -> None:
        del self._waiting[: len(chunk.turns)]

    def shrink(self, chunk: Chunk) -> bool:
        """Halve this chunk and all later ones, if it can be split at all."""
        self._limit = chunk.bytes // 2
        return len(chunk.turns) > 1

    def _fill(self) -> None:
        held = sum(item.bytes for item in self._waiting)
        while held <= self._limit + self._boundary and (turn := next(self._turns, None)):
            if self._is_unread(turn):
                self._waiting.append(_Waiting(turn, self._last_word, size(json_line(shown(turn))) + 1))
                held += self._waiting[-1].bytes
            if turn.role in ("user", "assistant"):
                self._last_word = turn if turn.role == "assistant" else None

    def _cut(self) -> int:
        fitting = used = 0
        for item in self._waiting:
            used += item.bytes
            if used > self._limit:
                break
            fitting += 1
        else:
            return fitting
        roles = [item.turn.role for item in self._waiting]
        late = range(fitting, fitting // 2, -1)
        between_exchanges = (at for at in late if roles[at] == "user" and roles[at - 1] == "assistant")
        after_an_answer = (at for at in late if roles[at - 1] == "assistant")
        not_inside_a_call = (at for at in late if roles[at] != "output")
        return (
            next(between_exchanges, 0) or next(after_an_answer, 0) or next(not_inside_a_call, max(fitting, 1))
        )
