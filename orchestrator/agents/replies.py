"""Asking a CLI for JSON, and making sense of what it printed."""

from typing import Any

from orchestrator.agents.causes import classify
from orchestrator.errors import JobError
from orchestrator.settings.schema import Agent


def strict_object(**properties: object) -> dict[str, Any]:
    """The schema of an object with all these properties and no other. OpenAI accepts no looser one."""
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def optional(schema: dict[str, Any]) -> dict[str, Any]:
    """A property that we can do without. In a strict object, null is the only way to say so."""
    values = {"enum": [*schema["enum"], None]} if "enum" in schema else {}
    return schema | {"type": [schema["type"], "null"]} | values


def bad_reply(name: str, agent: Agent, text: str) -> JobError:
    """The error for a reply that lacks the JSON that was asked for."""
    if len(text) < 1000 and "{" not in text and classify(agent, text) == "quota":
        return JobError("quota", f"{name} answered with a notice about a usage limit.")
    return JobError(
        "bad_reply", f"{name} did not answer with the JSON that was asked for. Nothing was stored."
    )
