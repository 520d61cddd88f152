"""Whether each fact reaches sessions, how, and why."""

from typing import Literal, NamedTuple

from orchestrator.hook import snapshots
from orchestrator.hook.injection import Teller
from orchestrator.hook.lines import Trees, all_exist
from orchestrator.hook.snapshot_shape import Group
from orchestrator.hook.state import Given
from orchestrator.memory import paths
from orchestrator.memory.lookup import state_in_words
from orchestrator.memory.root import ProjectMemory
from orchestrator.recall import triggers
from orchestrator.recall.ranking import FADE_SECONDS, Ranking
from orchestrator.store.facts import Fact
from orchestrator.store.installation import Installation
from orchestrator.text.triggers import parse

Way = Literal["start", "trigger", "search", "none"]
_AT_START: dict[Group, str] = {
    "pinned": "you pinned it",
    "rule": "it is your rule",
    "general": "it is your rule for every project",
    "habit": "you often ask for it",
    "note": "there is room for it",
}


class Delivery(NamedTuple):
    way: Way
    reason: str


class Deliveries:
    """What the hooks would do for a session that starts now in these working trees."""

    def __init__(self, memory: ProjectMemory, trees: Trees) -> None:
        self._trees = trees
        self._snapshot = snapshots.load(memory.data_dir, memory.project.root)
        told = Teller(self._snapshot, Given(), trees).unseen()[1]
        self._at_start = {id_: line for line in told for id_ in line["ids"]}
        ranking = Ranking(memory)
        self.ranked = {id_: each for each in ranking.entries() for id_ in each.line["ids"]}
        self.outer_checks = ranking.outer_checks()
        self.outer_rules = {  # In a submodule: each with the memory that it comes from.
            id_: (scope, ranking.facts[id_])
            for id_, scope in ranking.scopes.items()
            if scope not in (memory, memory.shared)
        }
        self._triggered = {fact.id for fact in triggers.having_one(ranking.facts.values())}
        installation = Installation.load(memory.data_dir)
        self._lacks_tool_hooks = bool(installation.since) and not installation.tool_hosts

    def of(self, fact: Fact) -> Delivery:
        way, reason = self._of(fact)
        if (outer := self.outer_rules.get(fact.id)) and outer[1] is fact:
            reason += f"; it is kept in the repository around this one, {outer[0].project.root}"
        return Delivery(way, reason)

    def _of(self, fact: Fact) -> Delivery:
        if reason := self._why_never(fact):
            return Delivery("none", reason)
        if line := self._at_start.get(fact.id):
            return Delivery("start", _AT_START[line["group"]])
        why_not = self._why_not_at_start(fact)
        if trigger := self._trigger(fact):
            return Delivery("trigger", f"{trigger}; {why_not}")
        if fact.id in self._triggered and self._lacks_tool_hooks:
            return Delivery("search", f"{why_not}, and its trigger needs `afterword install`")
        return Delivery("search", why_not)

    def _why_never(self, fact: Fact) -> str:
        if fact.retired_as:
            return f"it was {state_in_words(fact.retired_as)}"
        if not fact.trusted:
            return "it is untrusted, and waits in `afterword review`"
        if fact.kind == "ask":
            return "you have not asked for it often enough to make it a habit"
        if self._snapshot and not self._snapshot.get("enabled"):
            return "recall.enabled is false"
        ranked = self.ranked.get(fact.id)
        named = ranked.line.get("paths", []) if ranked else paths.named(fact)
        gone = [path for path in named if not all_exist([path], self._trees)]
        return f"a path that it names is gone: {', '.join(gone)}" if gone else ""

    def _why_not_at_start(self, fact: Fact) -> str:
        if fact.id not in self.ranked:
            return "it is not consolidated yet"
        if self.ranked[fact.id].has_faded:
            return f"it has not been used for {FADE_SECONDS // 86_400} days"
        return "there is no room for it at the start"

    def _trigger(self, fact: Fact) -> str:
        """When a hook brings the fact, in words."""
        moments = []
        if fact.id in self._triggered and self._snapshot.get("tool_calls") and not self._lacks_tool_hooks:
            if glob := triggers.path_of(fact):
                moments.append(f"a call touches {glob}")
            if words := triggers.command_of(fact):
                moments.append(f"a call runs `{' '.join(words)}`")
            if triggers.error_of(fact):
                moments.append("an output shows its error")
        when = parse(fact.applies_when)
        if when and when.about == "topic" and self._snapshot.get("per_prompt"):
            moments.append(f"a prompt is about {when.value}")
        return f"when {', or '.join(moments)}" if moments else ""
