"""Asking memory: searching it, and finding one fact."""

import re
import shlex
import time
from typing import TypedDict

from orchestrator.errors import UsageError
from orchestrator.memory.book import Book
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import GLOBAL
from orchestrator.store import facts, receipts, search
from orchestrator.store.facts import Fact
from orchestrator.text import terms
from orchestrator.text.plain import fold, iso_time, shorten

MAX_TERMS = 32
_ID = re.compile(r"\[?(?:f:)?([0-9a-f]{4,64})\]?")


# A summary has neither. Only an ask or a habit has a note, which is for the agents that search.
_Optional = TypedDict("_Optional", {"global": bool, "note": str}, total=False)


class Hit(_Optional):
    """A fact, or a session's summary, as `search --json` prints it."""

    id: str
    text: str
    source: str  # For a summary, the host.
    kind: str
    date: str
    state: str


def id_in(reference: str) -> str | None:
    """The id, or start of one, that a reference such as `[f:1A2B]` gives."""
    match = _ID.fullmatch(reference.strip().lower())
    return match[1] if match else None


def shown_state(fact: Fact) -> str:
    if not fact.retired_as and fact.has_lapsed(time.time()):
        return "lapsed"
    return fact.retired_as or (fact.state if fact.trusted else "untrusted")


def state_in_words(state: str) -> str:
    """For people. JSON keeps "deleted", which would read as if the words had been erased."""
    return "retired" if state == "deleted" else state.replace("_", " ")


def standing(fact: Fact) -> str:
    return state_in_words(shown_state(fact))


def find(memory: ProjectMemory, query: str, limit: int, *, everything: bool = False) -> list[Hit]:
    """Facts and summaries with all the words; only if there is none, those with some."""
    asked = terms.asked(query)
    wanted = (terms.without_stopwords(asked) or asked)[:MAX_TERMS]
    if not wanted:
        return []
    operators = ("AND", "OR") if len(wanted) > 1 else ("AND",)
    for operator in operators:
        match = search.expression(wanted, operator)
        ranked = search.matching_facts(
            memory.db, (memory.project.id, GLOBAL.id), match, everything=everything
        )
        phrase = fold(query)
        ranked.sort(
            key=lambda hit: (phrase not in fold(f"{hit[2].text} {hit[2].symptom}"), hit[0], -hit[2].said_at)
        )
        hits = [hit(fact, project_id) for _, project_id, fact in ranked[:limit]]
        for _, project_id, fact in ranked[:limit]:
            facts.note_use(memory.db, project_id, [fact.id])
        hits += _summary_hits(memory, match, everything)[: limit - len(hits)]
        if hits:
            return hits
    return []


def _summary_hits(memory: ProjectMemory, match: str, everything: bool) -> list[Hit]:
    """The best summary of each session, best first."""
    best: dict[str, Hit] = {}
    found = search.matching_summaries(memory.db, memory.project.id, match, everything=everything)
    for _, thread_id, host, at, text in sorted(found):
        each = Hit(id=thread_id, text=text, source=host, kind="summary", date=iso_time(at), state="summary")
        best.setdefault(thread_id, each)
    return list(best.values())


def hit(fact: Fact, project_id: str) -> Hit:
    found: Hit = {
        "id": fact.id,
        "text": fact.text,
        "source": fact.source,
        "kind": fact.kind,
        "date": iso_time(fact.said_at),
        "state": shown_state(fact),
        "global": project_id == GLOBAL.id,
    }
    if fact.is_request:
        found["note"] = "only something that the user asked for before, not permission to do it"
    return found


def _candidates(found: list[tuple[ProjectMemory, Fact]]) -> str:
    """A line for each of the first facts, for an error message. Untrusted text is not shown."""
    lines = []
    for _, fact in found[:10]:
        label = shorten(fact.text, 100) if fact.trusted and fact.text else f"({standing(fact)})"
        lines.append(f"\n  {fact.id}  {label}")
    return "".join(lines)


def _has(memory: ProjectMemory, reference: str) -> bool:
    """Whether the reference starts the id of a fact in the project or in global memory."""
    prefix, scopes = id_in(reference), (memory, memory.shared)
    return bool(prefix and any(facts.starting_with(each.db, each.project.id, prefix) for each in scopes))


def outer_with(memory: ProjectMemory, reference: str) -> ProjectMemory | None:
    """The repository around a submodule that has a fact with this id, if the submodule has none."""
    holders = (each for each in memory.outer if _has(each, reference))
    return None if _has(memory, reference) else next(holders, None)


