"""The evidence check for what an agent says of known facts: that one was said `again`, or is `wrong`."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from pydantic import ValidationError

from orchestrator.extraction import quotes
from orchestrator.extraction.grounding import ground
from orchestrator.extraction.origins import FindOrigins
from orchestrator.extraction.quotes import Rejected, Shown
from orchestrator.extraction.reply import Extraction, ProposedMention
from orchestrator.memory import lookup
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import facts
from orchestrator.store.facts import Doubt, Fact, Mention
from orchestrator.text.content_words import count_shared
from orchestrator.text.plain import fold, one_line
from orchestrator.transcripts.model import Turn

# Real turns hold a few requests, so more than this comes from a model that marks everything.
_MAX_IN_A_TURN = 4
_MAX_IN_A_REPLY = 10
_SHORT_TURN_CHARACTERS = 300  # A longer turn shares some word with nearly every fact.
# Rejections of a known fact with a real quote: the model paired the two without a reason.
_GUESSES = ("unrelated_to_quote", "quote_used_twice", "too_many")
_MAX_FACTS_GUESSED = 3


@dataclass
class Mentions:
    again: list[Mention] = field(default_factory=list)
    wrong: list[Mention] = field(default_factory=list)
    rejected: Counter[str] = field(default_factory=Counter)


def check(
    memory: ProjectMemory, reply: Extraction, turns: list[Turn], thread_id: str, find_origins: FindOrigins
) -> Mentions:
    """Check each item alone, so that a bad one costs no other, unless the whole list is guesswork."""
    shown, checked = Shown(turns), Mentions()

    def passing(proposals: list[object], judge: Callable[[Fact, str, Turn], Doubt | None]) -> list[Mention]:
        kept: list[Mention] = []
        guessed: list[str] = []
        for proposal in proposals:
            try:
                fact, quote = _named(memory, proposal)
                turn = shown.source(quote)
                doubt = judge(fact, quote, turn)
                # Nothing else of an output may be stored with a trusted fact.
                words = fact.symptom or "" if turn.role == "output" else quote
                mention = Mention(fact.id, thread_id, turn.at, quotes.stored(words, turn), doubt)
                _check_room(mention, kept)
                kept.append(mention)
            except Rejected as reason:
                checked.rejected[str(reason)] += 1
                if str(reason) in _GUESSES:
                    guessed.append(fact.id)
        # Some guesses pass by a chance word, and over many sessions those would reach every fact.
        if len(set(guessed)) > _MAX_FACTS_GUESSED and len(guessed) > len(kept):
            checked.rejected += Counter(mostly_guessed=len(kept))
            return []
        said = [each for each in kept if each.quote.role not in ("user", "output")]
        origins = find_origins({quotes.span_of(each.quote.text) for each in said})
        for each in said:
            if origins.get(quotes.span_of(each.quote.text)) in ("output", "attached", "recalled"):
                kept.remove(each)
                checked.rejected["quote_from_outside"] += 1
        return kept

    checked.again = passing(reply.again, _judge_again)
    checked.wrong = passing(reply.wrong, _judge_wrong)
    return checked


def _named(memory: ProjectMemory, raw: object) -> tuple[Fact, str]:
    """The fact that an item names, and its quote."""
    try:
        proposal = ProposedMention.model_validate(raw)
    except ValidationError:
        raise Rejected("malformed") from None
    prefix = lookup.id_in(proposal.id)
    found = facts.starting_with(memory.db, memory.project.id, prefix) if prefix else []
    standing = [fact for fact in found if fact.trusted and fact.state != "retired"]
    if len(standing) != 1:
        raise Rejected("ambiguous_id" if standing else "unknown_id")
    return standing[0], one_line(proposal.quote)


def _judge_again(fact: Fact, quote: str, turn: Turn) -> Doubt | None:
    """Raise unless the quote can be another saying of the fact."""
    if turn.role == "output" and fact.symptom and not fact.is_users:
        if fold(fact.symptom) not in fold(turn.text):
            raise Rejected("unrelated_to_quote")
        return None
    _check_speaker_and_subject(fact, quote, turn)
    if turn.role != "user":
        return None
    grounding = ground(fact.text, [quote], [turn], [turn])
    if grounding.text != fact.text:
        raise Rejected("says_the_opposite")
    if grounding.doubt and grounding.doubt.cause != "loosely_related":
        raise Rejected("unrelated_to_quote")
    return grounding.doubt


def _judge_wrong(fact: Fact, quote: str, turn: Turn) -> None:
    """Raise unless the quote can take the fact back."""
    _check_speaker_and_subject(fact, quote, turn)
    if turn.at <= fact.said_at:
        raise Rejected("not_later")


def _check_speaker_and_subject(fact: Fact, quote: str, turn: Turn) -> None:
    if turn.role == "output":
        raise Rejected("quote_from_outside")
    if fact.is_users and turn.role != "user":
        raise Rejected("not_from_user")
    if not count_shared(fact.text, turn.text if len(turn.text) <= _SHORT_TURN_CHARACTERS else quote):
        raise Rejected("unrelated_to_quote")


def _check_room(mention: Mention, kept: list[Mention]) -> None:
    same_turn = [each for each in kept if each.quote.turn_key == mention.quote.turn_key]
    if any(each.fact_id == mention.fact_id for each in same_turn):
        raise Rejected("duplicate")
    if any(fold(each.quote.text) == fold(mention.quote.text) for each in same_turn):
        raise Rejected("quote_used_twice")
    if len(same_turn) >= _MAX_IN_A_TURN or len(kept) >= _MAX_IN_A_REPLY:
        raise Rejected("too_many")
