"""What stage 1 asks an agent for, and reading what it answered."""

import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from orchestrator.agents.launcher import classify
from orchestrator.agents.replies import last_object
from orchestrator.errors import JobError
from orchestrator.settings import Agent
from orchestrator.store.facts import KINDS


def _strict_object(**properties: object) -> dict[str, Any]:
    """OpenAI refuses a schema unless every property is required and no other is allowed."""
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


_TEXT = {"type": "string"}
_FACT = _strict_object(
    kind={**_TEXT, "enum": KINDS},
    text=_TEXT,
    quotes={"type": "array", "items": _TEXT},
    symptom={"type": ["string", "null"]},
    scope={**_TEXT, "enum": ["project", "global"]},
)
SCHEMA = _strict_object(rollout_summary=_TEXT, rollout_slug=_TEXT, facts={"type": "array", "items": _FACT})

_NOT_A_SUMMARY = re.compile(
    r"\s*(?:(?:[^.]{0,40}\b)?I(?: can't| cannot| won't|'m unable to| am unable to|'m not able to)"
    r" (?:help|assist|comply|do that|provide|process|summari[sz]e|continue)"
    r"|You've (?:hit|reached) your|You have (?:exhausted|exceeded|reached)|API Error\b"
    r"|(?:Claude (?:AI )?)?(?:usage|rate) limit (?:reached|exceeded)(?:[.|:,]|\s*$))",
    re.I,
)


class Proposal(BaseModel):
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


def parse_reply(name: str, agent: Agent, text: str) -> Extraction:
    try:
        reply = Extraction.model_validate(last_object(text, "rollout_summary", "facts"))
    except ValidationError:
        notice = text if len(text) < 1000 and "{" not in text else ""
    else:
        notice = reply.rollout_summary
        if reply.facts or not _NOT_A_SUMMARY.match(notice.replace("’", "'")):
            return reply
    if classify(agent, notice) == "quota":
        raise JobError("quota", f"{name} answered with a notice about a usage limit.")
    raise JobError(
        "bad_reply", f"{name} did not answer with the JSON that was asked for. Nothing was stored."
    )
