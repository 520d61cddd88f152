"""All entries of a project's memory, in the order of their claim to a session's room."""

import math
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from orchestrator.hook.check_shape import Flags
from orchestrator.hook.json_files import key
from orchestrator.hook.lines import group_of, line_of
from orchestrator.hook.snapshot_shape import Group, Line
from orchestrator.memory.book import LEARNED, SUMMARY, Book
from orchestrator.memory.pages import Entry
from orchestrator.memory.root import ProjectMemory
from orchestrator.recall import notes, triggers
from orchestrator.store import checks, facts, habits
from orchestrator.store.facts import Fact
from orchestrator.text.plain import size

FADE_SECONDS = 90 * 86_400
_AGENT_NOTE_BYTES = 2000  # Of what agents have saved, only so much comes before the summary's choice.
_STATED_SESSIONS = 2  # Stating a rule weighs as much as asking for it in so many more sessions.
_BY_STANDING: tuple[Group, ...] = ("pinned", "rule", "general", "habit", "note")


class Ranked(NamedTuple):
    line: Line
    facts: list[Fact]
    has_faded: bool  # Then only a trigger or a search brings it.


class Ranking:
    def __init__(self, memory: ProjectMemory) -> None:
        self._memory, self._now = memory, time.time()
        self.files = memory.head_files()
        self._book = Book(self.files)
        self.notes = notes.by_fact(memory)
        self.facts: dict[str, Fact] = {}  # Those that stand, global memory's included.
        self.scopes: dict[str, ProjectMemory] = {}  # Whose each of them is.
        self._sessions: dict[str, int] = {}
        self._outer_rules = [(scope, rule) for scope in reversed(memory.outer) for rule in _rules(scope)]
        for scope, rule in self._outer_rules:
            self.facts[rule.id], self.scopes[rule.id] = rule, scope
        for scope in dict.fromkeys([memory.shared, memory]):
            self._sessions |= habits.sessions_by_fact(scope.db, scope.project.id, only_users=True)
            for fact in facts.standing(scope.db, scope.project.id):
                general = self.facts.get(fact.id)
                if fact.kind != "ask" and not (general and _standing(general) > _standing(fact)):
                    self.facts[fact.id] = fact
                    self.scopes[fact.id] = scope

    def entries(self) -> list[Ranked]:
        """Pinned entries; rules and habits, by how often and how lately they were said; then the rest."""
        found: dict[str, Ranked] = {}
        included: set[str] = set()
        for entry in self._in_order_of_choice():
            if entry.text not in found and not included.issuperset(entry.ids):
                found[entry.text] = self._ranked(entry)
            included.update(entry.ids)
        pitfalls = [each for each in found.values() if each.line.get("share") == "pitfall"]
        newest = max(pitfalls, key=_said_at, default=None)
        if newest:  # It is the likeliest to be met again, so it should be known beforehand.
            newest.line.pop("waits", None)
        return sorted(found.values(), key=partial(self._claim, newest))

    def outer_checks(self) -> dict[str, Flags]:
        """The checks of the outer repositories' rules, without the globs that start at their roots."""
        found: dict[str, Flags] = {}
        for scope in reversed(self._memory.outer):
            rules = {rule.id for owner, rule in self._outer_rules if owner == scope}
            for id_, flags in checks.of_project(scope.db, scope.project.id).items():
                edit = [glob for glob in flags["edit"] if _fits_at_any_depth(glob)]
                if id_ in rules and (flags["command"] or flags["finish"] or edit):
                    found[id_] = {**flags, "edit": edit}
        return found

    def line(self, fact: Fact) -> Line:
        """A fact by itself, as a trigger brings it."""
        return self._ranked(Entry(fact.text, (fact.id,))).line

    def _claim(self, newest_pitfall: Ranked | None, ranked: Ranked) -> tuple[int, float, float]:
        group = ranked.line["group"]
        if group == "note":
            return 2, ranked is not newest_pitfall, 0
        sessions = max(self._sessions.get(fact.id, 1) for fact in ranked.facts)
        sessions += _STATED_SESSIONS * any(fact.protected for fact in ranked.facts)
        days = max(0, self._now - _said_at(ranked)) // 86_400
        return group != "pinned", -sessions / math.sqrt(days + 1), -_said_at(ranked)

    def _in_order_of_choice(self) -> Iterator[Entry]:
        """Every entry. This order settles a fact's wording, and the rank of advice."""
        for_agents, overflow = _AGENT_NOTE_BYTES, []
        for entry in self._book.page(LEARNED).entries():
            for_agents -= 0 if any(fact.protected for fact in self._cited(entry)) else size(entry.text)
            if for_agents >= 0:
                yield entry
            else:
                overflow.append(entry)
        pending = [fact for fact in self.facts.values() if fact.state == "pending"]
        for fact in sorted(pending, key=lambda fact: -fact.said_at):
            if fact.is_users or fact.pinned:
                yield Entry(fact.text, (fact.id,))
        placed = [placed.entry for placed in self._book.placed()]
        yield from self._said_again(placed)
        yield from (Entry(rule.text, (rule.id,)) for _, rule in self._outer_rules)
        if not self._memory.project.is_global:
            yield from Book(self._memory.shared.head_files()).page(LEARNED).entries()
        yield from self._book.page(SUMMARY).entries()
        yield from sorted([*placed, *overflow], key=self._users_and_latest, reverse=True)

    def _users_and_latest(self, entry: Entry) -> tuple[bool, float]:
        cited = self._cited(entry)
        return any(fact.is_users for fact in cited), max((fact.said_at for fact in cited), default=0)

    def _said_again(self, entries: list[Entry]) -> Iterator[Entry]:
        """The user's facts that were merged into an entry with other words, and said again since."""
        for entry in entries:
            cited = self._cited(entry)
            if len(cited) > 1 and (worded := [fact for fact in cited if fact.text == entry.text]):
                for fact in cited:
                    if fact.is_users and fact.said_at > worded[0].said_at:
                        yield Entry(fact.text, (fact.id,))

    def _cited(self, entry: Entry) -> list[Fact]:
        return [self.facts[id_] for id_ in entry.ids if id_ in self.facts]

    def _group(self, fact: Fact) -> Group:
        is_global = self.scopes[fact.id].project.is_global
        return group_of(fact.kind, fact.source, fact.protected, fact.pinned, is_global)

    def _ranked(self, entry: Entry) -> Ranked:
        cited = self._cited(entry)
        group: Group = min(map(self._group, cited), key=_BY_STANDING.index, default="note")
        text = entry.text + "".join(dict.fromkeys(self.notes.get(id_, "") for id_ in entry.ids))
        paths = "\n".join(fact.paths for fact in cited if fact.paths)
        hosts = {fact.native for fact in cited}
        line = line_of(text, list(entry.ids), group, paths, hosts.pop() if len(hosts) == 1 else None)
        line["version"] = key(f"{group in ('note', 'habit')} {entry.text}")[:10]
        if cited and group == "note":
            line["share"] = cited[0].kind
        has_trigger = cited and (cited[0].applies_when or cited[0].symptom)  # Most have none.
        if has_trigger and group != "pinned" and all(map(triggers.can_wait, cited)):
            line["waits"] = True
        is_unused = all(self._now - fact.used_at > FADE_SECONDS for fact in cited)
        return Ranked(line, cited, has_faded=bool(cited) and is_unused and group in ("note", "habit"))


def _rules(outer: ProjectMemory) -> Iterator[Fact]:
    """The user's rules in a repository around a submodule. Their paths mean nothing inside it."""
    for fact in facts.standing(outer.db, outer.project.id):
        if group_of(fact.kind, fact.source, fact.protected, pinned=False, is_global=False) == "rule":
            is_for_a_path = (fact.applies_when or "").startswith("path:")
            yield replace(fact, paths=None, applies_when=None if is_for_a_path else fact.applies_when)


def _fits_at_any_depth(glob: str) -> bool:
    return glob.startswith("**/") or "/" not in glob.rstrip("/")


def _standing(fact: Fact) -> tuple[bool, bool]:
    return fact.pinned, fact.protected


def _said_at(ranked: Ranked) -> float:
    return max(fact.said_at for fact in ranked.facts)
