"""Sessions of Copilot CLI: one event a line. A rewind cuts the file, and a fork copies it."""

import re
from collections.abc import Iterator

from orchestrator.errors import JobError
from orchestrator.text.plain import parse_time
from orchestrator.transcripts.content import command_turn, directory, items, mapping, string
from orchestrator.transcripts.envelopes import split_message
from orchestrator.transcripts.model import Header, OpenCalls, Record, Role, Turn
from orchestrator.transcripts.questions import answer_turns
from orchestrator.transcripts.records import Source

HOST = "copilot"

_VERSION = 1
# Most releases add events to these families.
_BOOKKEEPING = {
    *("abort", "assistant", "external_tool", "hook", "mcp", "model", "permission", "session", "skill"),
    *("subagent", "system", "tool", "tool_search"),
}
_TAGS = ("system_reminder", "system_notification")
_HEADLESS_WITHIN = 300  # Characters of the system prompt. The user's own instructions come later.
_HOOKS_WORDS = re.compile(r'\n\nTool "[^"\n]*" succeeded\. Additional guidance from postToolUse hooks:\n')
_SHELLS_WORDS = re.compile(r"\n?<shellId: \S+ completed with exit code -?\d+>\Z")
_USUAL_NAMES = {"create": "write", "afterword-remember": "remember"}


def recognises(record: Record) -> bool:
    return record.get("type") == "session.start" and "sessionId" in mapping(record.get("data"))


def describe(record: Record, header: Header) -> bool:
    data = mapping(record.get("data"))
    if recognises(record):
        if isinstance(version := data.get("version"), int) and version > _VERSION:
            raise JobError(
                "unknown_format",
                f"{header.path} is in version {version} of Copilot CLI's format, and only {_VERSION} "
                "can be read. Upgrade Afterword.",
            )
        header.thread_id, header.lineage = string(data.get("sessionId")), string(record.get("id"))
        header.cwd = directory_of(record)
        # Only an answer tells which provider a session may be sent to.
        header.kind = "subagent" if data.get("detachedFromSpawningParentSessionId") else "empty"
        return header.kind == "subagent"
    if record.get("type") == "system.message":
        header.may_have_a_person = "non-interactive mode" in string(data.get("content"))[:_HEADLESS_WITHIN]
    elif record.get("type") in ("session.usage_record", "assistant.message"):
        header.kind = "headless" if header.may_have_a_person else "main"
        return True
    return False


def directory_of(record: Record) -> str | None:
    data, kind = mapping(record.get("data")), record.get("type")
    if kind in ("session.start", "session.resume"):
        return directory(mapping(data.get("context")).get("cwd"))
    return (
        directory(data.get("cwd"))
        if kind == "session.context_changed" and not record.get("agentId")
        else None
    )


def stands_alone(source: Source, header: Header) -> bool:
    """No record takes back an earlier one."""
    return True


