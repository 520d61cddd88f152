"""The evidence check: a fact is kept only if its words can be found, and trusted by who said them first."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import cast

from pydantic import ValidationError

from orchestrator.extraction import spans
from orchestrator.extraction.grounding import Grounding, ground
from orchestrator.extraction.origins import FindOrigins
from orchestrator.extraction.reply import ProposedFact
from orchestrator.extraction.spans import Span
from orchestrator.memory.pages import without_citations
from orchestrator.store.facts import (
    MAX_FACT_CHARACTERS,
    MIN_QUOTE_CHARACTERS,
    SOURCES,
    Claim,
    Doubt,
    Fact,
    Quote,
    Source,
    fact_id,
)
from orchestrator.text.plain import (
    fold,
    holds_literal,
    literals,
    one_line,
    shorten,
)
from orchestrator.text.redaction import REDACTED, redact
from orchestrator.transcripts.clipping import CUT
from orchestrator.transcripts.model import Role, Turn

MAX_QUOTE_CHARACTERS = 2000
_SPAN_CHARACTERS = 200


class _Rejected(Exception):
    pass


@dataclass
class Checked:
    claims: list[Claim] = field(default_factory=list)
    rejected: Counter[str] = field(default_factory=Counter)


def check(proposals: list[object], turns: list[Turn], thread_id: str, find_origins: FindOrigins) -> Checked:
    """Check each proposed fact against the `turns` that the agent was shown, and the unclipped session."""
    shown = [(turn, fold(turn.text)) for turn in turns]
    checked = Checked()
    claims = []
    for proposal in proposals:
        try:
            claims.append(_claim(proposal, shown, thread_id))
        except _Rejected as reason:
            checked.rejected[str(reason)] += 1
    typed = [folded for turn, folded in shown if turn.role == "user"]
    traced = [
        [span for span in _spans(claim) if not any(span.stands_in(text) for text in typed)]
        for claim in claims
    ]
    origins = find_origins({span for spans_ in traced for span in spans_})
    for claim, spans_ in zip(claims, traced, strict=True):
        if origins.get(_span_of(claim.quotes[0].text)) == "recalled":
            checked.rejected["echo_of_memory"] += 1
        elif doubt := _from_outside(claim, spans_, origins):
            fact = replace(claim.fact, trusted=False, protected=False)
            checked.claims.append(replace(claim, fact=fact, doubt=doubt))
        else:
            checked.claims.append(claim)
    return checked


def _from_outside(claim: Claim, spans_: list[Span], origins: dict[Span, Role]) -> Doubt | None:
    for span in spans_:
        if (origin := origins.get(span)) in ("output", "attached"):
            return Doubt("from_outside", shorten(span.text, _SPAN_CHARACTERS), origin)
    output = next((quote.text for quote in claim.quotes if quote.role == "output"), None)
    return Doubt("from_outside", shorten(output, _SPAN_CHARACTERS), "output") if output else None


def _claim(raw: object, shown: list[tuple[Turn, str]], thread_id: str) -> Claim:
    try:
        proposal = ProposedFact.model_validate(raw)
    except ValidationError:
        raise _Rejected("malformed") from None
    text = without_citations(redact(one_line(proposal.text)))
    if not any(character.isalnum() for character in text) or len(text) > MAX_FACT_CHARACTERS:
        raise _Rejected("malformed")
    if not 1 <= len(proposal.quotes) <= 3:
        raise _Rejected("quote_count")
    quotes = [one_line(quote) for quote in proposal.quotes]
    holders = [_holder(quote, shown) for quote in quotes]
    if len(first := fold(quotes[0])) < MIN_QUOTE_CHARACTERS:
        whole = [turn for turn, folded in shown if turn.role == "user" and folded == first]
        if not whole:
            raise _Rejected("quote_too_short")
        holders[0] = whole[-1]
    source = holders[0]
    if proposal.kind == "preference" and source.role != "user":
        raise _Rejected("preference_not_from_user")
    if not all(
        any(holds_literal(turn.text, literal, folded) for turn, folded in shown) for literal in literals(text)
    ):
        raise _Rejected("literal_not_found")
    grounding = Grounding(text)
    if source.role == "user":
        grounding = ground(text, [redact(quote) for quote in quotes], holders, [turn for turn, _ in shown])
    text = without_citations(grounding.text)
    trusted = not grounding.doubt or grounding.doubt.cause == "loosely_related"
    symptom = one_line(proposal.symptom or "")
    is_excerpt = (
        proposal.kind == "pitfall" and symptom and any(fold(symptom) in folded for _, folded in shown)
    )
    fact = Fact(
        fact_id(text),
        proposal.kind,
        text,
        cast(Source, source.role),  # Attached and recalled turns are never shown.
        source.at,
        protected=trusted and proposal.kind == "preference" and not grounding.rests_on_assent,
        trusted=trusted,
        thread_id=thread_id,
        symptom=redact(symptom) if is_excerpt else None,
        scope="global" if proposal.scope == "global" else "project",
    )
    receipts = (
        Quote(shorten(redact(quote), MAX_QUOTE_CHARACTERS), turn.role, turn.key)
        for quote, turn in zip(quotes, holders, strict=True)
    )
    return Claim(fact, source.key, tuple(receipts), grounding.doubt)


def _holder(quote: str, shown: list[tuple[Turn, str]]) -> Turn:
    """The most trusted turn that holds a quote; of those, the latest."""
    needle = fold(quote)
    holders = [turn for turn, folded in shown if needle and needle in folded]
    if not holders:
        raise _Rejected("quote_not_found")
    return min(holders, key=lambda turn: (SOURCES.index(turn.role), -turn.at))


def _span_of(quote: str) -> Span:
    """What to look for in the raw session, where there are neither cuts nor redactions."""
    return Span(
        max(map(fold, quote.removesuffix("…").replace(CUT.strip(), REDACTED).split(REDACTED)), key=len)
    )


def _spans(claim: Claim) -> list[Span]:
    pieces = claim.fact.text.replace(CUT.strip(), REDACTED).split(REDACTED)
    of_text = [span for piece in pieces for span in spans.of_text(piece)]
    return [span for span in (*of_text, *(_span_of(quote.text) for quote in claim.quotes)) if span.text]
