"""Taking in what a session's agent wrote to its tool's own memory, at no cost."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from orchestrator.extraction import evidence
from orchestrator.markdown import statements
from orchestrator.redact import redact
from orchestrator.store.facts import Claim
from orchestrator.text import clean
from orchestrator.transcripts.model import Turn


def claims(
    exchange: list[Turn], tool: str, thread_id: str, whole_session: Callable[[], Iterable[Turn]]
) -> list[Claim]:
    """They are the assistant's words, and pass the same check: it may have copied them from a web page."""
    found = []
    for turn in exchange:
        text = redact(clean(turn.saves or ""))
        blocks = statements(text)
        proposals: list[object] = [
            {"kind": "reference", "text": block, "quotes": [block]} for block in blocks
        ]
        checked = evidence.check(
            proposals, [replace(turn, role="assistant", text="\n".join(blocks))], thread_id, whole_session
        )
        found += [replace(claim, fact=replace(claim.fact, native=tool)) for claim in checked.claims]
    return found
