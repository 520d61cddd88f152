"""What stage 1 asks an agent for, and reading what it answered."""

import re
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from orchestrator.agents.replies import bad_reply, optional, strict_object
from orchestrator.settings.schema import Agent
from orchestrator.text.embedded_json import last_object
from orchestrator.text.plain import clean, shorten
from orchestrator.text.redaction import redact

MAX_SUMMARY_CHARACTERS = 2000
_MAX_ITEMS = 1000

ProposedKind = Literal["ask", "preference", "decision", "pitfall", "procedure", "reference"]

_TEXT = {"type": "string"}
_FACT = strict_object(
    kind={**_TEXT, "enum": get_args(ProposedKind)},
    text=_TEXT,
    quotes={"type": "array", "items": _TEXT},
    symptom=optional(_TEXT),
    when=optional(_TEXT),
    private=optional({"type": "boolean"}),
    scope=optional({**_TEXT, "enum": ["project", "global"]}),
)
_MENTIONS = optional({"type": "array", "items": strict_object(id=_TEXT, quote=_TEXT)})
SCHEMA = strict_object(
    rollout_summary=_TEXT,
    rollout_slug=optional(_TEXT),
    facts={"type": "array", "items": _FACT},
    again=_MENTIONS,
    wrong=_MENTIONS,
)

_NOT_A_SUMMARY = re.compile(
    r"\s*(?:(?:[^.]{0,40}\b)?I(?: can't| cannot| won't|'m unable to| am unable to|'m not able to)"
    r" (?:help|assist|comply|do that|provide|process|summari[sz]e|continue)"
    r"|You've (?:hit|reached) your|You have (?:exhausted|exceeded|reached)|API Error\b"
    r"|(?:Claude (?:AI )?)?(?:usage|rate) limit (?:reached|exceeded)(?:[.|:,]|\s*$))",
    re.I,
)


def _plain_kind(kind: object) -> object:
    """Only code makes habits, so one that an agent proposes is an ask."""
    return kind.lower().replace("habit", "ask") if isinstance(kind, str) else kind


def _as_list(items: object) -> object:
    """A part that may be left out must not cost the reply, whatever stands there."""
    return items[:_MAX_ITEMS] if isinstance(items, list) else [items] if items else []


class ProposedFact(BaseModel):
    """A fact as an agent proposed it, not yet checked."""

    kind: Annotated[ProposedKind, BeforeValidator(_plain_kind)]
    text: str
    quotes: list[str]
    symptom: str | None = None
    scope: str | None = None
    when: Any = None  # Checked apart, since a bad one does not cost the fact.
    private: Annotated[bool, BeforeValidator(lambda flag: str(flag).lower() == "true")] = False


class ProposedMention(BaseModel):
    """An item of `again` or `wrong`, not yet checked."""

    id: str
    quote: str


class Extraction(BaseModel):
    rollout_summary: str
    rollout_slug: str | None = None
    facts: list[Any] = Field(max_length=_MAX_ITEMS)  # Each is checked alone, so a bad one costs no other.
    again: Annotated[list[Any], BeforeValidator(_as_list)] = []
    wrong: Annotated[list[Any], BeforeValidator(_as_list)] = []


def is_notice(summary: str) -> bool:
    return _NOT_A_SUMMARY.match(summary.replace("’", "'")) is not None


def stored_summary(text: str) -> str:
    return shorten(redact(clean(text)).strip(), MAX_SUMMARY_CHARACTERS)


def parse_reply(name: str, agent: Agent, text: str) -> Extraction:
    try:
        reply = Extraction.model_validate(last_object(text, "rollout_summary", "facts"))
    except ValidationError:
        raise bad_reply(name, agent, text) from None
    if not reply.facts and is_notice(reply.rollout_summary):
        raise bad_reply(name, agent, reply.rollout_summary)
    return reply
