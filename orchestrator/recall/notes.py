"""What a session is told beside an entry: the user's own words, and an entry that may contradict it."""

from orchestrator.memory import conflicts
from orchestrator.memory.conflicts import Pair
from orchestrator.memory.control import entry_text
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import doubts
from orchestrator.text.plain import shorten, size

_QUOTED_CHARACTERS = 200
_CONFLICT_BYTES = 2000  # So that an agent which sees conflicts everywhere cannot crowd out the user's rules.


def by_fact(memory: ProjectMemory) -> dict[str, str]:
    """The text that follows each fact that has a note, by the fact's id."""
    notes = _on_conflicts(memory)
    for id_, words in doubts.loose_quotes(memory.db, memory.project.id).items():
        notes[id_] = f" (The user's words: {_quoted(words)}){notes.get(id_, '')}"
    return notes


def _on_conflicts(memory: ProjectMemory) -> dict[str, str]:
    """At most one note for a fact. The latest conflicts get room first."""
    pairs = [pair for scope in dict.fromkeys([memory, memory.shared]) for pair in conflicts.waiting(scope)]
    notes: dict[str, str] = {}
    room = _CONFLICT_BYTES
    for pair in sorted(pairs, key=lambda pair: (pair.newer.said_at, pair.older.said_at), reverse=True):
        id_, note = _on_weaker(pair)
        if id_ not in notes and size(note) <= room:
            notes[id_] = note
            room -= size(note)
    return notes


def _on_weaker(pair: Pair) -> tuple[str, str]:
    """The id of the fact to doubt, and its note. Only the user's words cast doubt on the user's."""
    if pair.older.is_users and not pair.newer.is_users:
        words = _quoted(pair.older.text)
        return pair.newer.id, f" (This may conflict with the user's older words, which outrank it: {words})"
    return pair.older.id, f" (This may conflict with a newer entry: {_quoted(pair.newer.text)})"


def _quoted(words: str) -> str:
    """On one line, and with no quotation mark of its own that could end it."""
    return '"' + shorten(entry_text(words), _QUOTED_CHARACTERS).replace('"', "'") + '"'
