"""Claude Code transcripts."""

import re
from collections.abc import Iterator

from orchestrator.hosts.claude.rewinds import continues_one_branch, rewound_records
from orchestrator.text.plain import parse_time
from orchestrator.transcripts.content import (
    blocks,
    command_turn,
    directory,
    items,
    mapping,
    split_tagged,
    string,
    text_of,
)
from orchestrator.transcripts.envelopes import split_message
from orchestrator.transcripts.model import Damage, Header, OpenCalls, Record, Role, Turn
from orchestrator.transcripts.questions import answer_turns
from orchestrator.transcripts.records import Source

HOST = "claude"

_BOOKKEEPING = {
    *("agent-color", "agent-name", "agent-setting", "ai-title", "atis-latch", "bridge-session"),
    *("api-request", "api-request-blob", "api-request-route", "api-request-shape"),
    *("call-started", "cost-state", "custom-title", "declined-call"),
    *("file-history-delta", "file-history-snapshot", "frame-link", "last-prompt", "mode"),
    *("permission-mode", "pr-link", "progress", "queue-operation", "relocated", "result", "started"),
    *("summary", "system", "tag", "tools-used", "worktree-state"),
}
_HARNESS_TEXT = re.compile(
    r"\[Request interrupted by user|Caveat: The messages below were generated"
    r"|This session is being continued from a previous conversation|Implement the following plan:"
    r"|Operation stopped by hook|\w+ hook (?:feedback|blocking error|stopped continuation)(?::| from command)"
    r"|\w+ operation blocked by hook"
)
_HARNESS_TAGS = (
    *("local-command-stdout", "local-command-stderr", "local-command-caveat", "task-notification"),
    *("teammate-message", "cross-session-message", "user-prompt-submit-hook", "scheduled-task"),
)
# The lines that Claude Code puts around those tags.
_HARNESS_LINE = re.compile(
    r"Another Claude session sent a message|This came from another Claude session"
    r"|Read the output file to retrieve|Full transcript available at"
)
_ATTACHED_TAGS = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics")
_COMMAND_TAGS = ("<command-name>", "<command-message>")
_OTHER_ORIGINS = ("task-notification", "peer", "channel", "coordinator", "auto-continuation")
_INSTRUCTION_ATTACHMENTS = ("hook_additional_context", "hook_success", "nested_memory", "instructions")
_REJECTION = "The user doesn't want to proceed with this tool use"
_REJECTION_REASON = re.compile(r"(?:the user said|reason for the rejection):\s*(.+)", re.S)
_FORM_LEFT = "The user wants to clarify these questions"
_ANSWER = re.compile(r'"([^"]*)"="(.*?)"(?=, "|\. |\.?$)', re.S)
_ANSWER_IN_LEFT_FORM = re.compile(r'^- "([^\n]*)"\n +Answer: (.*?)(?=\n- "|\Z)', re.S | re.M)

_Said = tuple[Role, str]


def recognises(record: Record) -> bool:
    kind = string(record.get("type"))
    if kind in ("user", "assistant"):
        return isinstance(record.get("message"), dict)
    return kind in ("summary", "file-history-snapshot") or (bool(kind) and "sessionId" in record)


def describe(record: Record, header: Header) -> bool:
    if record.get("type") not in ("user", "assistant"):
        header.thread_id = header.thread_id or string(record.get("sessionId"))
        header.main_tree = (
            directory(mapping(record.get("worktreeSession")).get("originalCwd")) or header.main_tree
        )
        return False
    header.thread_id = string(record.get("sessionId")) or header.thread_id
    header.cwd = string(record.get("cwd")) or None
    header.kind = "main"
    header.lineage = string(record.get("uuid"))
    if record.get("isSidechain"):
        header.kind = "subagent"
        header.thread_id += f"-agent-{string(record.get('agentId'))}"
    elif string(record.get("entrypoint")).startswith("sdk-"):
        header.kind = "headless"
        header.may_have_a_person = record["entrypoint"] != "sdk-cli"
    # Old versions could put a subagent's records first in the session's own file.
    return header.cwd is not None and (header.kind != "subagent" or "agentId" in record)


def directory_of(record: Record) -> str | None:
    is_own_message = record.get("type") in ("user", "assistant") and not record.get("isSidechain")
    return directory(record.get("cwd")) if is_own_message else None


