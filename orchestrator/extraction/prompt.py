"""The prompt of stage 1, within its budget."""

from dataclasses import dataclass
from functools import cache

from orchestrator.extraction import known
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import sessions
from orchestrator.text.plain import BYTES_PER_TOKEN, size
from orchestrator.text.templates import json_line, render
from orchestrator.transcripts.chunks import Chunk
from orchestrator.transcripts.condense import shown

_KNOWN_BYTES = (1500, 4900)  # At least and at most. Between them it follows the size of the chunk.
_EARLIER_BYTES = 4000


@cache
def _instruction_bytes() -> int:
    return size(render("extract.md", known=[""], earlier=[""], turns=[]))


@dataclass(frozen=True)
class PromptBudget:
    tokens: int

    @property
    def known(self) -> int:
        return min(_KNOWN_BYTES[1], self.tokens * BYTES_PER_TOKEN // 8)

    @property
    def earlier(self) -> int:
        return min(_EARLIER_BYTES, self.tokens * BYTES_PER_TOKEN // 8)

    @property
    def turns(self) -> int:
        whole = self.tokens * BYTES_PER_TOKEN
        return max(whole - _instruction_bytes() - self.known - self.earlier, whole // 4)


def build(memory: ProjectMemory, thread_id: str, chunk: Chunk, budget: PromptBudget) -> str:
    room = min(budget.known, max(_KNOWN_BYTES[0], chunk.bytes // 4))
    return render(
        "extract.md",
        known=known.lines(memory, chunk.turns, room),
        earlier=_earlier(memory, thread_id, chunk, budget.earlier),
        turns=[shown(turn) for turn in chunk.turns],
    )


def _earlier(memory: ProjectMemory, thread_id: str, chunk: Chunk, room: int) -> list[dict[str, object]]:
    """The words that the chunk answers, and before them as many summaries as fit."""
    session = sessions.find(memory.db, memory.project.id, thread_id)
    summaries = sessions.summaries(memory.db, session) if session else []
    before = [each for each in summaries if each.reader != "builtin" and each.until_at < chunk.turns[0].at]
    items: list[dict[str, object]] = [{"summary": summary.text} for summary in before[-3:]]
    items += [shown(chunk.lead)] if chunk.lead else []
    kept: list[dict[str, object]] = []
    for item in reversed(items):
        if (needed := size(json_line(item)) + 1) <= room:
            kept.insert(0, item)
            room -= needed
    return kept
