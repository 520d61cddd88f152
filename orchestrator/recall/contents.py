"""What a snapshot holds of memory. The hook does the last fitting, since only it knows the session."""

import json
from typing import get_args

from orchestrator.hook.blocks import fitting
from orchestrator.hook.check_shape import Check
from orchestrator.hook.lines import marked
from orchestrator.hook.snapshot_shape import Group, Line, Occasion, Snapshot, Wording
from orchestrator.memory import skills
from orchestrator.memory.root import ProjectMemory
from orchestrator.recall import triggers
from orchestrator.recall.ranking import Ranking
from orchestrator.store import checks, facts
from orchestrator.store.installation import Installation
from orchestrator.text.plain import size
from orchestrator.text.templates import render

_SPARE = 2  # Times the room. Entries drop out when their paths are gone or the host's files say them.
_SHORTEST = 30  # They fill what room is left.
_WITHDRAWN = 50  # Of each scope.


def build(memory: ProjectMemory, max_bytes: int) -> tuple[Snapshot, Snapshot]:
    """The part for a session's start and prompts, and the part for its tool calls."""
    ranking = Ranking(memory)
    approved = [skill.name for skill in skills.of(memory, ranking.files) if skill.approved][:10]
    wording = _wording(memory, approved)
    headings = {group: render("context.md", part=group) for group in get_args(Group)}
    ranked = ranking.entries()
    lines = _candidates([each.line for each in ranked if not each.has_faded], headings, max_bytes)
    withdrawn, withdrawn_before = _withdrawn(memory, ranking)
    for_sessions = Snapshot(
        wording=wording,
        headings=headings,
        entries=list(map(marked, lines)),
        left_out=len(ranked) - len(lines),
        withdrawn=withdrawn,
        withdrawn_before=withdrawn_before,
        replacement=[Line(text=render("context.md", part="replacement"), ids=["earlier"], group="withdrawn")],
        notes=ranking.notes,
    )
    triggered = triggers.having_one(ranking.facts.values())
    for_tools = Snapshot(
        wording={"reminder": wording["reminder"]},
        headings=headings,
        triggered=[json.dumps(marked(ranking.line(fact))).encode() for fact in triggered],
        triggers=triggers.index(triggered),
        checks=_checks(memory, ranking),
    )
    return for_sessions, for_tools


def _checks(memory: ProjectMemory, ranking: Ranking) -> list[Check]:
    own = checks.for_hooks(memory.db, memory.project.id)
    outer = ranking.outer_checks()
    ids = sorted(outer.keys() - {check["id"] for check in own})
    return [*own, *(Check(id=id_, rule=ranking.facts[id_].text, **outer[id_]) for id_ in ids)]


def _candidates(lines: list[Line], headings: dict[Group, str], max_bytes: int) -> list[Line]:
    """The entries that could get room in any host. A snapshot must stay small however large memory is."""
    kept = {
        id(line)
        for has_tool_hooks in {False, any("waits" in line for line in lines)}
        for line in fitting(lines, headings, _SPARE * max_bytes, has_tool_hooks=has_tool_hooks)
    }
    others = sorted((line for line in lines if id(line) not in kept), key=lambda line: size(line["text"]))
    kept.update(map(id, others[:_SHORTEST]))
    return [line for line in lines if id(line) in kept]


def _withdrawn(memory: ProjectMemory, ranking: Ranking) -> tuple[list[Line], float]:
    """The facts that an open session may hold and that no longer do, and since when the list is whole."""
    lines, whole_since = [], 0.0
    for scope in dict.fromkeys([memory, memory.shared]):
        latest = facts.lately_withdrawn(scope.db, scope.project.id, _WITHDRAWN + 1)
        if len(latest) > _WITHDRAWN:
            whole_since = max(whole_since, latest.pop().retired_at or 0)
        lines += [
            marked(Line(text=fact.text, ids=[fact.id], group="withdrawn", successor=fact.superseded_by))
            for fact in latest
            if fact.id not in ranking.facts
        ]
    return lines, whole_since


def _wording(memory: ProjectMemory, approved_skills: list[str]) -> dict[Occasion, Wording]:
    command = Installation.load(memory.data_dir).command

    def part(name: str, occasion: Occasion) -> str:
        return render(
            "context.md",
            part=name,
            occasion=occasion,
            root=memory.root,
            command=command,
            skills=approved_skills,
        )

    return {
        occasion: Wording(
            opening=part("opening", occasion),
            after_count=part("after_count", occasion),
            closing=part("closing", occasion),
        )
        for occasion in get_args(Occasion)
    }