def turns(source: Source, header: Header) -> Iterator[Turn]:
    return _Reader(source).read()


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._calls = OpenCalls()
        self._cwd: str | None = source.start.state["cwd"] if source.start else None
        self._sent_back: list[str] = []  # What hooks have said at a turn's end. It comes back as a prompt.
        self._at, self._anchor = 0.0, ""

    def read(self) -> Iterator[Turn]:
        for record in self._source.records():
            self._at, self._anchor = parse_time(record.get("timestamp")) or 0, string(record.get("id"))
            self._cwd = directory_of(record) or self._cwd
            kind, data = string(record.get("type")), mapping(record.get("data"))
            if not record.get("agentId"):
                yield from self._event(kind, data)
            elif kind == "tool.execution_complete":  # A subagent's words may come from there.
                yield self._turn("attached", _result(data))
        yield from self._calls.flush()

    def _turn(self, role: Role, text: str, *, failed: bool = False) -> Turn:
        return Turn(role, text, self._at, self._anchor, failed, cwd=self._cwd)

    def _event(self, kind: str, data: Record) -> Iterator[Turn]:
        match kind:
            case "user.message":
                yield from self._prompt(data)
            case "assistant.message":
                yield self._turn("assistant", string(data.get("content")))
            case "tool.execution_start" | "tool.user_requested":
                tool = string(data.get("toolName"))
                command = command_turn(
                    _USUAL_NAMES.get(tool, tool), data.get("arguments"), self._at, self._anchor
                )
                command.cwd = self._cwd
                yield from self._calls.open(data.get("toolCallId"), command)
            case "tool.execution_complete":
                yield from self._output(data)
            case "human_response.recorded":
                yield from self._response(data)
            case "permission.completed":
                result = mapping(data.get("result"))
                if result.get("kind") == "denied-interactively-by-user":
                    yield from self._closed(data)
                    yield self._turn(_role_of(data.get("decisionSource")), string(result.get("feedback")))
            case "hook.end" if data.get("hookType") == "agentStop":
                if reason := string(mapping(data.get("output")).get("reason")).strip():
                    self._sent_back.append(reason)
            case "skill.invoked" | "system.notification":
                yield self._turn("attached", string(data.get("content")))
            case _ if kind.partition(".")[0] not in _BOOKKEEPING:
                self._source.damage.note("unknown_type")

    def _prompt(self, data: Record) -> Iterator[Turn]:
        text = string(data.get("content")).strip()
        if text in self._sent_back:
            self._sent_back.remove(text)
            yield self._turn("attached", text)
            return
        if data.get("source") not in (None, "user") or data.get("isAutopilotContinuation"):
            yield self._turn("attached", text)
            return
        if data.get("delivery") != "steering":  # That is typed while a call runs.
            yield from self._calls.flush()
        if data.get("delivery") == "idle":  # Nothing is queued any more.
            self._sent_back.clear()
        if not (self._calls or self._sent_back):
            self._source.offer_restart({"cwd": self._cwd})
        split = split_message(text, _TAGS)
        if split.is_unknown:
            self._source.damage.note("unknown_message")
        selections = [string(mapping(each).get("text")) for each in items(data.get("attachments"))]
        yield self._turn("attached", "\n".join([split.attached, *selections]))
        yield self._turn("user", split.typed)

    def _closed(self, data: Record) -> Iterator[Turn]:
        if command := self._calls.close(data.get("toolCallId")):
            yield command

    def _output(self, data: Record) -> Iterator[Turn]:
        yield from self._closed(data)
        output, *from_hooks = _HOOKS_WORDS.split(_result(data))
        failed = data.get("success") is False or bool(mapping(data.get("shellExecution")).get("exitCode"))
        yield self._turn("output", _SHELLS_WORDS.sub("", output), failed=failed)
        yield self._turn("attached", "\n".join(from_hooks))

    def _response(self, data: Record) -> Iterator[Turn]:
        """The answers to a question form, or the words with which a plan was turned down."""
        response = mapping(data.get("response"))
        if _role_of(data.get("actor")) != "user":
            return
        yield from self._closed(data)
        for question, answers in _questions(response):
            yield from (self._turn(role, text) for role, text in answer_turns(question, answers))
        yield self._turn("user", string(response.get("feedback")))


def _role_of(actor: object) -> Role:
    """A program that drives Copilot can answer in a person's place."""
    return "user" if actor == "human_response" else "attached"


def _result(data: Record) -> str:
    return string(mapping(data.get("result")).get("content")) or string(
        mapping(data.get("error")).get("message")
    )


def _questions(response: Record) -> Iterator[tuple[Record, list[str]]]:
    """Each field of a form as a question, with what was filled in. The assistant wrote its default too."""
    if answer := string(response.get("answer")):  # A single question, without a form.
        options = [{"label": label} for label in items(response.get("choices"))]
        yield {"question": response.get("question"), "options": options}, [answer]
    fields = mapping(mapping(response.get("requestedSchema")).get("properties"))
    for name, value in mapping(response.get("content")).items():
        field = mapping(fields.get(name))
        choices = mapping(field.get("items")) or field
        titled = map(mapping, items(choices.get("oneOf") or choices.get("anyOf")))
        labels = [*items(choices.get("enum")), *(each.get("const") for each in titled), field.get("default")]
        answers = [str(each) for each in (value if isinstance(value, list) else [value])]
        if isinstance(value, bool):
            labels = [*answers]
        question = f"{string(response.get('message'))} ({string(field.get('title')) or name})"
        yield {"question": question, "options": [{"label": label} for label in labels]}, answers
