"""Gemini CLI sessions: one JSON document, or a log of changes that has to be replayed."""

import html
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from orchestrator.text import parse_time
from orchestrator.transcripts.content import (
    blocks,
    command_turn,
    items,
    mapping,
    split_tagged,
    string,
    text_of,
)
from orchestrator.transcripts.model import Damage, Header, Record, Turn

TOOL = "gemini"

_HARNESS_PREFIXES = (
    "<state_snapshot>",
    "System: Please continue.",
    "System: Potential loop detected",
    "[Function Response",
    "<session_context>",
    "<hook_context>",
    "This is the Gemini CLI. We are setting up the context",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
)
_CANNED_REPLIES = ("Got it. Thanks for the additional context!", "Got it. Thanks for the context!")
_REFERENCED_FILES = "--- Content from referenced files ---"
_SHELL_TRAILER = re.compile(
    r"\n(?:(?:Error: \(none\)|Exit Code: |Signal: |Background PIDs: |Process Group PGID: ).*\n?)+\Z"
)
_EXIT_CODE = re.compile(r"^Exit Code: (-?\d+)", re.M)


def recognises(record: Record) -> bool:
    if "sessionId" in record and "type" not in record:
        return "projectHash" in record or "messages" in record
    return record.get("type") == "gemini" or "$set" in record


def describe(record: Record, header: Header) -> bool:
    header.thread_id = string(record.get("sessionId"))
    header.cwd_hash = string(record.get("projectHash")) or None
    header.kind = "subagent" if record.get("kind") == "subagent" else "main"
    return True


def working_directory(transcript: Path) -> str | None:
    """The file names no directory; the CLI keeps that beside it, in `tmp/<slug>/`."""
    folder = next((parent.parent for parent in transcript.parents[:2] if parent.name == "chats"), None)
    if folder is None:
        return None
    try:
        if (marker := folder / ".project_root").is_file():
            return marker.read_text().strip() or None
        registry = mapping(json.loads((folder.parent.parent / "projects.json").read_text()))
    except (OSError, ValueError):
        return None
    return next(
        (path for path, name in mapping(registry.get("projects")).items() if name == folder.name), None
    )


def _messages(record: Record) -> list[Record]:
    if "id" in record and "type" in record:
        return [record]
    return [mapping(message) for message in items(mapping(record.get("$set", record)).get("messages"))]


def _final_versions(records: Iterator[Record]) -> set[tuple[int, int]]:
    """Where the last version of each message stands, as (record, place in it).

    Compression lists messages as removed and resuming restates them with less detail. Both are
    ignored, since what was said still counts. Only a rewind takes words back.
    """
    versions: dict[str, tuple[int, int]] = {}
    for line, record in enumerate(records):
        if (target := string(record.get("$rewindTo"))) in versions:
            while versions.popitem()[0] != target:
                pass
        for place, message in enumerate(_messages(record)):
            id_ = string(message.get("id")) or f"{line}.{place}"
            if "$set" not in record or id_ not in versions:
                versions[id_] = (line, place)
    return set(versions.values())


def turns(records: Callable[[], Iterator[Record]], header: Header, damage: Damage) -> Iterator[Turn]:
    final = _final_versions(records())
    damage.counts.clear()  # The second pass meets the same damage.
    for line, record in enumerate(records()):
        messages = _messages(record)
        if not messages and not record.keys() & {"sessionId", "$set", "$patch", "$rewindTo"}:
            damage.note("unknown_type")
        for place, message in enumerate(messages):
            if (line, place) not in final:
                continue
            at = parse_time(message.get("timestamp")) or 0
            anchor = f"{header.thread_id} {string(message.get('id'))}"
            if message.get("type") == "user":
                yield from _user(message, header.kind != "subagent", at, anchor)
            elif message.get("type") == "gemini":
                yield from _model(message, at, anchor)
            elif message.get("type") not in ("info", "warning", "error"):
                damage.note("unknown_type")


def _user(message: Record, has_a_person: bool, at: float, anchor: str) -> Iterator[Turn]:
    yield Turn("attached", _responses(message.get("content")), at, anchor)
    text, _, files = text_of(message.get("content")).partition(_REFERENCED_FILES)
    text, context = split_tagged(text, "hook_context", "session_context")
    yield Turn("recalled", html.unescape(context), at, anchor)
    if shown := text_of(message.get("displayContent")):
        text = split_tagged(shown, "hook_context")[0]
    if text.startswith("I ran the following shell command:"):
        yield Turn("output", text, at, anchor)
    elif has_a_person and not text.startswith(_HARNESS_PREFIXES):
        yield Turn("user", text, at, anchor)
    yield Turn("attached", files, at, anchor)


def _model(message: Record, at: float, anchor: str) -> Iterator[Turn]:
    if (text := text_of(message.get("content"))) not in _CANNED_REPLIES:
        yield Turn("assistant", text, at, anchor)
    for call in map(mapping, items(message.get("toolCalls"))):
        command = command_turn(call.get("name"), call.get("args"), at, anchor)
        yield command
        output = _responses(call.get("result")).strip()
        output = output.removeprefix("<untrusted_context>").removesuffix("</untrusted_context>").strip()
        failed = call.get("status") in ("error", "cancelled")
        # A command that failed still has the status "success".
        if command.action == "shell" and (
            trailer := _SHELL_TRAILER.search(output, max(0, len(output) - 400))
        ):
            failed = failed or any(code != "0" for code in _EXIT_CODE.findall(trailer[0]))
            output = output[: trailer.start()]
            output = output.partition("Output: ")[2] or output
        if call.get("result") is not None:
            yield Turn("output", output, at, anchor, failed=failed)


def _responses(parts: object) -> str:
    responses = (mapping(mapping(part.get("functionResponse")).get("response")) for part in blocks(parts))
    return "\n".join(string(response.get("output") or response.get("error")) for response in responses)
