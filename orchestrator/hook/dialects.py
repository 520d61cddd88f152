"""How each host talks to its hooks. The hook cannot import `hosts/`, which is too slow to load."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar, Literal

    from orchestrator.hook.json_files import Json
    from orchestrator.hook.state import State

    EventKind = Literal["start", "prompt", "turn", "end"]

SELF_TEST_FIELD = "afterword_doctor"  # `doctor` adds it to the payload.
_MAX_SCAN_BYTES = 8_000_000


class Event:
    """A payload, in our own terms. A field that is missing or is not text is empty."""

    def __init__(self, dialect: Dialect, payload: Json) -> None:
        def text(field: str) -> str:
            value = payload.get(field)
            return value if isinstance(value, str) and "\0" not in value else ""

        self.name = text(dialect.event_field)
        self.kind = dialect.events.get(self.name)
        self.source = text(dialect.source_field)
        self.session_id = text(dialect.session_field)
        self.transcript = text(dialect.transcript_field)
        self.cwd = text(dialect.cwd_field)
        self.prompt = text(dialect.prompt_field)
        self.is_from_subagent = bool(payload.get(dialect.subagent_field))
        self.is_self_test = SELF_TEST_FIELD in payload


class Dialect:
    """What most hosts agree on. A host's own dialect states only where it differs."""

    # Both spellings hold for every host, since one host can take over another's hook lines.
    events: ClassVar[dict[str, EventKind]] = {
        "SessionStart": "start",
        "UserPromptSubmit": "prompt",
        "BeforeAgent": "prompt",
        "Stop": "turn",
        "AfterAgent": "turn",
        "SessionEnd": "end",
    }

    event_field = "hook_event_name"
    session_field = "session_id"
    transcript_field = "transcript_path"
    cwd_field = "cwd"
    prompt_field = "prompt"
    subagent_field = "agent_id"
    source_field = "source"  # Why a session starts. The next two are values of it.
    continuing_sources = ("resume", "fork")
    compacted_source = "compact"

    injects_at_start = True  # If not, the first prompt does.
    resumes_in_earlier_transcript = False  # Whatever file the start of a resumed session names.

    # The variables that decide where this CLI sends a transcript, and who pays.
    provider_prefixes: tuple[str, ...] = ()
    provider_names: tuple[str, ...] = ()

    def event_name(self, kind: EventKind) -> str:
        return next(name for name, each in self.events.items() if each == kind)

    def reply(self, event: Event, context: str, notice: str) -> Json:
        """What to print, so that the model gets `context` and the user sees `notice`."""
        reply: Json = {}
        if notice:
            reply["systemMessage"] = notice
        if context:
            reply["hookSpecificOutput"] = {"hookEventName": event.name, "additionalContext": context}
        return reply

    def is_attended(self) -> bool:
        """Whether a person may be there to read a notice. A host that Claude Code starts inherits this."""
        return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"

    def parent_id(self, state: State) -> str:
        """The id of the session that this one is a fork of, if its transcript names one."""
        return ""

    def context_was_dropped(self, state: State) -> bool:
        """Whether the conversation has lost our text since the last prompt, though no event said so."""
        return False


class Claude(Dialect):
    provider_prefixes = ("ANTHROPIC_", "CLAUDE_CODE_USE_")
    provider_names = ("CLAUDE_CONFIG_DIR",)


class Codex(Dialect):
    provider_prefixes = ("OPENAI_",)
    provider_names = ("CODEX_API_KEY", "CODEX_HOME")

    def parent_id(self, state: State) -> str:
        rest = state.read_transcript(0, 2000).partition(b'"forked_from_id":"')[2]
        return rest.partition(b'"')[0].decode(errors="replace")


class Gemini(Dialect):
    injects_at_start = False  # It drops that text on resume and /clear.
    resumes_in_earlier_transcript = True
    provider_prefixes = ("GOOGLE_",)
    provider_names = ("GEMINI_API_KEY", "GEMINI_CLI_HOME")

    def context_was_dropped(self, state: State) -> bool:
        """Look for a compression or a rewind in the transcript. Gemini fires no usable event for either."""
        size = state.transcript_size()
        scanned = state.values.get("scanned", size)
        state.values["scanned"] = size
        if size < scanned:
            return True
        recent = state.read_transcript(max(scanned, size - _MAX_SCAN_BYTES), _MAX_SCAN_BYTES)
        if b"<state_snapshot>" not in recent and b'"$rewindTo"' not in recent:
            return False
        return any(self._drops_context(line, state) for line in recent.split(b"\n"))

    def _drops_context(self, line: bytes, state: State) -> bool:
        if line.startswith(b'{"id"'):
            return b'"type":"user","content":[{"text":"<state_snapshot>' in line
        if not line.startswith(b'{"$rewindTo":') or not state.values.get("given"):
            return False
        # A rewind to a message that came after our text leaves that text in place.
        message_id = line.split(b'"')[3]
        since_injection = state.read_transcript(state.values.get("injected_at", 0), _MAX_SCAN_BYTES)
        return b'\n{"id":"' + message_id not in since_injection.partition(b"afterword-memory")[2]


DIALECTS: dict[str, Dialect] = {"claude": Claude(), "codex": Codex(), "gemini": Gemini()}


def dialect_of(host: str) -> Dialect:
    return DIALECTS.get(host) or Dialect()
