"""Claude Code transcripts."""

import re
from collections.abc import Callable, Iterator

from orchestrator.text import parse_time
from orchestrator.transcripts.content import blocks, command_turn, mapping, split_tagged, string, text_of
from orchestrator.transcripts.model import Damage, Header, OpenCalls, Record, Turn

TOOL = "claude"

_BOOKKEEPING = {
    *("ai-title", "api-request", "api-request-blob", "api-request-route", "api-request-shape", "atis-latch"),
    *("call-started", "cost-state", "declined-call", "custom-title"),
    *("file-history-delta", "file-history-snapshot"),
    *("last-prompt", "mode", "permission-mode", "pr-link", "progress", "queue-operation", "summary"),
    *("system", "tools-used"),
}
_HARNESS_PREFIXES = (
    "[Request interrupted by user",
    "<local-command-",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "<task-notification>",
    "<teammate-message",
    "<user-prompt-submit-hook>",
    "Stop hook feedback:",
)
_ATTACHED_TAGS = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics")
_INSTRUCTION_ATTACHMENTS = ("hook_additional_context", "hook_success", "nested_memory", "instructions")
_REJECTION = "The user doesn't want to proceed with this tool use"
_REJECTION_REASON = re.compile(r"(?:the user said|reason for the rejection):\s*(.+)", re.S)
_ANSWER = re.compile(r'"="(.*?)"(?=, "|\. |\.?$)', re.S)


def recognises(record: Record) -> bool:
    kind = string(record.get("type"))
    if kind in ("user", "assistant"):
        return isinstance(record.get("message"), dict)
    return kind in ("summary", "file-history-snapshot") or (bool(kind) and "sessionId" in record)


def describe(record: Record, header: Header) -> bool:
    if record.get("type") not in ("user", "assistant"):
        header.thread_id = header.thread_id or string(record.get("sessionId"))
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
    # Old versions could put a subagent's records first in the session's own file.
    return header.cwd is not None and (header.kind != "subagent" or "agentId" in record)


def turns(records: Callable[[], Iterator[Record]], header: Header, damage: Damage) -> Iterator[Turn]:
    calls = OpenCalls()
    seen: set[int] = set()
    for record in records():
        kind = string(record.get("type"))
        if kind not in ("user", "assistant", "attachment"):
            if kind not in _BOOKKEEPING:
                damage.note("unknown_type")
            continue
        if record.get("isSidechain") and header.kind != "subagent":
            continue
        uuid = string(record.get("uuid"))
        at = parse_time(record.get("timestamp")) or 0
        anchor = f"{uuid} {at}" if uuid else header.thread_id
        if uuid and hash(anchor) in seen:
            continue
        seen.add(hash(anchor))
        if kind == "assistant":
            yield from _assistant(record, calls, at, anchor)
        elif kind == "user":
            yield from _user(record, calls, at, anchor)
        else:
            yield from _attachment(record, at, anchor)
    yield from calls.flush()


def _assistant(record: Record, calls: OpenCalls, at: float, anchor: str) -> Iterator[Turn]:
    message = mapping(record.get("message"))
    if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
        return
    for block in blocks(message.get("content")):
        if block.get("type") == "text":
            yield Turn("assistant", string(block.get("text")), at, anchor)
        elif block.get("type") == "tool_use":
            yield from calls.open(
                block.get("id"), command_turn(block.get("name"), block.get("input"), at, anchor)
            )
        elif string(block.get("type")).endswith("_tool_result"):
            yield Turn("attached", str(block.get("content")), at, anchor)


def _is_from_a_person(record: Record) -> bool:
    flagged = any(record.get(flag) for flag in ("isMeta", "isCompactSummary", "isSidechain"))
    origin = mapping(record.get("origin")).get("kind", "human")
    return not flagged and origin == "human" and record.get("promptSource") != "system"


def _user(record: Record, calls: OpenCalls, at: float, anchor: str) -> Iterator[Turn]:
    content = blocks(mapping(record.get("message")).get("content"))
    for block in content:
        if block.get("type") == "tool_result":
            yield from _result(record, block, calls.close(block.get("tool_use_id")), at, anchor)
        elif text := string(block.get("text")):
            yield from calls.flush()
            if _is_from_a_person(record):
                yield from _typed(text, at, anchor)
            elif not record.get("isCompactSummary"):
                yield Turn("attached", text, at, anchor)


def _typed(text: str, at: float, anchor: str) -> Iterator[Turn]:
    text, attached = split_tagged(text, *_ATTACHED_TAGS)
    yield Turn("attached", attached, at, anchor)
    if text.startswith(_HARNESS_PREFIXES):
        yield Turn("attached", text, at, anchor)
    elif text.startswith(("<command-name>", "<command-message>")):
        if arguments := split_tagged(text, "command-args")[1]:
            yield Turn("user", f"{split_tagged(text, 'command-name')[1]} {arguments}".strip(), at, anchor)
    elif text.startswith("<bash-input>"):
        yield Turn("command", split_tagged(text, "bash-input")[1], at, anchor, action="shell")
    elif text.startswith(("<bash-stdout>", "<bash-stderr>")):
        yield Turn("output", split_tagged(text, "bash-stdout", "bash-stderr")[1], at, anchor)
    elif text.startswith("<user-memory-input>"):
        yield Turn("user", split_tagged(text, "user-memory-input")[1], at, anchor)
    else:
        yield Turn("user", text, at, anchor)


def _result(record: Record, block: Record, command: Turn | None, at: float, anchor: str) -> Iterator[Turn]:
    text = text_of(block.get("content"))
    failed = bool(block.get("is_error"))
    by_a_person = not record.get("isSidechain")
    if command:
        yield command
    # A failed command's result starts with its exit code, but an MCP server words its errors freely.
    could_be_forged = (not command or command.text.startswith("mcp__")) and "toolDenialKind" not in record
    if failed and text.startswith(_REJECTION) and not could_be_forged:
        yield Turn("output", "(declined by the user)", at, anchor, failed=True)
        if by_a_person and (reason := _REJECTION_REASON.search(text)):
            words = split_tagged(reason[1], *_ATTACHED_TAGS)[0].split("\n\nNote: The user's next message")[0]
            yield Turn("user", words, at, anchor)
    elif by_a_person and not failed and command and command.text.startswith("AskUserQuestion:"):
        answers = mapping(mapping(record.get("toolUseResult")).get("answers")).values()
        for answer in answers or _ANSWER.findall(text):
            yield Turn("user", string(answer), at, anchor)
    else:
        text, reminders = split_tagged(text, "system-reminder")
        yield Turn("output", text, at, anchor, failed=failed)
        yield Turn("attached", reminders, at, anchor)


def _attachment(record: Record, at: float, anchor: str) -> Iterator[Turn]:
    attachment = mapping(record.get("attachment"))
    kind = attachment.get("type")
    if kind == "queued_command":
        typed = attachment.get("commandMode", "prompt") == "prompt" and not record.get("isSidechain")
        text = text_of(attachment.get("prompt"))
        if typed and _is_from_a_person(attachment):
            yield from _typed(text, at, anchor)
        else:
            yield Turn("attached", text, at, anchor)
    elif kind in _INSTRUCTION_ATTACHMENTS:
        yield Turn("recalled", "\n".join(_strings(attachment)), at, anchor)
    elif kind in ("file", "edited_text_file", "mcp_resource", "selected_lines_in_ide"):
        yield Turn("attached", "\n".join(_strings(attachment)), at, anchor)


def _strings(value: object, depth: int = 5) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif depth and isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part, depth - 1)
