"""The evidence check: a fact is kept only if its words can be found, and trusted by who said them first."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import cast

from pydantic import ValidationError

from orchestrator.extraction import quotes, spans
from orchestrator.extraction.applicability import borne_out
from orchestrator.extraction.grounding import Grounding, ground
from orchestrator.extraction.origins import FindOrigins
from orchestrator.extraction.quotes import Rejected, Shown
from orchestrator.extraction.reply import ProposedFact
from orchestrator.extraction.spans import Span
from orchestrator.memory.pages import without_citations
from orchestrator.store.facts import MAX_FACT_CHARACTERS, Claim, Doubt, Fact, Source, fact_id
from orchestrator.text.plain import literals, one_line, shorten
from orchestrator.text.redaction import redact
from orchestrator.transcripts.model import Role, Turn

_SPAN_CHARACTERS = 200


@dataclass
class Checked:
    claims: list[Claim] = field(default_factory=list)
    rejected: Counter[str] = field(default_factory=Counter)


def check(proposals: list[object], turns: list[Turn], thread_id: str, find_origins: FindOrigins) -> Checked:
    """Check each proposed fact against the `turns` that the agent was shown, and the unclipped session."""
    shown, checked, claims = Shown(turns), Checked(), []
    for proposal in proposals:
        try:
            claims.append(_claim(proposal, shown, thread_id))
        except Rejected as reason:
            checked.rejected[str(reason)] += 1
    traced = [[span for span in _spans(claim) if not shown.was_typed(span)] for claim in claims]
    origins = find_origins({span for spans_ in traced for span in spans_})
    for claim, spans_ in zip(claims, traced, strict=True):
        if doubt := _from_outside(claim, spans_, origins):
            claim = replace(claim, fact=replace(claim.fact, trusted=False, protected=False), doubt=doubt)
        if origins.get(quotes.span_of(claim.quotes[0].text)) == "recalled":
            checked.rejected["echo_of_memory"] += 1
        elif claim.fact.kind == "ask" and not claim.fact.trusted:  # One request is not worth a review.
            checked.rejected["doubtful_ask"] += 1
        else:
            checked.claims.append(claim)
    return checked


def _from_outside(claim: Claim, spans_: list[Span], origins: dict[Span, Role]) -> Doubt | None:
    for span in spans_:
        if (origin := origins.get(span)) in ("output", "attached"):
            return Doubt("from_outside", shorten(span.text, _SPAN_CHARACTERS), origin)
    output = next((quote.text for quote in claim.quotes if quote.role == "output"), None)
    return Doubt("from_outside", shorten(output, _SPAN_CHARACTERS), "output") if output else None


def _claim(raw: object, shown: Shown, thread_id: str) -> Claim:
    proposal, text = _well_formed(raw)
    quoted = [one_line(quote) for quote in proposal.quotes]
    holders = [shown.holder(quote) for quote in quoted]
    source = holders[0] = shown.source(quoted[0])
    if proposal.kind in ("preference", "ask") and source.role != "user":
        raise Rejected(f"{proposal.kind}_not_from_user")
    if not all(map(shown.holds_literal, literals(text))):
        raise Rejected("literal_not_found")
    grounding = Grounding(text)
    if source.role == "user":
        grounding = ground(text, [redact(quote) for quote in quoted], holders, shown.turns)
    if proposal.kind == "ask" and grounding.rests_on_assent:
        raise Rejected("ask_not_from_user")
    if proposal.kind == "ask" and grounding.text != text:  # The user's own sentence is about one task.
        raise Rejected("doubtful_ask")
    text = without_citations(grounding.text)
    trusted = not grounding.doubt or grounding.doubt.cause == "loosely_related"
    symptom = one_line(proposal.symptom or "")
    fact = Fact(
        fact_id(text),
        proposal.kind,
        text,
        cast(Source, source.role),  # Attached and recalled turns are never shown.
        source.at,
        protected=trusted and proposal.kind == "preference" and not grounding.rests_on_assent,
        trusted=trusted,
        thread_id=thread_id,
        symptom=redact(symptom) if proposal.kind == "pitfall" and symptom and shown.holds(symptom) else None,
        scope="global" if proposal.scope == "global" and proposal.kind != "ask" else "project",
        applies_when=borne_out(proposal.when, shown.turns),
        private=proposal.private,
    )
    return Claim(fact, source.key, tuple(map(quotes.stored, quoted, holders)), grounding.doubt)


def _well_formed(raw: object) -> tuple[ProposedFact, str]:
    """The proposal, and its text as an entry would hold it."""
    try:
        proposal = ProposedFact.model_validate(raw)
    except ValidationError:
        raise Rejected("malformed") from None
    text = without_citations(redact(one_line(proposal.text)))
    if not any(character.isalnum() for character in text) or len(text) > MAX_FACT_CHARACTERS:
        raise Rejected("malformed")
    if not 1 <= len(proposal.quotes) <= 3:
        raise Rejected("quote_count")
    return proposal, text


def _spans(claim: Claim) -> list[Span]:
    of_text = [span for piece in quotes.pieces(claim.fact.text) for span in spans.of_text(piece)]
    return [span for span in (*of_text, *(quotes.span_of(quote.text) for quote in claim.quotes)) if span.text]
