"""The plain format, which is no host's own: messages with a `role` and `content`, as in chat APIs."""

import json
import re
from collections.abc import Iterator

from orchestrator.hook.checks import DENIAL_OPENING
from orchestrator.text.plain import digest, parse_time
from orchestrator.transcripts.content import (
    blocks,
    command_turn,
    directory,
    items,
    mapping,
    parse_json,
    split_tagged,
    string,
    text_of,
)
from orchestrator.transcripts.envelopes import split_message
from orchestrator.transcripts.model import Header, OpenCalls, Record, Turn
from orchestrator.transcripts.records import Source
from orchestrator.transcripts.transcript import MEMORY_TAG

HOST = "plain"
_UNIQUE_NAME = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-")
# Some CLIs escape what a hook gives them, and store it so.
_ESCAPED_TAG = re.compile(f"&lt;(/?{MEMORY_TAG})&gt;")


def recognises(record: Record) -> bool:
    if record == {"messages": []}:
        return True
    first = next(_messages(record), {})
    return isinstance(first.get("role"), str) and "content" in first


def _messages(record: Record) -> Iterator[Record]:
    """A message, or those of a list, each with what the list says of all."""
    if "messages" not in record:
        return iter([record])
    shared = {name: record[name] for name in ("cwd", "session_id") if name in record}
    return (shared | mapping(message) for message in items(record["messages"]))


def describe(record: Record, header: Header) -> bool:
    for message in _messages(record):
        header.thread_id = header.thread_id or string(message.get("session_id"))
        if not header.thread_id and message.get("role") == "user":
            header.thread_id = _invented_id(message, header)
        header.cwd = header.cwd or directory(message.get("cwd"))
    return bool(header.thread_id and header.cwd)


def _invented_id(first_prompt: Record, header: Header) -> str:
    """The file's name. One such as `history` is shared by many sessions, so their beginning is added."""
    name = header.path.name.partition(".")[0] if header.path else ""
    mark = digest(f"{header.path} {json.dumps(first_prompt, sort_keys=True)}") % 16**12
    return name if _UNIQUE_NAME.search(name) else f"{name}-{mark:012x}"


def directory_of(record: Record) -> str | None:
    return directory(record.get("cwd"))


def turns(source: Source, header: Header) -> Iterator[Turn]:
    calls, cwd = OpenCalls(), header.cwd
    for record in source.records():
        for message in _messages(record):
            cwd = directory_of(message) or cwd
            if message.get("role") not in ("user", "assistant", "tool", "system", "developer"):
                source.damage.note("unknown_type")
                continue
            at = parse_time(message.get("timestamp")) or 0
            # A fork keeps the time. Without one, the same words in another session are new.
            for turn in _turns_of(message, calls, at, str(at or header.thread_id)):
                turn.cwd = cwd
                yield turn
    yield from calls.flush()


def _turns_of(message: Record, calls: OpenCalls, at: float, anchor: str) -> Iterator[Turn]:
    role, parts = message["role"], blocks(message.get("content"))
    if role == "tool":
        yield from _result(calls.close(message.get("tool_call_id")), message, at, anchor)
        return
    for part in parts:
        if part.get("type") == "tool_result":
            yield from _result(calls.close(part.get("tool_use_id")), part, at, anchor)
    text = _text([part for part in parts if part.get("type") not in ("reasoning", "thinking", "tool_result")])
    if text:  # A call that has no result by now gets none.
        yield from calls.flush()
    if role == "user":
        said = split_message(text, ())
        yield Turn("user", said.typed, at, anchor)
        yield Turn("attached", said.attached, at, anchor)
    elif role == "assistant":
        yield Turn("assistant", text, at, anchor)
        uses = [part for part in parts if part.get("type") == "tool_use"]
        for call in (*map(mapping, items(message.get("tool_calls"))), *uses):
            named = mapping(call.get("function")) or call
            arguments = parse_json(named.get("arguments", named.get("input")))
            yield from calls.open(call.get("id"), command_turn(named.get("name"), arguments, at, anchor))
    else:
        yield Turn("attached", text, at, anchor)


def _result(command: Turn | None, result: Record, at: float, anchor: str) -> Iterator[Turn]:
    """A call and its output. A reminder of ours behind the output is no part of it."""
    text = _text(result.get("content"))
    if command:
        yield command
    if f"<{MEMORY_TAG}>" in text and DENIAL_OPENING not in text:
        text, ours = split_tagged(text, MEMORY_TAG)
        yield Turn("attached", ours, at, anchor)
    yield Turn("output", text, at, anchor, failed=result.get("is_error") is True)


def _text(content: object) -> str:
    return _ESCAPED_TAG.sub(r"<\1>", text_of(content))
