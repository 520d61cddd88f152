"""The commands that ask memory: search, show, why, history and recap."""

from typing import TypedDict

from orchestrator.memory import browsing, explaining, lookup
from orchestrator.memory import history as past
from orchestrator.memory.explaining import Explanation
from orchestrator.memory.history import RevisionReport
from orchestrator.memory.lookup import Hit
from orchestrator.memory.recap import of_sessions
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import facts, sessions


class Shown(TypedDict):
    uri: str
    text: str


class Recap(TypedDict):
    recap: str


def search(memory: ProjectMemory, query: str, limit: int, *, everything: bool = False) -> list[Hit]:
    return lookup.find(memory, query, limit, everything=everything)


def show(memory: ProjectMemory, uri: str) -> Shown:
    return Shown(uri=uri, text=browsing.show(memory, uri))


def why(memory: ProjectMemory, entry: str) -> list[Explanation]:
    """The evidence for each fact of an entry. Being asked about keeps a fact from fading."""
    found = lookup.by_id_or_words(memory, entry)
    for scope, fact in found:
        facts.note_use(scope.db, scope.project.id, [fact.id])
    return [explaining.explain(scope, fact) for scope, fact in found]


def history(memory: ProjectMemory, revision: int | None, limit: int) -> list[RevisionReport]:
    """The one revision that is named, or else the latest ones, newest first."""
    return past.latest(memory, limit) if revision is None else [past.one(memory, revision)]


def recap(memory: ProjectMemory, session: str | None, max_bytes: int) -> Recap:
    """What happened in one session, or in all of the project's."""
    chosen = sessions.of_project(memory.db, memory.project.id)
    if session:
        thread_id = lookup.one_session({each.thread_id for each in chosen}, session)
        chosen = [each for each in chosen if each.thread_id == thread_id]
    return Recap(recap=of_sessions(memory.db, chosen, max_bytes))
