"""Sessions of pi, oh-my-pi and OpenClaw: a tree of entries, of which only the active branch counts."""

from collections.abc import Iterator

from orchestrator.errors import JobError
from orchestrator.text.plain import parse_time
from orchestrator.transcripts.content import blocks, command_turn, mapping, string, text_of
from orchestrator.transcripts.envelopes import split_message
from orchestrator.transcripts.model import Damage, Header, OpenCalls, Record, Turn
from orchestrator.transcripts.records import Source

HOST = "pi"

# Our extension notes what pi does not: that a run is headless, what was typed, and where an answer came from.
_OURS, _TYPED, _ENDPOINT = "afterword", "afterwordTyped", "afterwordEndpoint"

_BOOKKEEPING = {
    *("session", "title", "model_change", "thinking_level_change", "compaction", "branch_summary", "custom"),
    *("session_info", "session_init", "mode_change", "service_tier_change", "ttsr_injection", "label"),
    *("model_usage", "reset_boundary", "usage", "context_edit"),
}


def recognises(record: Record) -> bool:
    return record.get("type") == "session" and "id" in record


def describe(record: Record, header: Header) -> bool:
    if recognises(record):
        header.thread_id, header.cwd = string(record.get("id")), string(record.get("cwd")) or None
        if header.path and header.path.is_file() and (answer := _last_answer(Source(header.path))):
            header.model, header.endpoint = (
                f"{answer['provider']}/{answer['model']}",
                answer[_ENDPOINT] or None,
            )
    elif record.get("customType") == _OURS and mapping(record.get("data")).get("headless"):
        header.kind, header.may_have_a_person = "headless", True  # It can be resumed in a terminal.
    return record.get("type") == "message"


def _last_answer(source: Source) -> Record:
    """Who gave the last answer. It is near the end, unless a large output follows."""

    def answers(records: Iterator[Record]) -> list[Record]:
        messages = (mapping(record.get("message")) for record in records)
        named = (
            {name: string(each.get(name)) for name in ("provider", "model", _ENDPOINT)} for each in messages
        )
        return [each for each in named if each["provider"] and each["model"]]

    def names_one(line: bytes) -> bool:
        return b'"provider"' in line

    latest_first = answers(source.last_records(names_one)) or answers(source.scan(names_one))[::-1]
    return next(iter(latest_first), {})


def directory_of(record: Record) -> None:
    """A session stays in the directory of its header."""


def _abandoned_lines(records: Iterator[Record], thread_id: str) -> set[int]:
    lines: dict[str, int] = {}
    parents: dict[str, tuple[object, str | None]] = {}
    leaf = None
    for line, record in enumerate(records):
        if "parentId" in record and (id_ := string(record.get("id"))):
            lines[id_], parents[id_], leaf = line, (record["parentId"], leaf), id_
    while leaf is not None:
        if lines.pop(leaf, None) is None:
            raise JobError(
                "bad_transcript",
                f"The entries of session {thread_id} form a cycle at {leaf!a}, so none was read.",
            )
        parent, previous = parents[leaf]
        # A parent on a broken line must not take all that came before with it.
        is_root = parent is None or parent == thread_id
        leaf = None if is_root else string(parent) if string(parent) in parents else previous
    return set(lines.values())


def turns(source: Source, header: Header) -> Iterator[Turn]:
    abandoned = _abandoned_lines(source.scan(), header.thread_id)
    # Each kind of branch has its own open calls, so that a call is rewound only with its own entry.
    calls = {False: OpenCalls(), True: OpenCalls()}
    for line, record in enumerate(source.records()):
        kind, at = string(record.get("type")), parse_time(record.get("timestamp")) or 0
        anchor = f"{string(record.get('id'))} {at}" if at else header.thread_id
        is_rewound = line in abandoned
        if kind == "message":
            if not is_rewound and mapping(record.get("message")).get("role") == "user":
                yield from calls[False].flush()
                source.offer_restart({})
            for turn in _message(
                mapping(record.get("message")), calls[is_rewound], source.damage, at, anchor
            ):
                turn.is_rewound = is_rewound
                yield turn
        elif kind == "custom_message":
            is_ours = record.get("customType") == _OURS
            yield Turn("recalled" if is_ours else "attached", text_of(record.get("content")), at, anchor)
        elif kind not in _BOOKKEEPING:
            source.damage.note("unknown_type")
    yield from calls[False].flush()


def stands_alone(source: Source, header: Header) -> bool:
    """Whether no entry branches off before the first one."""
    ids: set[str] = set()
    for record in source.scan():
        if "parentId" in record:
            if ids and string(record["parentId"]) not in ids:
                return False
            ids.add(string(record.get("id")))
    return True


def _message(message: Record, calls: OpenCalls, damage: Damage, at: float, anchor: str) -> Iterator[Turn]:
    text = text_of(message.get("content"))
    match message.get("role"):
        case "user" if message.get(_TYPED, text) != text and not text.startswith("<skill "):
            yield from calls.flush()
            yield Turn("attached", text, at, anchor)
            yield Turn("user", string(message[_TYPED]), at, anchor)
        case "user":
            yield from calls.flush()
            # pi puts a skill's text before the words that came with its command.
            skill, closing, words = (
                text.rpartition("</skill>") if text.startswith("<skill ") else ("", "", text)
            )
            split = split_message(words.strip() if closing else words, ())
            if split.is_unknown:
                damage.note("unknown_message")
            yield Turn("attached", skill + split.attached, at, anchor)
            yield Turn("user", split.typed, at, anchor)
        case "assistant" if message.get("model") != "delivery-mirror":
            yield Turn("assistant", text, at, anchor)
            for block in blocks(message.get("content")):
                if block.get("type") == "toolCall":
                    yield from calls.open(
                        block.get("id"), command_turn(block.get("name"), block.get("arguments"), at, anchor)
                    )
        case "toolResult":
            if command := calls.close(message.get("toolCallId")):
                yield command
            yield Turn("output", text, at, anchor, failed=bool(message.get("isError")))
        case "bashExecution":
            yield command_turn("bash", message, at, anchor)
            yield Turn(
                "output", string(message.get("output")), at, anchor, failed=bool(message.get("exitCode"))
            )
        case "fileMention" | "pythonExecution":
            yield Turn("attached", str(message), at, anchor)
        case "developer" | "hookMessage":
            yield Turn("recalled", text, at, anchor)
        case "assistant" | "system" | "custom" | "branchSummary" | "compactionSummary":
            pass
        case _:
            damage.note("unknown_message")