def turns(source: Source, header: Header) -> Iterator[Turn]:
    rewound = rewound_records(source, _is_prompt)
    session = _Session(source.damage)
    session.cwd = source.start.state["cwd"] if source.start else None
    seen: set[int] = set()
    for record in source.records():
        kind = string(record.get("type"))
        if kind not in ("user", "assistant", "attachment"):
            if kind not in _BOOKKEEPING:
                source.damage.note("unknown_type")
            continue
        if record.get("isSidechain") and header.kind != "subagent":
            continue
        uuid = string(record.get("uuid"))
        session.at = parse_time(record.get("timestamp")) or 0
        session.anchor = f"{uuid} {session.at}" if uuid else header.thread_id
        if uuid and hash(session.anchor) in seen:
            continue
        seen.add(hash(session.anchor))
        if source.offset and uuid not in rewound and not session.has_open_forms and _is_prompt(record):
            yield from session.calls.flush()
            source.offer_restart({"cwd": session.cwd})
        session.cwd = directory_of(record) or session.cwd
        session.is_rewound = uuid in rewound
        if kind == "assistant":
            yield from session.assistant(record)
        elif kind == "user":
            yield from session.user(record)
        else:
            yield from session.attachment(record)
    yield from session.calls.flush()


def stands_alone(source: Source, header: Header) -> bool:
    return continues_one_branch(source, _is_prompt)


def _is_prompt(record: Record) -> bool:
    """Whether a record starts an exchange with words that a person typed."""
    if record.get("type") != "user":
        return False
    content = mapping(record.get("message")).get("content")
    if any(block.get("type") == "tool_result" for block in blocks(content)):
        return False
    return any(role == "user" and text for role, text in _message(record, text_of(content), Damage()))


def _message(record: Record, text: str, damage: Damage) -> Iterator[_Said]:
    """Who said which part of a text that was sent in the user's role."""
    if record.get("isCompactSummary"):
        return
    origin, source = mapping(record.get("origin")).get("kind"), record.get("promptSource")
    is_flagged = any(record.get(flag) for flag in ("isMeta", "isSidechain", "planContent"))
    if is_flagged or origin in _OTHER_ORIGINS or source == "system":
        yield "attached", text
    elif origin == "human" or (origin is None and source in (None, "typed", "queued", "sdk")):
        yield from _typed(text, damage, is_marked=origin == "human" or source == "typed")
    else:
        damage.note("unknown_message")
        yield "attached", text


def _typed(text: str, damage: Damage, *, is_marked: bool) -> Iterator[_Said]:
    text, attached = split_tagged(text, *_ATTACHED_TAGS)
    yield "attached", attached
    if text.startswith(_COMMAND_TAGS):
        if arguments := split_tagged(text, "command-args")[1]:
            yield "user", f"{split_tagged(text, 'command-name')[1]} {arguments}".strip()
    elif text.startswith("<bash-input>"):
        yield "command", split_tagged(text, "bash-input")[1]
    elif text.startswith(("<bash-stdout>", "<bash-stderr>")):
        yield "output", split_tagged(text, "bash-stdout", "bash-stderr")[1]
    elif text.startswith("<user-memory-input>"):
        yield "user", split_tagged(text, "user-memory-input")[1]
    elif not is_marked and _HARNESS_TEXT.match(text):
        yield "attached", text
    else:
        message = split_message(text, _HARNESS_TAGS, known_line=_HARNESS_LINE, is_marked_as_typed=is_marked)
        if message.is_unknown:
            damage.note("unknown_message")
        yield "attached", message.attached
        yield "user", message.typed


