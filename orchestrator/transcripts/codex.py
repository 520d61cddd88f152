"""Codex rollouts, from the bare items of the first versions to today's events.

Most things are written twice, as the model saw them (`response_item`) and as the user did
(`event_msg`). Either copy may be absent, so both are read and the second is dropped.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from orchestrator.text import digest, parse_time
from orchestrator.transcripts.content import (
    blocks,
    command_turn,
    items,
    mapping,
    parse_json,
    shell_text,
    split_tagged,
    string,
    text_of,
)
from orchestrator.transcripts.model import Damage, Header, OpenCalls, Record, Role, Turn

TOOL = "codex"

_BOOKKEEPING = {
    *("turn_context", "world_state", "token_usage_record", "compacted", "reasoning"),
    *("inter_agent_communication_metadata", ""),
}
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_RESULTS = ("function_call_output", "custom_tool_call_output", "local_shell_call_output")
_INSTRUCTION_PREFIXES = ("# AGENTS.md instructions", "<user_instructions>", "<INSTRUCTIONS>")
_HARNESS_PREFIXES = (
    *("<environment_context>", "<subagent_notification>", "<turn_aborted>", "<user_action>", "<skill>"),
    *("<recommended_plugins>", "<user_shell_command>", "<image", "</image>", "<hook_prompt"),
    "Another language model started to solve this problem",
    "Generate a file named AGENTS.md that serves as a contributor guide",
    "Warning: apply_patch was requested",
    "Warning: The maximum number of unified exec processes",
)
_ONE_ELEMENT = re.compile(r"<([a-z]+(?:[_ ][a-z]+)+)\b[^>]*>.*</\1>", re.S)
_IDE_PREFIXES = ("# Context from my IDE setup", "# Files mentioned by the user", "# In app browser")
_IDE_REQUEST = "## My request for Codex:"
_RESULT_PREAMBLE = re.compile(
    r"(?:Chunk ID|Exit code|Wall time|Script \w+)\b.{0,300}?^Output:\n", re.S | re.M
)
_EXIT_CODE = re.compile(r"(?:Process exited with code|Exit code:) (-?\d+)")


def _is_legacy_header(record: Record) -> bool:
    return {"id", "timestamp"} <= record.keys() and record.keys().isdisjoint(("type", "content", "message"))


def recognises(record: Record) -> bool:
    if record.get("type") in ("session_meta", "response_item", "event_msg", "turn_context"):
        return isinstance(record.get("payload"), dict)
    return _is_legacy_header(record) or "record_type" in record or {"session", "items"} <= record.keys()


def describe(record: Record, header: Header) -> bool:
    payload = mapping(record.get("payload"))
    if record.get("type") == "session_meta":
        header.thread_id = string(payload.get("id"))
        source = payload.get("source")
        if "subagent" in mapping(source) or payload.get("thread_source") == "subagent":
            header.kind = "subagent"
        elif source == "exec" or payload.get("originator") == "codex_exec":
            header.kind = "headless"
        if "history_base" not in payload:
            header.lineage = string(payload.get("forked_from_id"))
    elif _is_legacy_header(record) or "session" in record:
        header.thread_id = string(mapping(record.get("session", record)).get("id"))
    context = text_of((payload or record).get("content"))
    if context.startswith("<environment_context>"):
        old_style = re.search(r"Current working directory: (.+)", context)
        header.cwd = old_style[1].strip() if old_style else split_tagged(context, "cwd")[1] or None
    header.cwd = string(payload.get("cwd")) or header.cwd
    return header.cwd is not None


def turns(records: Callable[[], Iterator[Record]], header: Header, damage: Damage) -> Iterator[Turn]:
    rollout = _Rollout(header)
    for outer in records():
        for record in map(mapping, items(outer.get("items")) or [outer]):
            kind = string(record.get("type"))
            rollout.at = parse_time(record.get("timestamp")) or rollout.at
            if kind == "event_msg":
                yield from rollout.event(mapping(record.get("payload")))
            elif kind == "response_item":
                if not mapping(record.get("metadata")).get("compaction_output"):
                    yield from rollout.item(mapping(record.get("payload")))
            elif kind in ("message", *_CALLS, *_RESULTS):
                yield from rollout.item(record)
            elif kind == "session_meta":
                rollout.copies_history_of(string(mapping(record.get("payload")).get("id")))
            elif kind not in _BOOKKEEPING:
                damage.note("unknown_type")
    yield from rollout.calls.flush()


class _Rollout:
    def __init__(self, header: Header) -> None:
        self.at: float = 0
        self.calls = OpenCalls()
        self._thread_id = header.thread_id
        self._anchor = header.lineage
        self._has_a_person = header.kind != "subagent"
        self._awaiting_copy: Counter[tuple[str, Role, str]] = Counter()
        self._scripts: list[str] = []
        self._told_by_events: set[str] = set()
        self._canned_prompt_follows = False
        self._last_answer = ""

    def copies_history_of(self, thread_id: str) -> None:
        """An old fork repeats the headers of all its ancestors, the oldest last."""
        if thread_id and thread_id != self._thread_id:
            self._anchor = thread_id

    def _turn(self, role: Role, text: str, *, failed: bool = False) -> Turn:
        return Turn(role, text, self.at, self._anchor, failed)

    def item(self, item: Record) -> Iterator[Turn]:
        kind, call_id = item.get("type"), string(item.get("call_id"))
        if kind == "message":
            yield from self._model_message(item)
        elif kind in _CALLS:
            arguments = parse_json(item.get("arguments") or item.get("input") or item.get("action"))
            name = item.get("name", "shell")
            if name == "exec":
                self._scripts.append(call_id)
            yield from self.calls.open(call_id, command_turn(name, arguments, self.at, self._anchor))
        elif kind in _RESULTS:
            self._scripts = [script for script in self._scripts if script != call_id]
            text, failed = _result(item.get("output"))
            if call_id in self._told_by_events:
                self._told_by_events.remove(call_id)
                yield self._turn("attached", text)
                return
            if command := self.calls.close(call_id):
                yield command
            yield self._turn("output", text, failed=failed)

    def event(self, event: Record) -> Iterator[Turn]:
        match event.get("type"):
            case "user_message":
                yield from self._typed(string(event.get("message")), "event")
            case "agent_message":
                yield from self._once("assistant", string(event.get("message")), "event")
            case "item_completed":
                yield from self._completed(mapping(event.get("item")))
            case "entered_review_mode":
                self._canned_prompt_follows = mapping(event.get("target")).get("type") != "custom"
            case "exited_review_mode" | "task_complete" | "turn_aborted":
                self._canned_prompt_follows = False
            case "web_search_end":
                yield self._turn("attached", str(event.get("results", "")))

    def _completed(self, item: Record) -> Iterator[Turn]:
        failed = item.get("status") in ("failed", "declined") or item.get("exit_code") not in (0, None)
        match item.get("type"):
            case "UserMessage":
                yield from self._typed(text_of(item.get("content")), "event")
            case "AgentMessage":
                yield from self._once("assistant", text_of(item.get("content")), "event")
            case "CommandExecution":
                arguments = {"command": shell_text(item.get("command"))}
                yield from self._tool(item, "shell", arguments, string(item.get("aggregated_output")), failed)
            case "FileChange":
                changes = mapping(item.get("changes"))
                patch = [
                    *changes,
                    *(string(mapping(change).get("unified_diff")) for change in changes.values()),
                ]
                output = string(item.get("stderr")) or string(item.get("stdout"))
                yield from self._tool(item, "apply_patch", "\n".join(patch), output, failed)
            case "McpToolCall":
                output = text_of(mapping(item.get("result")).get("content"))
                yield from self._tool(item, item.get("tool"), item.get("arguments"), output, failed)
            case "Extension":
                yield self._turn("attached", str(item.get("results", "")))

    def _tool(
        self, item: Record, name: object, arguments: object, output: str, failed: bool
    ) -> Iterator[Turn]:
        # In code mode the call is a script that reports success whatever its commands did.
        for call_id in (string(item.get("id")), *self._scripts):
            if self.calls.close(call_id):
                self._told_by_events.add(call_id)
        yield command_turn(name, arguments, self.at, self._anchor)
        yield self._turn("output", output, failed=failed)

    def _model_message(self, message: Record) -> Iterator[Turn]:
        role = message.get("role")
        if role == "assistant":
            yield from self._once("assistant", text_of(message.get("content")), "item")
            return
        labels = items(
            mapping(message.get("internal_chat_message_metadata_passthrough")).get("content_item_kinds")
        )
        typed = []
        for index, block in enumerate(blocks(message.get("content"))):
            text = string(block.get("text")).strip()
            label = string(labels[index]) if index < len(labels) else "unknown"
            if role != "user" or text.startswith(_INSTRUCTION_PREFIXES):
                yield self._turn("recalled", text)
            elif label.startswith("user.") or (label == "unknown" and not _ONE_ELEMENT.fullmatch(text)):
                typed += [] if text.startswith(_HARNESS_PREFIXES) else [text]
            elif not text.startswith("<environment_context>"):
                yield self._turn("attached", text)
        yield from self._typed("\n".join(typed), "item")

    def _typed(self, text: str, copy: str) -> Iterator[Turn]:
        text = text.strip()
        if text.startswith(_IDE_PREFIXES):
            context, _, text = text.rpartition(_IDE_REQUEST) if _IDE_REQUEST in text else (text, "", "")
            yield self._turn("attached", context)
        if not text or text.startswith(_HARNESS_PREFIXES + _INSTRUCTION_PREFIXES):
            return
        if self._canned_prompt_follows or not self._has_a_person:
            self._canned_prompt_follows = self._canned_prompt_follows and copy == "item"
            return
        yield from self.calls.flush()
        yield from self._once("user", text, copy)

    def _once(self, role: Role, text: str, copy: str) -> Iterator[Turn]:
        text = split_tagged(text, "oai-mem-citation")[0]
        words = "".join(text.split())
        other = ("event" if copy == "item" else "item", role, words)
        if self._awaiting_copy[other]:
            self._awaiting_copy[other] -= 1
            return
        if role == "user":
            self._awaiting_copy.clear()
        self._awaiting_copy[copy, role, words] += 1
        turn = self._turn(role, text)
        if role == "user":  # A fork and its parent may each get a "yes", to different questions.
            turn.anchor += f" {digest(self._last_answer)}"
        else:
            self._last_answer = text
        yield turn


def _result(output: object) -> tuple[str, bool]:
    """A tool result's own text, and whether it failed."""
    wrapped = mapping(parse_json(output))
    if "metadata" in wrapped and "output" in wrapped:
        return string(wrapped["output"]), mapping(wrapped["metadata"]).get("exit_code") not in (0, None)
    text = text_of(output)
    if preamble := _RESULT_PREAMBLE.match(text):
        code = _EXIT_CODE.search(preamble[0])
        return text[preamble.end() :], text.startswith("Script failed") or bool(code and code[1] != "0")
    return text, text.startswith(
        ("failed in sandbox", "exec command rejected", "apply_patch verification failed")
    )
