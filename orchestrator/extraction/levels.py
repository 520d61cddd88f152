"""Merging a long session's summaries: several of level 1 into one of level 2, and those into level 3."""

from collections.abc import Callable

from orchestrator.agents.replies import strict_object
from orchestrator.errors import JobError
from orchestrator.extraction.reply import is_notice, stored_summary
from orchestrator.memory import rollouts
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import sessions
from orchestrator.store.sessions import Session, Summary
from orchestrator.text.embedded_json import last_object
from orchestrator.text.plain import one_line, shorten
from orchestrator.text.templates import render

TOP_LEVEL = 3
SCHEMA = strict_object(rollout_summary={"type": "string"})
_JOINED_CHARACTERS = 1500


def merge_what_is_due(
    memory: ProjectMemory,
    thread_id: str,
    threshold: int,
    ask: Callable[[str], str] | None,
    confirm: Callable[[], None],
) -> bool:
    """Each merge is saved as it is made, so a cancelled run goes on from there.

    Without `ask`, code merges.
    """
    session = sessions.find(memory.db, memory.project.id, thread_id)
    merged = False
    for level in range(1, TOP_LEVEL):
        while session and (group := _next_group(memory, session, level, threshold)):
            text = (ask and _written(group, ask)) or " ".join(
                shorten(one_line(each.text), _JOINED_CHARACTERS // threshold) for each in group
            )
            with memory.db.transaction():
                confirm()
                sessions.add_merged(memory.db, session, group, text)
            rollouts.write(memory, thread_id)
            merged = True
    return merged


def _next_group(memory: ProjectMemory, session: Session, level: int, size: int) -> list[Summary]:
    waiting = [each for each in sessions.summaries(memory.db, session) if each.level == level]
    return waiting[:size] if len(waiting) >= size else []


def _written(group: list[Summary], ask: Callable[[str], str]) -> str:
    """Empty if the agent gave no summary, which is no reason to hold up the session's facts."""
    try:
        reply = ask(render("merge.md", summaries=[each.text for each in group]))
    except JobError as error:
        if error.reason != "context_overflow":
            raise
        return ""
    text = (last_object(reply, "rollout_summary") or {}).get("rollout_summary")
    return stored_summary(text) if isinstance(text, str) and not is_notice(text) else ""