class _Session:
    """Turns records into turns. Its attributes describe the record at hand."""

    def __init__(self, damage: Damage) -> None:
        self.at: float = 0
        self.anchor = ""
        self.cwd: str | None = None
        self.is_rewound = False
        self.calls = OpenCalls()
        self._damage = damage
        self._forms: dict[str, list[Record]] = {}  # The questions of each open form, by its call's id.

    @property
    def has_open_forms(self) -> bool:
        return bool(self._forms)

    def _turn(self, role: Role, text: str, *, failed: bool = False) -> Turn:
        turn = Turn(role, text, self.at, self.anchor, failed, cwd=self.cwd, is_rewound=self.is_rewound)
        if role == "command":
            turn.action = "shell"
        return turn

    def assistant(self, record: Record) -> Iterator[Turn]:
        message = mapping(record.get("message"))
        if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return
        for block in blocks(message.get("content")):
            if block.get("type") == "text":
                yield self._turn("assistant", string(block.get("text")))
            elif block.get("type") == "tool_use":
                command = command_turn(block.get("name"), block.get("input"), self.at, self.anchor)
                command.cwd, command.is_rewound = self.cwd, self.is_rewound
                if block.get("name") == "AskUserQuestion":
                    questions = items(mapping(block.get("input")).get("questions"))
                    self._forms[str(block.get("id"))] = list(map(mapping, questions))
                yield from self.calls.open(block.get("id"), command)
            elif string(block.get("type")).endswith("_tool_result"):
                yield self._turn("attached", str(block.get("content")))

    def user(self, record: Record) -> Iterator[Turn]:
        for block in blocks(mapping(record.get("message")).get("content")):
            kind = block.get("type")
            if kind == "tool_result":
                yield from self._result(record, block)
            elif kind == "text" and isinstance(block.get("text"), str):
                yield from self.calls.flush()
                yield from (self._turn(*said) for said in _message(record, block["text"], self._damage))
            elif kind not in ("image", "document"):
                self._damage.note("unknown_message")
                yield self._turn("attached", "\n".join(_strings(block)))

    def _result(self, record: Record, block: Record) -> Iterator[Turn]:
        command = self.calls.close(block.get("tool_use_id"))
        form = self._forms.pop(str(block.get("tool_use_id")), None)
        text = text_of(block.get("content"))
        failed = bool(block.get("is_error"))
        has_a_person = not record.get("isSidechain")
        if command:
            yield command
        # A failed command's result starts with its exit code, but an MCP server words its errors freely.
        could_be_forged = (not command or command.text.startswith("mcp__")) and "toolDenialKind" not in record
        if failed and text.startswith(_REJECTION) and not could_be_forged:
            yield self._turn("output", "(declined by the user)", failed=True)
            if has_a_person and (reason := _REJECTION_REASON.search(text)):
                yield from (self._turn(*said) for said in _reason_to_decline(reason[1], form or []))
        elif has_a_person and not failed and form is not None:
            result = mapping(record.get("toolUseResult"))
            answers = list(mapping(result.get("answers")).items()) or _ANSWER.findall(text)
            if not answers:
                self._damage.note("unknown_message")
            for said in _answers(form, answers, mapping(result.get("annotations"))):
                yield self._turn(*said)
        else:
            text, reminders = split_tagged(text, "system-reminder")
            yield self._turn("output", text, failed=failed)
            yield self._turn("attached", reminders)

    def attachment(self, record: Record) -> Iterator[Turn]:
        attachment = mapping(record.get("attachment"))
        kind = attachment.get("type")
        if kind == "queued_command":
            text = text_of(attachment.get("prompt"))
            if attachment.get("commandMode", "prompt") == "prompt" and not record.get("isSidechain"):
                yield from (self._turn(*said) for said in _message(attachment, text, self._damage))
            else:
                yield self._turn("attached", text)
        elif kind in _INSTRUCTION_ATTACHMENTS:
            yield self._turn("recalled", "\n".join(_strings(attachment)))
        elif kind in ("file", "edited_text_file", "mcp_resource", "selected_lines_in_ide"):
            yield self._turn("attached", "\n".join(_strings(attachment)))


def _reason_to_decline(reason: str, form: list[Record]) -> Iterator[_Said]:
    words = split_tagged(reason, *_ATTACHED_TAGS)[0].split("\n\nNote: The user's next message")[0]
    if words.startswith(_FORM_LEFT):  # The host's own words, with the answers given so far.
        yield from _answers(form, _ANSWER_IN_LEFT_FORM.findall(words), {})
    else:
        yield "user", words


def _answers(form: list[Record], answers: list[tuple[str, object]], remarks: Record) -> Iterator[_Said]:
    questions = {string(question.get("question")): question for question in form}
    for asked, answer in answers:
        remark = string(mapping(remarks.get(asked)).get("notes"))
        yield from answer_turns(questions.get(asked, {"question": asked}), [text_of(answer), remark])


def _strings(value: object, depth: int = 5) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif depth and isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        for part in parts:
            yield from _strings(part, depth - 1)
