"""What a session starts with. The hook puts it together, since only then is it known which paths exist."""

import time
from collections.abc import Iterator
from typing import get_args

from orchestrator.hook.snapshot_shape import Line, Occasion, Snapshot, Wording
from orchestrator.memory import layout, paths, skills
from orchestrator.memory.book import LEARNED, SUMMARY, Book
from orchestrator.memory.pages import Entry
from orchestrator.memory.root import ProjectMemory
from orchestrator.recall import notes
from orchestrator.store import facts, habits
from orchestrator.store.facts import Fact
from orchestrator.store.installation import Installation
from orchestrator.text.plain import size
from orchestrator.text.templates import render

FADE_SECONDS = 90 * 86_400
_AGENT_NOTE_BYTES = 2000  # So that what agents save cannot crowd out the user's rules.
_COUNT_BYTES = 8  # Room for the number of entries that are left out.
_FRESH_FACTS = 500  # More than can ever fit.


class _Selection:
    def __init__(self, memory: ProjectMemory) -> None:
        self._memory = memory
        self.files = memory.head_files()
        self._book = Book(self.files)
        self.facts = facts.live(memory.db, memory.project.id)
        self.notes = notes.by_fact(memory)
        self.habit_sessions = habits.session_counts(memory.db, memory.project.id)

    def _candidates(self) -> Iterator[Entry]:
        """The entries that could be told, in the order in which they get room."""
        db, project = self._memory.db, self._memory.project
        for_agents = _AGENT_NOTE_BYTES
        for entry in self._book.page(LEARNED).entries():
            self.facts |= {id_: fact for id_ in entry.ids if (fact := facts.get(db, project.id, id_))}
            is_a_rule = layout.importance(entry, self.facts)[0]
            for_agents -= 0 if is_a_rule else size(entry.text)
            if is_a_rule or for_agents >= 0:
                yield entry
        for fact in facts.fresh_from_user(db, project.id, _FRESH_FACTS):
            self.facts[fact.id] = fact
            yield Entry(fact.text, (fact.id,))
        yield from self._said_again()
        if not project.is_global:
            yield from Book(self._memory.shared.head_files()).page(LEARNED).entries()
        yield from self._book.page(SUMMARY).entries()
        # A rule must not go unseen because an agent left it out of the summary.
        rules = [
            placed.entry for placed in self._book.placed() if any(map(_is_due, self.cited(placed.entry)))
        ]
        yield from sorted(rules, key=self._weight, reverse=True)

    def _weight(self, entry: Entry) -> tuple[int, int, float]:
        """Rules first, then habits by their count, then the rest; among equals, the latest."""
        standing, said_at = layout.importance(entry, self.facts)
        return standing, max(self.habit_sessions.get(id_, 0) for id_ in entry.ids), said_at

    def _said_again(self) -> Iterator[Entry]:
        """The user's facts that were merged into an entry with other words, and said again since."""
        for placed in self._book.placed():
            cited = self.cited(placed.entry)
            if len(cited) > 1 and (worded := [fact for fact in cited if fact.text == placed.entry.text]):
                for fact in cited:
                    if fact.source == "user" and fact.said_at > worded[0].said_at:
                        yield Entry(fact.text, (fact.id,))

    def told(self, entry: Entry) -> str:
        """The entry's text, and the notes on its facts."""
        return entry.text + "".join(dict.fromkeys(self.notes.get(id_, "") for id_ in entry.ids))

    def cited(self, entry: Entry) -> list[Fact]:
        return [self.facts[id_] for id_ in entry.ids if id_ in self.facts]

    def _has_faded(self, entry: Entry) -> bool:
        cited = self.cited(entry)
        return bool(cited) and all(
            not fact.protected and time.time() - fact.used_at > FADE_SECONDS for fact in cited
        )

    def fitting(self, room: int) -> tuple[list[Entry], int]:
        """The entries that fit, each fact once, and how many of memory's entries are not among them."""
        chosen: dict[str, Entry] = {}
        included: set[str] = set()
        candidates = list(self._candidates())
        for entry in candidates:
            if entry.text in chosen:
                included.update(entry.ids)
            elif (
                not included.issuperset(entry.ids)
                and (needed := size(self.told(entry)) + 3) <= room
                and not self._has_faded(entry)
            ):
                chosen[entry.text] = entry
                included.update(entry.ids)
                room -= needed
        everything = [
            *(placed.entry for placed in self._book.placed()),
            *self._book.page(LEARNED).entries(),
            *candidates,
        ]
        return list(chosen.values()), len(
            {entry.ids[0] for entry in everything if not included.issuperset(entry.ids)}
        )


def _is_due(fact: Fact) -> bool:
    """Whether every session needs it: a rule, a habit, or another fact of the user's with no `when`."""
    return fact.protected or fact.is_request or (fact.is_users and not fact.applies_when)


def _native_to(cited: list[Fact]) -> str | None:
    hosts = {fact.native for fact in cited}
    return hosts.pop() if len(hosts) == 1 else None


def _wording(
    memory: ProjectMemory, approved_skills: list[str], *, has_habits: bool
) -> dict[Occasion, Wording]:
    command = Installation.load(memory.data_dir).command

    def part(name: str, occasion: Occasion) -> str:
        return render(
            "context.md",
            part=name,
            occasion=occasion,
            root=memory.root,
            command=command,
            skills=approved_skills,
            has_habits=has_habits,
        )

    return {
        occasion: Wording(
            opening=part("opening", occasion),
            after_count=part("after_count", occasion),
            closing=part("closing", occasion),
        )
        for occasion in get_args(Occasion)
    }


def build(memory: ProjectMemory, max_bytes: int) -> Snapshot:
    """The part of a snapshot from which `hook.injection.compose` makes the text."""
    selection = _Selection(memory)
    approved = [skill.name for skill in skills.of(memory, selection.files) if skill.approved][:10]
    wording = _wording(memory, approved, has_habits=bool(selection.habit_sessions))
    longest = wording["partial"]
    around_entries = size(longest["opening"] + longest["after_count"] + longest["closing"]) + _COUNT_BYTES
    entries, left_out = selection.fitting(max_bytes - around_entries)
    lines = [
        Line(
            text=selection.told(entry),
            ids=list(entry.ids),
            native=_native_to(selection.cited(entry)),
            paths=[path for fact in selection.cited(entry) for path in paths.named(fact)],
        )
        for entry in entries
    ]
    return Snapshot(
        wording=wording, entries=lines, left_out=left_out, notes=selection.notes, max_bytes=max_bytes
    )
