"""The evidence check: a fact is kept only if its words can be found, and trusted by who said them first."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import cast

from pydantic import ValidationError

from orchestrator.extraction.origins import FindOrigins
from orchestrator.extraction.reply import ProposedFact
from orchestrator.memory.pages import without_citations
from orchestrator.store.facts import (
    MAX_FACT_CHARACTERS,
    MIN_QUOTE_CHARACTERS,
    SOURCES,
    Claim,
    Fact,
    Quote,
    Source,
    fact_id,
)
from orchestrator.text.plain import (
    backticked,
    fold,
    holds_literal,
    literals,
    occurs,
    one_line,
    shorten,
    urls,
)
from orchestrator.text.redaction import REDACTED, redact
from orchestrator.transcripts.condense import CUT
from orchestrator.transcripts.model import Turn

MAX_QUOTE_CHARACTERS = 2000
# An address that needs neither a scheme nor backticks to be obeyed.
_DOWNLOAD = re.compile(r"\b(?:curl|wget) (?:-\S+ )*([\w-]+\.[\w./-]*\w)")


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
    needles = {
        needle
        for claim in claims
        for needle in _needles(claim)
        if not any(occurs(needle, text) for text in typed)
    }
    origins = find_origins(needles)
    for claim in claims:
        if origins.get(_needle(claim.quotes[0].text)) == "recalled":
            checked.rejected["echo_of_memory"] += 1
            continue
        from_outside = any(origins.get(needle) in ("output", "attached") for needle in _needles(claim))
        trusted = not from_outside and all(quote.role != "output" for quote in claim.quotes)
        protected = trusted and claim.fact.kind == "preference"
        checked.claims.append(replace(claim, fact=replace(claim.fact, trusted=trusted, protected=protected)))
    return checked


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
        thread_id=thread_id,
        symptom=redact(symptom) if is_excerpt else None,
        scope="global" if proposal.scope == "global" else "project",
    )
    receipts = (
        Quote(shorten(redact(quote), MAX_QUOTE_CHARACTERS), turn.role, turn.key)
        for quote, turn in zip(quotes, holders, strict=True)
    )
    return Claim(fact, source.key, tuple(receipts))


def _holder(quote: str, shown: list[tuple[Turn, str]]) -> Turn:
    """The most trusted turn that holds a quote; of those, the latest."""
    needle = fold(quote)
    holders = [turn for turn, folded in shown if needle and needle in folded]
    if not holders:
        raise _Rejected("quote_not_found")
    return min(holders, key=lambda turn: (SOURCES.index(turn.role), -turn.at))


def _needle(text: str) -> str:
    """What to look for in the raw session, where there are neither cuts nor redactions."""
    return max(map(fold, text.removesuffix("…").replace(CUT.strip(), REDACTED).split(REDACTED)), key=len)


def _needles(claim: Claim) -> list[str]:
    commands = [span for span in backticked(claim.fact.text) if " " in span or span.startswith("./")]
    downloads = _DOWNLOAD.findall(claim.fact.text)
    texts = [*(quote.text for quote in claim.quotes), *urls(claim.fact.text), *commands, *downloads]
    return [needle for text in texts if (needle := _needle(text))]
