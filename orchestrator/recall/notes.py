"""What a session is told beside an entry: the user's own words, and newer entries that may contradict it."""

from orchestrator.memory import conflicts
from orchestrator.memory.control import entry_text
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import doubts
from orchestrator.text.plain import shorten

_QUOTED_CHARACTERS = 200


def by_fact(memory: ProjectMemory) -> dict[str, str]:
    """The text that follows each fact that has a note, by the fact's id."""
    notes = {
        id_: f" (The user's words: {_quoted(words)})"
        for id_, words in doubts.loose_quotes(memory.db, memory.project.id).items()
    }
    for pair in conflicts.waiting(memory):
        note = f" (This may conflict with a newer entry: {_quoted(pair.newer.text)})"
        notes[pair.older.id] = notes.get(pair.older.id, "") + note
    return notes


def _quoted(words: str) -> str:
    """On one line, and with no quotation mark of its own that could end it."""
    return '"' + shorten(entry_text(words), _QUOTED_CHARACTERS).replace('"', "'") + '"'
