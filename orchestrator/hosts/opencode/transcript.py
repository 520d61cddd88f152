"""OpenCode sessions, as `database.py` gives them: a record for the session, and one for each message.

Version 1's parts stand under `content`, where version 2 has its own.
"""

from collections.abc import Iterator

from orchestrator.transcripts.content import command_turn, directory, items, mapping, string, text_of
from orchestrator.transcripts.envelopes import split_message
from orchestrator.transcripts.model import Damage, Header, Record, Role, Turn
from orchestrator.transcripts.questions import answer_turns
from orchestrator.transcripts.records import Source
from orchestrator.transcripts.transcript import MEMORY_TAG

HOST = "opencode"
SESSION = "opencode_session"

_BOOKKEEPING = (SESSION, "agent-switched", "model-switched", "location-switched", "compaction", "idle")
_KNOWN_PARTS = (
    *("text", "tool", "reasoning", "file", "agent", "subtask", "compaction"),
    *("step-start", "step-finish", "snapshot", "patch", "retry"),
)
_USUAL_NAMES = {"filePath": "file_path", "patchText": "input", "patch": "apply_patch"}
_FEEDBACK = "The user rejected permission to use this specific tool call with the following feedback: "
_NOBODY_TO_ASK = {"permission": "question", "pattern": "*", "action": "deny"}  # `opencode run` sets this.


def recognises(record: Record) -> bool:
    return record.get("type") == SESSION


def describe(record: Record, header: Header) -> bool:
    header.thread_id, header.cwd = string(record.get("id")), directory(record.get("directory"))
    if record.get("parent_id"):
        header.kind = "subagent"
    elif _NOBODY_TO_ASK in items(record.get("permission")):
        header.kind, header.may_have_a_person = "headless", True
    if record.get("first_at"):  # A fork gives the messages new ids, and keeps their times.
        header.lineage = f"{HOST} {record['first_at']}"
    model = mapping(record.get("model"))
    provider, name = string(model.get("providerID")), string(model.get("modelID") or model.get("id"))
    header.model = f"{provider}/{name}" if provider and name else None
    return True


def directory_of(record: Record) -> None:
    """The session's own record has the directory."""


def turns(source: Source, header: Header) -> Iterator[Turn]:
    undone_from, is_rewound = None, False
    for record in source.records():
        if recognises(record):  # /undo leaves the messages in place until the next prompt.
            undone_from = mapping(record.get("revert")).get("messageID")
        is_rewound = is_rewound or (undone_from is not None and record.get("id") == undone_from)
        created = mapping(record.get("time")).get("created")
        at = created / 1000 if isinstance(created, int) and 0 < created < 1e14 else 0
        anchor = str(created) if at else string(record.get("id"))
        for turn in _message(record, source.damage, has_a_person=header.kind != "subagent"):
            turn.at, turn.anchor, turn.is_rewound = at, anchor, is_rewound
            yield turn


def _message(message: Record, damage: Damage, *, has_a_person: bool) -> Iterator[Turn]:
    parts = [mapping(part) for part in items(message.get("content"))]
    if any(part and part.get("type") not in _KNOWN_PARTS for part in parts):
        damage.note("unknown_type")
    match message.get("type"):
        case "user":
            texts = [message, *(part for part in parts if part.get("type") == "text")]
            yield from (Turn(role, text) for role, text in _prompt(texts, damage, has_a_person=has_a_person))
        case "assistant" if message.get("summary") is not True:
            for part in parts:
                if part.get("type") == "text":
                    yield Turn("assistant", string(part.get("text")))
                elif part.get("type") == "tool":
                    yield from _call(part, has_a_person=has_a_person)
        case "shell":
            yield command_turn("shell", message, 0, "")
            output = string(mapping(message.get("output")).get("output"))
            yield Turn("output", output, failed=bool(message.get("exit")))
        case "synthetic" | "skill":
            yield Turn("attached", string(message.get("text")))
        case "system":
            yield Turn("recalled", string(message.get("text")))
        case kind if kind != "assistant" and kind not in _BOOKKEEPING:
            damage.note("unknown_type")


def _prompt(parts: list[Record], damage: Damage, *, has_a_person: bool) -> Iterator[tuple[Role, str]]:
    """The typed parts are joined as version 2 joins them, so that its copy of a session is nothing new."""
    typed = []
    for part in parts:
        text = string(part.get("text"))
        # Our plugin notes what was typed for a slash command. OpenCode stores only its expansion.
        as_typed = string(mapping(part.get("metadata")).get("afterwordTyped"))
        if as_typed or part.get("synthetic") or part.get("ignored") or not has_a_person:
            yield "attached", text
            text = as_typed if has_a_person else ""
        typed += [text] if text else []
    split = split_message("\n\n".join(typed), ("system-reminder", MEMORY_TAG))
    if split.is_unknown:
        damage.note("unknown_message")
    yield "attached", split.attached
    yield "user", split.typed


def _call(part: Record, *, has_a_person: bool) -> Iterator[Turn]:
    name, state = string(part.get("tool") or part.get("name")), mapping(part.get("state"))
    arguments = {_USUAL_NAMES.get(key, key): value for key, value in mapping(state.get("input")).items()}
    if state.get("status") not in ("completed", "error"):  # It is still being written.
        return
    yield command_turn(_USUAL_NAMES.get(name, name), arguments, 0, "")
    metadata = mapping(state.get("metadata"))
    error = string(state.get("error")) or string(mapping(state.get("error")).get("message"))
    if has_a_person and name == "question" and "answers" in metadata:
        for question, answers in zip(
            items(arguments.get("questions")), items(metadata["answers"]), strict=False
        ):
            said = answer_turns(mapping(question), map(string, items(answers)))
            yield from (Turn(role, words) for role, words in said)
    elif has_a_person and error.startswith(_FEEDBACK):
        yield Turn("user", error.removeprefix(_FEEDBACK))
    elif state["status"] == "error":
        yield Turn("output", error, failed=True)
    else:
        output, ours = _split_reminder(string(state.get("output")) or text_of(state.get("content")))
        yield Turn("output", output, failed=bool(metadata.get("exit")))
        yield Turn("attached", ours)


def _split_reminder(output: str) -> tuple[str, str]:
    """A tool's own output, and what our plugin added behind it."""
    own, opening, added = output.rpartition(f"\n<{MEMORY_TAG}>")
    return (own, opening + added) if opening and added.rstrip().endswith(f"</{MEMORY_TAG}>") else (output, "")
