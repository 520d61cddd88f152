"""The known facts and asks that stage 1 is shown, so that it can tell what is said again."""

from orchestrator.memory.root import ProjectMemory
from orchestrator.project import GLOBAL
from orchestrator.store import facts, receipts
from orchestrator.store.facts import Fact
from orchestrator.text.content_words import content_words
from orchestrator.text.plain import fold, shorten, size
from orchestrator.text.templates import json_line
from orchestrator.transcripts.model import Turn

_ID_CHARACTERS = 6
_TEXT_CHARACTERS = 160
_CLEAR_MATCH = 0.3  # The share of a fact's words that one turn has.


def lines(memory: ProjectMemory, turns: list[Turn], room: int) -> list[str]:
    """Those that match the turns, closest first, and then the most often heard, as many as fit."""
    db, session = memory.db, _Session(turns)
    heard = receipts.count_by_fact(db, memory.project.id)
    known = [fact for fact in facts.standing(db, memory.project.id) if not fact.has_lapsed(turns[0].at)]
    own = {fact.id for fact in known}
    known += [fact for fact in facts.standing(db, GLOBAL.id) if fact.id not in own]
    known.sort(key=lambda fact: (session.match(fact), heard.get(fact.id, 0), fact.said_at), reverse=True)
    kept = []
    for fact in known:
        # A session cannot change global memory, so those have no id.
        id_ = fact.id[:_ID_CHARACTERS] if fact.id in own else "-"
        line = f"{id_} {fact.kind} {json_line(shorten(fact.text, _TEXT_CHARACTERS))}"
        if (room := room - size(line) - 1) < 0:
            break
        kept.append(line)
    return kept


class _Session:
    def __init__(self, turns: list[Turn]) -> None:
        self._typed = [content_words(turn.text) for turn in turns if turn.role == "user"]
        self._done = [content_words(turn.text) for turn in turns if turn.role == "command"]
        self._failures = fold("\n".join(turn.text for turn in turns if turn.failed))

    def match(self, fact: Fact) -> float:
        """From 0 to 1. Only the user can say the user's facts again, so only their turns count for those."""
        if fact.symptom and fold(fact.symptom) in self._failures:
            return 1
        words = content_words(fact.text)
        turns = self._typed if fact.is_users else self._typed + self._done
        share = max((len(words & turn) for turn in turns), default=0) / (len(words) or 1)
        return share if share >= _CLEAR_MATCH or fact.is_request else 0