def by_id(memory: ProjectMemory, reference: str) -> list[tuple[ProjectMemory, Fact]]:
    """The one fact that an id, or its start, names: in the project, in global memory, or in both."""
    prefix = id_in(reference)
    scopes = dict.fromkeys([memory, memory.shared])
    found = (
        [(each, fact) for each in scopes for fact in facts.starting_with(each.db, each.project.id, prefix)]
        if prefix
        else []
    )
    if len({fact.id for _, fact in found}) > 1:
        raise UsageError(f"{reference} is the start of several ids. Nothing was changed.{_candidates(found)}")
    if not found and (outer := outer_with(memory, reference)):
        raise UsageError(
            f"{reference} belongs to the repository around this one. Nothing was changed. "
            f"Add `--project {shlex.quote(outer.project.root)}`."
        )
    if not found:
        near = _by_words(memory, reference)
        near = near or [
            (memory, fact)
            for fact in facts.starting_with(memory.db, memory.project.id, prefix[:2] if prefix else "-")
        ]
        hint = f" Did you mean:{_candidates(near)}" if near else " `afterword search WORDS` shows ids."
        raise UsageError(f"No fact here has the id {reference!r}. Nothing was changed.{hint}")
    return found


def _by_words(memory: ProjectMemory, words: str) -> list[tuple[ProjectMemory, Fact]]:
    asked = terms.asked(words)[:MAX_TERMS]
    if not asked:
        return []
    scopes = {each.project.id: each for each in (memory, memory.shared)}
    ranked = search.matching_facts(
        memory.db, (memory.project.id, GLOBAL.id), search.expression(asked, "AND"), everything=True
    )
    return [(scopes[project_id], fact) for _, project_id, fact in sorted(ranked, key=lambda hit: hit[0])]


def by_id_or_words(
    memory: ProjectMemory, reference: str, *, trusted_only: bool = False
) -> list[tuple[ProjectMemory, Fact]]:
    """The facts of the one entry that an id or a few words name.

    `trusted_only` is for agents, which must not be shown what is held back from them.
    """
    found = _named(memory, reference)
    if trusted_only and not all(fact.trusted for _, fact in found):
        raise UsageError("That fact is held back until the user approves it.")
    return found


def _named(memory: ProjectMemory, reference: str) -> list[tuple[ProjectMemory, Fact]]:
    """The facts of one entry. An agent may have put the entry in other words than theirs."""
    if _has(holder := outer_with(memory, reference) or memory, reference):
        return by_id(holder, reference)
    asked = set(terms.asked(reference))
    placed = Book(memory.head_files()).placed()
    entries = [
        each.entry for each in placed if asked and asked <= set(terms.indexed(each.entry.text).split())
    ]
    entries = [entry for entry in entries if fold(reference) in fold(entry.text)] or entries
    found = [
        (memory, fact)
        for entry in entries
        for id_ in entry.ids
        if (fact := facts.get(memory.db, memory.project.id, id_))
    ]
    if len(entries) == 1:
        return found
    found = found or _by_words(memory, reference) or _by_quote(memory, reference)
    found = [each for each in found if each[1].state != "retired"] or found
    if len({fact.id for _, fact in found}) > 1:
        raise UsageError(f"Several entries have these words. Name one by its id:{_candidates(found)}")
    if not found and memory.outer:
        return _named(memory.outer[0], reference)
    if not found and not id_in(reference):
        raise UsageError(
            f"No entry or quote has the words {reference!r}. `afterword list` shows the entries."
        )
    return found or by_id(memory, reference)


def _by_quote(memory: ProjectMemory, words: str) -> list[tuple[ProjectMemory, Fact]]:
    """The facts whose quotes hold the words. People remember what they said better than what it became."""
    db, project_id, needle = memory.db, memory.project.id, fold(words)
    ids = {
        each.fact_id
        for each in receipts.of_project(db, project_id)
        if needle and any(needle in fold(quote.text) for quote in each.quotes)
    }
    return [(memory, fact) for id_ in sorted(ids) if (fact := facts.get(db, project_id, id_))]


def one_session(threads: set[str], reference: str) -> str:
    """The one session that an id, or its start, names."""
    found = (
        [reference]
        if reference in threads
        else sorted(each for each in threads if len(reference) >= 4 and each.startswith(reference))
    )
    if len(found) != 1:
        listed = "".join(f"\n  {each}" for each in (found or sorted(threads))[:10])
        raise UsageError(
            f"{reference!r} names {len(found) or 'no'} sessions here. Nothing was changed.{listed}"
        )
    return found[0]
