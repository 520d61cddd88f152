"""Codex rollouts, from the bare items of the first versions to today's events.

Most things are written twice, as the model saw them (`response_item`) and as the user did
(`event_msg`). Either copy may be absent, so both are read and the second is dropped.
"""

import math
import re
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import replace

from orchestrator.hosts.codex.rewinds import Part, thread_parts
from orchestrator.text.plain import digest, parse_time
from orchestrator.transcripts.content import (
    blocks,
    command_turn,
    directory,
    items,
    mapping,
    parse_json,
    shell_text,
    split_tagged,
    string,
    text_of,
)
from orchestrator.transcripts.envelopes import split_message
from orchestrator.transcripts.model import Damage, Header, OpenCalls, Record, Role, Turn
from orchestrator.transcripts.questions import answer_turns
from orchestrator.transcripts.records import ReaderState, Source

HOST = "codex"

_BOOKKEEPING = {
    *("world_state", "token_usage_record", "compacted", "reasoning"),
    *("inter_agent_communication_metadata", "retained_context", ""),
}
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_RESULTS = ("function_call_output", "custom_tool_call_output", "local_shell_call_output")
_INSTRUCTION_PREFIXES = ("# AGENTS.md instructions", "<user_instructions>", "<INSTRUCTIONS>")
_HARNESS_TAGS = (
    *("environment_context", "subagent_notification", "turn_aborted", "user_action", "skill", "heartbeat"),
    *("recommended_plugins", "user_shell_command", "hook_prompt", "codex_delegation"),
)
_HARNESS_PREFIXES = (
    "Another language model started to solve this problem",
    "Generate a file named AGENTS.md that serves as a contributor guide",
    "Warning: apply_patch was requested",
    "Warning: The maximum number of unified exec processes",
)
# A client sends these in the user's name, and Codex counts each as one of their turns.
_CANNED_PROMPTS = ("PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced the plan below")
_IMAGE_LABEL = re.compile(r"</?image\b[^>]*>")
_CONTEXT_HEADINGS = (
    *("# Context from my IDE setup", "# Files mentioned by the user", "# In app browser"),
    *("# Diff comments:", "# Review findings:", "# Selected text:"),
)
_REQUEST_HEADING = re.compile(r"^## My request\b[^\n:]*:", re.M)
_TYPED_NOTE = "user_note: "
_NO_OPTION = "None of the above"
_RESULT_PREAMBLE = re.compile(
    r"(?:Command: .*?^(?=Chunk ID|Wall time))?"
    r"(?:Chunk ID|Exit code|Wall time|Script \w+)\b.{0,300}?^Output:\n",
    re.S | re.M,
)
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)", re.M)
_REFUSED_CALL = re.compile(
    r"failed (?:in sandbox|to parse)|\w+(?: \w+)? (?:failed|rejected)(?::| for )|exec command rej"
)


def _is_legacy_header(record: Record) -> bool:
    """It has no type and no body. Another host's torn record may have lost its type, but keeps a body."""
    has_body = any(isinstance(value, dict) for name, value in record.items() if name != "git")
    is_bare = record.keys().isdisjoint(("type", "content", "message", "data"))
    return {"id", "timestamp"} <= record.keys() and is_bare and not has_body


def recognises(record: Record) -> bool:
    if record.get("type") in ("session_meta", "response_item", "event_msg", "turn_context"):
        return isinstance(record.get("payload"), dict)
    return _is_legacy_header(record) or "record_type" in record or {"session", "items"} <= record.keys()


def describe(record: Record, header: Header) -> bool:
    payload = mapping(record.get("payload"))
    if record.get("type") == "session_meta":
        header.thread_id = string(payload.get("id"))
        header.origin_url = string(mapping(payload.get("git")).get("repository_url")) or None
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


def directory_of(record: Record) -> str | None:
    is_context = record.get("type") == "turn_context"
    return directory(mapping(record.get("payload")).get("cwd")) if is_context else None


def turns(source: Source, header: Header) -> Iterator[Turn]:
    parts = thread_parts(source, header.thread_id)
    for part in parts:
        rollout = _Rollout(header, part.source.damage, _rolled_back(part, header))
        yield from rollout.read(part, offers_restarts=_is_whole(parts))


