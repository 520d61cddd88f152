"""Notes that a session's agent saved by itself, with `remember` or in its host's own memory.

A note that only repeats the user gives way to the fact in the user's own words.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from orchestrator.extraction import evidence
from orchestrator.extraction.origins import FindOrigins
from orchestrator.memory import control
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import facts
from orchestrator.store.facts import Claim, Retirement
from orchestrator.text.content_words import content_words
from orchestrator.text.markdown import statements
from orchestrator.text.plain import clean
from orchestrator.text.redaction import redact
from orchestrator.transcripts.model import Note, Turn

_COVERED_SHARE = 2 / 3


@dataclass(frozen=True)
class SavedNote:
    note: Note
    call: Turn
    prompt: Turn | None  # What the user said last before it.


def saved_in(turns: list[Turn]) -> Iterator[SavedNote]:
    prompt = None
    for turn, following in zip(turns, [*turns[1:], None], strict=True):
        prompt = turn if turn.role == "user" else prompt
        if turn.note and not (following and following.failed):
            yield SavedNote(turn.note, turn, prompt)


def claims_of_host_notes(
    turns: list[Turn],
    found: list[Claim],
    host: str,
    thread_id: str,
    find_origins: FindOrigins,
) -> list[Claim]:
    """Facts from the host's own memory, unless one of those `found` has the user's words for them.

    They pass the same check as a model's, since the agent may have copied them from a web page.
    """
    claims = []
    for saved in saved_in(turns):
        if saved.note.is_ours:
            continue
        texts = statements(redact(clean(saved.note.text)))
        texts = [text for text in texts if not _users_version(text, saved.prompt, found)]
        proposals: list[object] = [{"kind": "reference", "text": text, "quotes": [text]} for text in texts]
        written = replace(saved.call, role="assistant", text="\n".join(texts))
        checked = evidence.check(proposals, [written], thread_id, find_origins)
        claims += [replace(claim, fact=replace(claim.fact, native=host)) for claim in checked.claims]
    return claims


def join_remembered_notes(memory: ProjectMemory, turns: list[Turn], found: list[Claim]) -> None:
    """Supersede each note saved with `remember` by the user's own version.

    Call it inside the `changing` that stored `found`.
    """
    db, project_id = memory.db, memory.project.id
    joined = {}
    for saved in saved_in(turns):
        note = facts.get(db, project_id, facts.fact_id(control.entry_text(saved.note.text)))
        if not (saved.note.is_ours and note and note.source == "assistant" and note.state != "retired"):
            continue
        claim = _users_version(note.text, saved.prompt, found)
        successor = facts.get(db, project_id, claim.fact.id) if claim else None
        if successor and successor.state != "retired":
            joined[note.id] = Retirement("superseded", successor.id)
    control.apply_from_elsewhere(memory, [], joined, cause="join", author="user")


def _users_version(note: str, prompt: Turn | None, found: list[Claim]) -> Claim | None:
    """The closest fact from the prompt, if its facts hold most of what the note took from that prompt."""
    if prompt is None:
        return None
    taken = content_words(note) & content_words(prompt.text)
    candidates = [claim for claim in found if claim.turn_key == prompt.key and claim.fact.trusted]
    shared = [taken & content_words(f"{claim.fact.text} {claim.quotes[0].text}") for claim in candidates]
    if not taken or len(frozenset().union(*shared)) < len(taken) * _COVERED_SHARE:
        return None
    return candidates[shared.index(max(shared, key=len))]
