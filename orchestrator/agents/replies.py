"""Asking a CLI for JSON, and making sense of what it printed."""

import json
import re
from itertools import islice
from typing import Any

from orchestrator.agents.causes import classify
from orchestrator.errors import JobError
from orchestrator.settings.schema import Agent

_OBJECT_START = re.compile(r'\{\s*"')
_MAX_ATTEMPTS = 2000


def last_object(text: str, *keys: str) -> dict[str, Any] | None:
    """The last JSON object with all these keys, whatever prose or code fences surround it."""
    decoder = json.JSONDecoder(strict=False)
    found = None
    position = 0
    for start in islice(_OBJECT_START.finditer(text), _MAX_ATTEMPTS):
        if start.start() < position:
            continue
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            continue
        if all(key in value for key in keys):
            found = value
    return found


def strict_object(**properties: object) -> dict[str, Any]:
    """OpenAI refuses a schema unless every property is required and no other is allowed."""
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


def lenient(schema: dict[str, Any]) -> dict[str, Any]:
    """The schema for a vendor that lets a reply leave out optional properties, and add others."""
    if "items" in schema:
        return schema | {"items": lenient(schema["items"])}
    if "properties" not in schema:
        return schema
    properties = {name: lenient(each) for name, each in schema["properties"].items()}
    required = [name for name, each in properties.items() if "null" not in each["type"]]
    return {"type": schema["type"], "properties": properties, "required": required}


def bad_reply(name: str, agent: Agent, text: str) -> JobError:
    if len(text) < 1000 and "{" not in text and classify(agent, text) == "quota":
        return JobError("quota", f"{name} answered with a notice about a usage limit.")
    return JobError(
        "bad_reply", f"{name} did not answer with the JSON that was asked for. Nothing was stored."
    )
