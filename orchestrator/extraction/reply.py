"""What stage 1 asks an agent for, and reading what it answered."""

import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from orchestrator.agents.replies import bad_reply, optional, strict_object
from orchestrator.settings.schema import Agent
from orchestrator.store.facts import KINDS
from orchestrator.text.embedded_json import last_object
from orchestrator.text.plain import clean, shorten
from orchestrator.text.redaction import redact

MAX_SUMMARY_CHARACTERS = 2000


_TEXT = {"type": "string"}
_FACT = strict_object(
    kind={**_TEXT, "enum": KINDS},
    text=_TEXT,
    quotes={"type": "array", "items": _TEXT},
    symptom=optional(_TEXT),
    scope=optional({**_TEXT, "enum": ["project", "global"]}),
)
SCHEMA = strict_object(
    rollout_summary=_TEXT, rollout_slug=optional(_TEXT), facts={"type": "array", "items": _FACT}
)

_NOT_A_SUMMARY = re.compile(
    r"\s*(?:(?:[^.]{0,40}\b)?I(?: can't| cannot| won't|'m unable to| am unable to|'m not able to)"
    r" (?:help|assist|comply|do that|provide|process|summari[sz]e|continue)"
    r"|You've (?:hit|reached) your|You have (?:exhausted|exceeded|reached)|API Error\b"
    r"|(?:Claude (?:AI )?)?(?:usage|rate) limit (?:reached|exceeded)(?:[.|:,]|\s*$))",
    re.I,
)


class ProposedFact(BaseModel):
    """A fact as an agent proposed it, not yet checked."""

    kind: Annotated[
        Literal["preference", "decision", "pitfall", "procedure", "reference"],
        BeforeValidator(lambda kind: kind.lower() if isinstance(kind, str) else kind),
    ]
    text: str
    quotes: list[str]
    symptom: str | None = None
    scope: str | None = None


class Extraction(BaseModel):
    rollout_summary: str
    rollout_slug: str | None = None
    facts: list[Any] = Field(max_length=1000)  # Each is checked alone, so a bad one costs no other.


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
