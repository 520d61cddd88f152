"""Gemini CLI sessions: one JSON document, or a log of changes that has to be replayed."""

import html
import json
import re
from collections.abc import Iterator
from pathlib import Path

from orchestrator.text.plain import parse_time
from orchestrator.transcripts.content import (
    blocks,
    command_turn,
    items,
    mapping,
    parse_json,
    split_tagged,
    string,
    text_of,
)
from orchestrator.transcripts.envelopes import split_message
from orchestrator.transcripts.model import Damage, Header, Record, Role, Turn
from orchestrator.transcripts.questions import answer_turns
from orchestrator.transcripts.records import Source
from orchestrator.transcripts.transcript import MEMORY_TAG

HOST = "gemini"

_HARNESS_PREFIXES = (
    "System: Please continue.",
    "System: Potential loop detected",
    "[Function Response",
    "System: You previously",
    "System: You successfully executed a tool",
    "This is the Gemini CLI. We are setting up the context",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
)
_HARNESS_TAGS = ("state_snapshot", "session_context", "hook_context", MEMORY_TAG)
_SEND_BACK_WARNING = "Agent execution blocked: "
_PLAN_FEEDBACK = re.compile(r"Plan rejected\. User feedback: (.*?)(?:\n\nThe plan is stored at.*)?", re.S)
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
    header.cwd = working_directory(header.path) if header.path else None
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


def directory_of(record: Record) -> None:
    """No record names a directory."""


_Place = tuple[int, int]  # The number of a record, and of a message in it.


def _final_versions(records: Iterator[Record]) -> dict[_Place, bool]:
    """Where the last version of each message stands, and whether it was rewound.

    Compression lists messages as removed and resuming restates them with less detail. Both are
    ignored, since what was said still counts. Only a rewind takes words back.
    """
    versions: dict[str, _Place] = {}
    rewound: dict[_Place, bool] = {}
    for line, record in enumerate(records):
        target = string(record.get("$rewindTo"))
        while target in versions:
            rewound[versions.popitem()[1]] = True
        for place, message in enumerate(_messages(record)):
            id_ = string(message.get("id")) or f"{line}.{place}"
            if "$set" not in record or id_ not in versions:
                versions[id_] = (line, place)
    return rewound | dict.fromkeys(versions.values(), False)


def turns(source: Source, header: Header) -> Iterator[Turn]:
    final = _final_versions(source.scan())
    session = _Session(source.damage, has_a_person=header.kind != "subagent")
    for line, record in enumerate(source.records()):
        messages = _messages(record)
        if not messages and not record.keys() & {"sessionId", "$set", "$patch", "$rewindTo"}:
            source.damage.note("unknown_type")
        for place, message in enumerate(messages):
            if (line, place) not in final:
                continue
            at = parse_time(message.get("timestamp")) or 0
            found = list(session.read(message, at, f"{header.thread_id} {string(message.get('id'))}"))
            is_prompt = message.get("type") == "user" and any(turn.role == "user" for turn in found)
            if is_prompt and message is record and not final[line, place]:
                source.offer_restart({})
            for turn in found:
                turn.is_rewound = final[line, place]
                yield turn


def stands_alone(source: Source, header: Header) -> bool:
    """A rewind, or a restated list of messages, may name any earlier message."""
    records = source.scan(lambda line: b'"$' in line)
    return not any("$rewindTo" in record or "messages" in mapping(record.get("$set")) for record in records)


