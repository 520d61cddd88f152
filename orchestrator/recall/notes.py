"""What a session is told beside an entry: whose it is, a habit's count, a quote, what speaks against it."""

import re
from collections import defaultdict

from orchestrator.memory import conflicts
from orchestrator.memory.book import Book
from orchestrator.memory.conflicts import Pair
from orchestrator.memory.control import entry_text
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import doubts, facts, habits, objections
from orchestrator.store.facts import Fact
from orchestrator.text.plain import count, shorten, size

_QUOTED_CHARACTERS = 200
_AUTHOR_CHARACTERS = 40
_CONFLICT_BYTES = 2000  # So that an agent which sees conflicts everywhere cannot crowd out the user's rules.
# The text around the entries says this of every habit. These get it in their own line too.
_WEIGHTY = re.compile(
    r"commit|push|merg|rebas|delet|remov|deploy|publish|releas|\bship|\bPRs?\b|pull request", re.I
)


def by_fact(memory: ProjectMemory) -> dict[str, str]:
    """The text that follows each fact that has a note, by the fact's id."""
    db, project_id = memory.db, memory.project.id
    notes: dict[str, str] = defaultdict(str)
    for fact in _from_teammates(memory):
        notes[fact.id] += f" (from a teammate, {shorten(fact.author or '', _AUTHOR_CHARACTERS)})"
    for id_, sessions in habits.session_counts(db, project_id).items():
        habit = facts.get(db, project_id, id_)
        warning = "; offer it, never do it unasked" if habit and _may_have_consequences(habit.text) else ""
        notes[id_] += f" (habit: asked for in {count(sessions, 'session')}{warning})"
    for id_, words in doubts.loose_quotes(db, project_id).items():
        notes[id_] += f" (The user's words: {_quoted(words)})"
    for each in objections.waiting(db, project_id):
        if each.quote:
            who = "The user" if each.speaker == "user" else "An agent"
            notes[each.fact_id] += f" ({who} said later: {_quoted(each.quote)})"
    for id_, note in _on_conflicts(memory).items():
        notes[id_] += note
    return dict(notes)


def _from_teammates(memory: ProjectMemory) -> list[Fact]:
    """Those of the project and of global memory, unless the user has said the same in either."""
    db, scopes = memory.db, dict.fromkeys([memory.shared.project.id, memory.project.id])
    theirs = {fact.id: fact for scope in scopes for fact in facts.from_teammates(db, scope)}
    entries = [placed.entry for placed in Book(memory.head_files()).placed()] if theirs else []
    merged = {id_: entry.ids for entry in entries for id_ in entry.ids}

    def is_users_too(id_: str) -> bool:
        same = (facts.get(db, scope, each) for each in merged.get(id_, [id_]) for scope in scopes)
        return any(fact and fact.is_users and fact.state != "retired" for fact in same)

    return [fact for fact in theirs.values() if not is_users_too(fact.id)]


def _may_have_consequences(text: str) -> bool:
    """The verbs are English, so a text with other letters is taken to have one."""
    return bool(_WEIGHTY.search(text)) or any(each.isalpha() and not each.isascii() for each in text)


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
