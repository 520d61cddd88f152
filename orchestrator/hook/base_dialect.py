"""How most hosts talk to their hooks, and a payload in our own terms."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar, Literal

    from orchestrator.hook.call import ToolKind
    from orchestrator.hook.json_files import Json
    from orchestrator.hook.state import State

    EventKind = Literal["start", "prompt", "turn", "end", "before_call", "after_call", "subagent"]

SELF_TEST_FIELD = "afterword_doctor"  # `doctor` adds it to the payload.


class Event:
    """A payload, in our own terms. A field that is missing or is not text is empty."""

    def __init__(self, dialect: Dialect, payload: Json) -> None:
        self.payload = payload = dialect.completed(payload)
        self.name = text_at(payload, dialect.event_field)
        self.kind = dialect.events.get(self.name)
        self.source = text_at(payload, dialect.source_field)
        self.session_id = text_at(payload, dialect.session_field)
        self.transcript = text_at(payload, dialect.transcript_field)
        self.cwd = text_at(payload, dialect.cwd_field)
        self.prompt = text_at(payload, dialect.prompt_field)
        self.subagent = text_at(payload, dialect.subagent_field)
        self.was_sent_back = bool(payload.get(dialect.sent_back_field))
        self.is_self_test = SELF_TEST_FIELD in payload


def text_at(fields: object, *names: str) -> str:
    """The first of these fields that holds text."""
    values = map(fields.get, names) if isinstance(fields, dict) else ()
    return next((value for value in values if value and isinstance(value, str) and "\0" not in value), "")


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
        "PreToolUse": "before_call",
        "BeforeTool": "before_call",
        "PostToolUse": "after_call",
        "PostToolUseFailure": "after_call",
        "AfterTool": "after_call",
        "SubagentStart": "subagent",
    }
    tools: ClassVar[dict[str, ToolKind]] = {
        "Bash": "shell",
        "run_shell_command": "shell",
        "Edit": "edit",
        "MultiEdit": "edit",
        "NotebookEdit": "edit",
        "Write": "edit",
        "apply_patch": "edit",
        "replace": "edit",
        "write_file": "edit",
        "Read": "read",
        "read_file": "read",
    }

    event_field = "hook_event_name"
    session_field = "session_id"
    transcript_field = "transcript_path"
    cwd_field = "cwd"
    prompt_field = "prompt"
    subagent_field = "agent_id"
    sent_back_field = "stop_hook_active"
    tool_field = "tool_name"
    input_field = "tool_input"
    output_fields: tuple[str, ...] = ("tool_response", "error")
    command_arguments: tuple[str, ...] = ("command",)  # A patch stands there too.
    path_arguments: tuple[str, ...] = ("file_path", "notebook_path")
    folder_arguments: tuple[str, ...] = ("dir_path", "workdir")  # Where a command runs.
    source_field = "source"  # Why a session starts. The next two are values of it.
    continuing_sources: tuple[str, ...] = ("resume", "fork")
    compacted_source = "compact"

    injects_at_start = True  # If not, the first prompt does.
    starts_beside_prompt = False  # Whether the hooks of the start and the first prompt run at once.
    follows_imports = False  # Whether `@path` in an instruction file brings in that file.
    resumes_in_earlier_transcript = False  # Whatever file the start of a resumed session names.

    # The variables that decide where this CLI sends a transcript, and who pays.
    provider_prefixes: tuple[str, ...] = ()
    provider_names: tuple[str, ...] = ()

    def event_name(self, kind: EventKind) -> str:
        return next(name for name, each in self.events.items() if each == kind)

    def completed(self, payload: Json) -> Json:
        """The payload, with what the host has left out or has put elsewhere."""
        return payload

    def borrower(self, payload: Json) -> str:
        """The other tool that has run this hook from this host's settings, if one has."""
        return "cursor" if "cursor_version" in payload else ""

    def reply(self, event: Event, context: str, notice: str) -> Json:
        """What to print, so that the model gets `context` and the user sees `notice`."""
        reply: Json = {}
        if notice:
            reply["systemMessage"] = notice
        if context:
            reply["hookSpecificOutput"] = {"hookEventName": event.name, "additionalContext": context}
        return reply

    def denial(self, event: Event, reason: str) -> Json:
        """What to print to stop a call. There is no "allow", which would skip the host's own question."""
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": event.name, **decision}}

    def send_back(self, reason: str) -> Json:
        """What to print so that the agent goes on after the end of its turn."""
        return {"decision": "block", "reason": reason}

    def has_failed(self, event: Event) -> bool | None:
        """Whether the call that has just run failed. None if the host does not tell."""
        return True if event.name == "PostToolUseFailure" else None

    def instruction_files(self, event: Event, folders: list[str]) -> list[str]:
        """The files that the host is sure to give the model. `folders` lead from the tree's root down."""
        return []

    def is_attended(self, event: Event) -> bool:
        """Whether a person may be there to read a notice. A host that Claude Code starts inherits this."""
        return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0" and not event.payload.get("unattended")

    def parent_id(self, state: State) -> str:
        """The id of the session that this one is a fork of, if its transcript names one."""
        return ""

    def context_was_dropped(self, state: State) -> bool:
        """Whether the conversation has lost our text since the last prompt, though no event said so."""
        return False