def stands_alone(source: Source, header: Header) -> bool:
    return _is_whole(thread_parts(source, header.thread_id)) and not _has_a_rollback(source)


def _is_whole(parts: list[Part]) -> bool:
    """Whether the thread is one file, none of which a later one takes back."""
    return len(parts) == 1 and parts[0].rewound_from == math.inf


def _has_a_rollback(source: Source) -> bool:
    events = source.scan(lambda line: b"thread_rolled_back" in line)
    return any(mapping(record.get("payload")).get("type") == "thread_rolled_back" for record in events)


def _rolled_back(part: Part, header: Header) -> set[int]:
    """The numbers of the prompts that older versions took back with an event in the same file."""
    if not _has_a_rollback(part.source):
        return set()
    rollout = _Rollout(header, Damage(), ())
    for _ in rollout.read(Part(replace(part.source)), offers_restarts=False):
        pass
    return set(range(1, rollout.prompt_count + 1)) - set(rollout.standing_prompts)


class _Rollout:
    def __init__(self, header: Header, damage: Damage, rolled_back: Container[int]) -> None:
        self.prompt_count = 0
        self.standing_prompts: list[int] = []  # The numbers of those not rolled back so far.
        self._at: float = 0
        self._cwd: str | None = None
        self._calls = OpenCalls()
        self._damage = damage
        self._rolled_back = rolled_back
        self._is_past_the_cut = False
        self._thread_id = header.thread_id
        self._anchor = header.lineage
        self._has_a_person = header.kind != "subagent"
        self._awaiting_copy: Counter[tuple[str, Role, str]] = Counter()
        self._scripts: list[str] = []
        self._told_by_events: set[str] = set()
        self._forms: dict[str, list[Record]] = {}  # The questions of each open form, by its call's id.
        self._canned_prompt_follows = False
        self._last_answer = digest("")
        self._marked_words = ""  # The last prompt that was labelled as typed. Its event has no label.

    def read(self, part: Part, *, offers_restarts: bool) -> Iterator[Turn]:
        if part.source.start:
            self._restore(part.source.start.state)
        for outer in part.source.records():
            if isinstance(ordinal := outer.get("ordinal"), int):
                self._is_past_the_cut = ordinal >= part.rewound_from
            state, prompts_before = self._state(), self.prompt_count
            records = map(mapping, items(outer.get("items")) or [outer])
            found = [turn for record in records for turn in self._record(record)]
            is_standing_prompt = (
                self.prompt_count > prompts_before and self.prompt_count not in self._rolled_back
            )
            if offers_restarts and state and is_standing_prompt:
                part.source.offer_restart(state)
            yield from found
        yield from self._calls.flush()

    def _state(self) -> ReaderState | None:
        """All that the next prompt's reading depends on; None while a call is open."""
        if self._calls or self._scripts or self._told_by_events or self._forms:
            return None
        return {"anchor": self._anchor, "last_answer": self._last_answer, "cwd": self._cwd, "at": self._at}

    def _restore(self, state: ReaderState) -> None:
        self._anchor, self._last_answer = state["anchor"], state["last_answer"]
        self._cwd, self._at = state["cwd"], state["at"]

    def _record(self, record: Record) -> Iterator[Turn]:
        kind, payload = string(record.get("type")), mapping(record.get("payload"))
        self._at = parse_time(record.get("timestamp")) or self._at
        if kind == "event_msg":
            yield from self._event(payload)
        elif kind == "response_item":
            if not mapping(record.get("metadata")).get("compaction_output"):
                yield from self._item(payload)
        elif kind in ("message", *_CALLS, *_RESULTS):
            yield from self._item(record)
        elif kind == "session_meta":
            # An old fork repeats the headers of all its ancestors, the oldest last.
            if string(payload.get("id")) not in ("", self._thread_id):
                self._anchor = payload["id"]
        elif kind == "turn_context":
            self._cwd = directory_of(record) or self._cwd
        elif kind not in _BOOKKEEPING:
            self._damage.note("unknown_type")

    def _placed(self, turn: Turn) -> Turn:
        turn.cwd = self._cwd
        turn.is_rewound = self._is_past_the_cut or self.prompt_count in self._rolled_back
        return turn

    def _turn(self, role: Role, text: str, *, failed: bool = False) -> Turn:
        return self._placed(Turn(role, text, self._at, self._anchor, failed))

    def _command(self, name: object, arguments: object) -> Turn:
        return self._placed(command_turn(name, arguments, self._at, self._anchor))

    def _item(self, item: Record) -> Iterator[Turn]:
        kind, call_id = item.get("type"), string(item.get("call_id"))
        if kind == "message":
            yield from self._model_message(item)
        elif kind in _CALLS:
            arguments = parse_json(item.get("arguments") or item.get("input") or item.get("action"))
            name = item.get("name", "shell")
            if name == "exec":
                self._scripts.append(call_id)
            if name == "request_user_input" and self._has_a_person:
                self._forms[call_id] = list(map(mapping, items(mapping(arguments).get("questions"))))
            yield from self._calls.open(call_id, self._command(name, arguments))
        elif kind in _RESULTS:
            yield from self._call_result(call_id, item.get("output"))

    def _call_result(self, call_id: str, output: object) -> Iterator[Turn]:
        self._scripts = [script for script in self._scripts if script != call_id]
        text, failed = _result(output)
        if call_id in self._told_by_events:
            self._told_by_events.remove(call_id)
            yield self._turn("attached", text)
            return
        if command := self._calls.close(call_id):
            yield command
        form = self._forms.pop(call_id, None)
        if form is not None and (answers := mapping(mapping(parse_json(text)).get("answers"))):
            yield from self._answers(form, answers)
        else:
            turn = self._turn("output", text, failed=failed)
            # Version 0.1 kept this preamble in the text. Another key would have the turn paid for again.
            turn.keyed_text = output if isinstance(output, str) and output.startswith("Command: ") else None
            yield turn

    def _answers(self, form: list[Record], answers: Record) -> Iterator[Turn]:
        questions = {string(question.get("id")): question for question in form}
        for id_, answer in answers.items():
            given = [string(each) for each in items(mapping(answer).get("answers")) if each != _NO_OPTION]
            words = [each.removeprefix(_TYPED_NOTE) for each in given]
            yield from (self._spoken(*said) for said in answer_turns(questions.get(id_, {}), words))

    def _event(self, event: Record) -> Iterator[Turn]:
        match event.get("type"):
            case "user_message":
                yield from self._prompt(string(event.get("message")), "event")
            case "agent_message":
                yield from self._answer(string(event.get("message")), "event")
            case "item_completed":
                yield from self._completed(mapping(event.get("item")))
            case "entered_review_mode":
                self._canned_prompt_follows = mapping(event.get("target")).get("type") != "custom"
            case "exited_review_mode" | "task_complete" | "turn_aborted":
                self._canned_prompt_follows = False
            case "web_search_end":
                yield self._turn("attached", str(event.get("results", "")))
            case "thread_rolled_back":
                if isinstance(number := event.get("num_turns"), int) and number > 0:
                    del self.standing_prompts[-number:]
                self._awaiting_copy.clear()

    def _completed(self, item: Record) -> Iterator[Turn]:
        failed = item.get("status") in ("failed", "declined") or item.get("exit_code") not in (0, None)
        match item.get("type"):
            case "UserMessage":
                yield from self._prompt(text_of(item.get("content")), "event")
            case "AgentMessage":
                yield from self._answer(text_of(item.get("content")), "event")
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
            if self._calls.close(call_id):
                self._told_by_events.add(call_id)
        command = self._command(name, arguments)
        command.paths = tuple(mapping(item.get("changes")))
        yield command
        yield self._turn("output", output, failed=failed)

    def _model_message(self, message: Record) -> Iterator[Turn]:
        role = message.get("role")
        if role == "assistant":
            yield from self._answer(text_of(message.get("content")), "item")
            return
        labels = items(
            mapping(message.get("internal_chat_message_metadata_passthrough")).get("content_item_kinds")
        )
        parts = []
        for index, block in enumerate(blocks(message.get("content"))):
            text = string(block.get("text")).strip()
            label = string(labels[index]) if index < len(labels) else "user.unknown"
            if role != "user" or text.startswith(_INSTRUCTION_PREFIXES):
                yield self._turn("recalled", text)
            elif text.startswith("<environment_context>") or _IMAGE_LABEL.fullmatch(text):
                continue
            elif not label.startswith(("user.", "unknown")) or _is_from_the_harness(text):
                yield self._turn("attached", text)
            elif text and label != "user.text" and not split_message(text, ()).typed:
                yield from self._unknown_envelope(text, "item")
            elif text:
                parts.append(text)
            elif "text" not in block and "image" not in string(block.get("type")):
                self._damage.note("unknown_message")
        if "user.text" in labels:
            self._marked_words = "".join("".join(parts).split())
        yield from self._prompt("\n".join(parts), "item")

    def _unknown_envelope(self, text: str, copy: str) -> Iterator[Turn]:
        if not self._is_second_copy("attached", text, copy):
            self._damage.note("unknown_message")
            yield self._turn("attached", text)

    def _prompt(self, text: str, copy: str) -> Iterator[Turn]:
        text = text.strip()
        if not text or text.startswith(_INSTRUCTION_PREFIXES) or _is_from_the_harness(text):
            return
        if self._canned_prompt_follows or not self._has_a_person:
            self._canned_prompt_follows = self._canned_prompt_follows and copy == "item"
            return
        context, request = _split_request(text)
        is_marked = "".join(text.split()) == self._marked_words
        message = split_message(request, _HARNESS_TAGS, is_marked_as_typed=is_marked)
        if message.is_unknown and not message.typed:
            yield from self._unknown_envelope(text, copy)
            return
        yield from self._calls.flush()
        if self._is_second_copy("user", text, copy):
            return
        self.prompt_count += 1
        self.standing_prompts.append(self.prompt_count)
        if message.is_unknown or (context and not request and not _is_known_context(context)):
            self._damage.note("unknown_message")
        yield self._turn("attached", f"{context}\n{message.attached}")
        yield self._spoken("user", message.typed.strip())

    def _answer(self, text: str, copy: str) -> Iterator[Turn]:
        text = split_tagged(text, "oai-mem-citation")[0]
        if not self._is_second_copy("assistant", text, copy):
            yield self._spoken("assistant", text)

    def _is_second_copy(self, role: Role, text: str, copy: str) -> bool:
        words = "".join(text.split())
        other = ("event" if copy == "item" else "item", role, words)
        if self._awaiting_copy[other]:
            self._awaiting_copy[other] -= 1
            return True
        if role == "user":
            self._awaiting_copy.clear()
        self._awaiting_copy[copy, role, words] += 1
        return False

    def _spoken(self, role: Role, text: str) -> Turn:
        turn = self._turn(role, text)
        if role == "user":  # A fork and its parent may each get a "yes", to different questions.
            turn.anchor += f" {self._last_answer}"
        else:
            self._last_answer = digest(text)
        return turn


