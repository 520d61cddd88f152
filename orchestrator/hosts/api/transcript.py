"""The turns that a program submitted through `orchestrator.api` or `capture`, kept until they are read."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from orchestrator.text.plain import parse_time
from orchestrator.transcripts.content import directory, string
from orchestrator.transcripts.model import HIDDEN_ROLES, Action, Header, Record, Turn
from orchestrator.transcripts.records import Source

HOST = "api"
ROLES = ("user", "assistant", "command", "output")
_ACTIONS: dict[str, Action] = {"edit": "edit", "other": "other"}
END = '{"end": true}\n'


@dataclass(frozen=True)
class SubmittedTurn:
    """`user` is only for words that a person typed. `command` is a tool call, and `output` its result."""

    role: Literal["user", "assistant", "command", "output"]
    text: str
    failed: bool = False


def record_of(turn: Turn) -> Record:
    """A turn of another format as a line of this one."""
    return {name: getattr(turn, name) for name in ("role", "text", "at", "anchor", "failed", "action", "cwd")}


def recognises(record: Record) -> bool:
    return "afterword_session" in record


def describe(record: Record, header: Header) -> bool:
    header.thread_id, header.cwd = string(record["afterword_session"]), string(record.get("cwd")) or None
    return True


def directory_of(record: Record) -> None:
    """A session stays in the directory of its header."""


def stands_alone(source: Source, header: Header) -> bool:
    return True


def turns(source: Source, header: Header) -> Iterator[Turn]:
    for record in source.records():
        role: Any = record.get("role")
        if role == "user":
            source.offer_restart({})
        if role in (*ROLES, *HIDDEN_ROLES):
            at = parse_time(record.get("at")) or 0
            yield Turn(
                role,
                string(record.get("text")),
                at,
                string(record.get("anchor")) or f"{header.thread_id} {at}",
                bool(record.get("failed")),
                _ACTIONS.get(string(record.get("action")), "shell"),
                cwd=directory(record.get("cwd")),
            )