class _Session:
    def __init__(self, damage: Damage, *, has_a_person: bool) -> None:
        self._damage = damage
        self._has_a_person = has_a_person
        self._last_prompt = ("", "")  # As it was sent, and as it was shown.
        self._last_notice = ""

    def read(self, message: Record, at: float, anchor: str) -> Iterator[Turn]:
        kind = message.get("type")
        if kind == "user":
            yield from (Turn(role, text, at, anchor) for role, text in self._user(message))
        elif kind == "gemini":
            yield from _model(message, at, anchor, has_a_person=self._has_a_person)
        elif kind in ("info", "warning", "error"):
            if (notice := text_of(message.get("content"))).startswith(_SEND_BACK_WARNING):
                self._last_notice = notice
        else:
            self._damage.note("unknown_type")

    def _user(self, message: Record) -> Iterator[tuple[Role, str]]:
        parts = blocks(message.get("content"))
        if any(not part.keys() & {"text", "functionResponse", "inlineData", "fileData"} for part in parts):
            self._damage.note("unknown_message")
        if not any(_is_the_users_answer(part) for part in parts):
            yield "attached", _responses(parts)
        sent, _, files = text_of(message.get("content")).partition(_REFERENCED_FILES)
        sent, context = split_tagged(sent, "hook_context", "session_context")
        yield "recalled", html.unescape(context)
        shown = split_tagged(text_of(message.get("displayContent")), "hook_context")[0]
        text = shown or sent
        if sent and self._is_send_back(sent, shown, message):
            yield "attached", sent
        elif text.startswith("I ran the following shell command:"):
            yield "output", text
        elif text and self._has_a_person and not text.startswith(_HARNESS_PREFIXES):
            self._last_prompt = (sent, text)
            split = split_message(text, _HARNESS_TAGS, is_marked_as_typed=bool(shown))
            if split.is_unknown:
                self._damage.note("unknown_message")
            yield "attached", split.attached
            yield "user", split.typed
        yield "attached", files

    def _is_send_back(self, sent: str, shown: str, message: Record) -> bool:
        """Whether a hook wrote this to keep the agent going. It is shown as the request that it continues."""
        last_sent, last_shown = self._last_prompt
        continues_a_prompt = shown == last_shown and sent not in (last_sent, shown) and bool(shown)
        continues_a_call = any("functionResponse" in part for part in blocks(message.get("displayContent")))
        return continues_a_prompt or continues_a_call or self._last_notice == f"{_SEND_BACK_WARNING}{sent}"


def _is_the_users_answer(part: Record) -> bool:
    return mapping(part.get("functionResponse")).get("name") == "ask_user"


def _replies_to_call(call: Record, output: str) -> list[tuple[Role, str]]:
    """What the user said in a question form, or when they turned a plan down."""
    if call.get("name") == "exit_plan_mode" and (feedback := _PLAN_FEEDBACK.fullmatch(output)):
        return [("user", feedback[1])]
    if call.get("name") != "ask_user":
        return []
    questions = items(mapping(call.get("args")).get("questions"))
    by_number = {str(number): mapping(question) for number, question in enumerate(questions)}
    answers = mapping(mapping(parse_json(output)).get("answers"))
    return [
        said
        for number, answer in answers.items()
        for said in answer_turns(by_number.get(number, {}), [string(answer)])
    ]


def _model(message: Record, at: float, anchor: str, *, has_a_person: bool) -> Iterator[Turn]:
    if (text := text_of(message.get("content"))) not in _CANNED_REPLIES:
        yield Turn("assistant", text, at, anchor)
    for call in map(mapping, items(message.get("toolCalls"))):
        command = command_turn(call.get("name"), call.get("args"), at, anchor)
        yield command
        output, added_by_hooks = _split_hook_context(_responses(call.get("result")).strip())
        output = output.removeprefix("<untrusted_context>").removesuffix("</untrusted_context>").strip()
        failed = call.get("status") in ("error", "cancelled")
        # A command that failed still has the status "success".
        if command.action == "shell" and (
            trailer := _SHELL_TRAILER.search(output, max(0, len(output) - 400))
        ):
            failed = failed or any(code != "0" for code in _EXIT_CODE.findall(trailer[0]))
            output = output[: trailer.start()]
            output = output.partition("Output: ")[2] or output
        if has_a_person and (replies := _replies_to_call(call, output)):
            yield from (Turn(role, words, at, anchor) for role, words in replies)
        elif call.get("result") is not None:
            yield Turn("output", output, at, anchor, failed=failed)
        yield Turn("attached", added_by_hooks, at, anchor)


def _split_hook_context(output: str) -> tuple[str, str]:
    """A tool's own output, and what hooks added behind it."""
    own, opening, added = output.rpartition("<hook_context>")
    if not (opening and added.endswith("</hook_context>")):
        return output, ""
    return own.strip(), html.unescape(added.removesuffix("</hook_context>"))


def _responses(parts: object) -> str:
    responses = (mapping(mapping(part.get("functionResponse")).get("response")) for part in blocks(parts))
    return "\n".join(string(response.get("output") or response.get("error")) for response in responses)