def _is_from_the_harness(text: str) -> bool:
    tag = re.match(r"<(\w+)[ >]", text)
    return tag[1] in _HARNESS_TAGS if tag else text.startswith(_HARNESS_PREFIXES)


def _is_known_context(context: str) -> bool:
    """Whether it is known to come without a request, or had the heading of an empty one."""
    return context.startswith((*_CANNED_PROMPTS, "# Diff comments:")) or bool(
        _REQUEST_HEADING.search(context)
    )


def _split_request(text: str) -> tuple[str, str]:
    """The context that a client put before a prompt, and the request that was typed."""
    if text.startswith(_CANNED_PROMPTS):
        return text, ""
    if text.startswith("#") and (headings := list(_REQUEST_HEADING.finditer(text))):
        return text[: headings[-1].end()], text[headings[-1].end() :].strip()
    return (text, "") if text.startswith(_CONTEXT_HEADINGS) else ("", text)


def _result(output: object) -> tuple[str, bool]:
    """A tool result's own text, and whether it failed."""
    wrapped = mapping(parse_json(output))
    if "metadata" in wrapped and "output" in wrapped:
        return string(wrapped["output"]), mapping(wrapped["metadata"]).get("exit_code") not in (0, None)
    text = text_of(output)
    if preamble := _RESULT_PREAMBLE.match(text):
        codes = _EXIT_CODE.findall(preamble[0])
        return text[preamble.end() :], text.startswith("Script failed") or codes[-1:] not in ([], ["0"])
    return text, _REFUSED_CALL.match(text) is not None
