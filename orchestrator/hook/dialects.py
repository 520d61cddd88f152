"""Where each shipped host's dialect differs. The hook cannot import `hosts/`, which is too slow to load."""

from __future__ import annotations

import os

from orchestrator.hook.base_dialect import Dialect, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from orchestrator.hook.base_dialect import Event
    from orchestrator.hook.call import ToolKind
    from orchestrator.hook.json_files import Json
    from orchestrator.hook.state import State

_MAX_SCAN_BYTES = 8_000_000


class Claude(Dialect):
    provider_prefixes = ("ANTHROPIC_", "CLAUDE_CODE_USE_")
    provider_names = ("CLAUDE_CONFIG_DIR",)
    follows_imports = True

    def borrower(self, payload: Json) -> str:
        # Copilot runs the hooks in a project's settings. Claude Code's own payloads have no time.
        is_copilot = "COPILOT_PROJECT_DIR" in os.environ and "timestamp" in payload
        return "copilot" if is_copilot else super().borrower(payload)

    def has_failed(self, event: Event) -> bool:
        return event.name == "PostToolUseFailure"

    def instruction_files(self, event: Event, folders: list[str]) -> list[str]:
        if event.subagent and event.payload.get("agent_type") != "general-purpose":
            return []  # Some kinds of subagent are started without them.
        names = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
        home = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
        return [f"{home}/CLAUDE.md", *(f"{folder}/{name}" for folder in folders for name in names)]


class Codex(Dialect):
    provider_prefixes = ("OPENAI_",)
    provider_names = ("CODEX_API_KEY", "CODEX_HOME")

    def instruction_files(self, event: Event, folders: list[str]) -> list[str]:
        home = os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
        overrides = [f"{folder}/AGENTS.override.md" for folder in (home, *folders)]
        return [
            each if os.path.exists(each) else each.removesuffix(".override.md") + ".md" for each in overrides
        ]

    def parent_id(self, state: State) -> str:
        rest = state.read_transcript(0, 2000).partition(b'"forked_from_id":"')[2]
        return rest.partition(b'"')[0].decode(errors="replace")


class Gemini(Dialect):
    injects_at_start = False  # It drops that text on resume and /clear.
    resumes_in_earlier_transcript = True
    provider_prefixes = ("GOOGLE_",)
    provider_names = ("GEMINI_API_KEY", "GEMINI_CLI_HOME")
    follows_imports = True

    def denial(self, event: Event, reason: str) -> Json:
        return self.send_back(reason)

    def send_back(self, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}

    def has_failed(self, event: Event) -> bool:
        response = event.payload.get("tool_response")
        has_error = isinstance(response, dict) and bool(response.get("error"))
        return has_error or "\nExit Code: " in text_at(response, "llmContent")

    def instruction_files(self, event: Event, folders: list[str]) -> list[str]:
        home = os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~")
        return [f"{folder}/GEMINI.md" for folder in (f"{home}/.gemini", *folders)]

    def context_was_dropped(self, state: State) -> bool:
        """Look for a compression or a rewind in the transcript. Gemini fires no usable event for either."""
        recent = _unscanned(state)
        if recent is None:
            return True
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


class Pi(Dialect):
    """Our extension sends pi's events in the common shape."""

    tools: ClassVar[dict[str, ToolKind]] = {"bash": "shell", "edit": "edit", "write": "edit", "read": "read"}
    path_arguments = ("path",)
    provider_prefixes = ("AZURE_OPENAI_", "OPENROUTER_")  # Beside those of the other hosts.
    provider_names = ("PI_CODING_AGENT_DIR",)

    def has_failed(self, event: Event) -> bool:
        return bool(event.payload.get("is_error"))

    def instruction_files(self, event: Event, folders: list[str]) -> list[str]:
        home = os.environ.get("PI_CODING_AGENT_DIR") or os.path.expanduser("~/.pi/agent")
        names = ("AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD")
        choices = ([f"{folder}/{name}" for name in names] for folder in (home, *folders))
        return [next(filter(os.path.isfile, files), "") for files in choices]

    def parent_id(self, state: State) -> str:
        parent = state.read_transcript(0, 9000).partition(b'"parentSession":"')[2].partition(b'.jsonl"')[0]
        return parent.rpartition(b"/")[2].partition(b"_")[2].decode(errors="replace")


class OpenCode(Dialect):
    """Our plugin speaks the base dialect, with OpenCode's own tools."""

    tools: ClassVar[dict[str, ToolKind]] = {
        **dict.fromkeys(("bash", "shell"), "shell"),
        **dict.fromkeys(("edit", "multiedit", "write", "patch", "apply_patch"), "edit"),
        "read": "read",
    }
    command_arguments = ("command", "patchText")
    path_arguments = ("filePath", "path")
    provider_prefixes = ("OPENCODE_CONFIG",)
    provider_names = ("XDG_DATA_HOME", "OPENCODE_API_KEY", "OPENCODE_AUTH_CONTENT")

    def has_failed(self, event: Event) -> bool:
        return event.name == "PostToolUseFailure"

    def instruction_files(self, event: Event, folders: list[str]) -> list[str]:
        config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        home = os.environ.get("OPENCODE_CONFIG_DIR") or f"{config}/opencode"
        read = [] if os.environ.get("OPENCODE_DISABLE_PROJECT_CONFIG") else folders
        return [f"{folder}/AGENTS.md" for folder in (home, *read)]


class Copilot(Dialect):
    injects_at_start = False  # It drops that text at a compaction, and then fires no start.
    starts_beside_prompt = True
    continuing_sources = ("new", "resume")  # The first prompt may have been served already.
    output_fields = ("tool_result", "error")
    path_arguments = ("path",)
    provider_prefixes = ("COPILOT_PROVIDER_",)
    provider_names = ("COPILOT_HOME", "COPILOT_GITHUB_TOKEN", "COPILOT_GH_HOST", "GH_TOKEN", "GITHUB_TOKEN")

    def _home(self) -> str:
        return os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")

    def completed(self, payload: Json) -> Json:
        # A subagent's calls come under an id that is no session's. Few events name the transcript.
        session = text_at(payload, "sessionId", "parent_agent_id", "session_id")
        added: Json = {"session_id": session}
        added["transcript_path"] = f"{self._home()}/session-state/{session}/events.jsonl"
        if "agentName" in payload and self.event_field not in payload:
            added[self.event_field] = "SubagentStart"
        if text_at(payload, self.prompt_field).startswith("<afterword-memory>"):
            added[self.event_field] = ""  # Our own send-back begins no turn of the user's.
        if patch := text_at(payload, self.input_field):
            added[self.input_field] = {"command": patch}
        return payload | added

    def reply(self, event: Event, context: str, notice: str) -> Json:
        """A notice comes only at the start, where no context does."""
        if notice:
            return {"type": "progress", "message": notice}
        return {"additionalContext": context} if context else {}

    def has_failed(self, event: Event) -> bool | None:
        last_line = text_at(event.payload.get("tool_result"), "text_result_for_llm").rpartition("\n")[2]
        if last_line.startswith("<shellId: ") and " exit code " in last_line:
            return not last_line.endswith(" exit code 0>")
        return super().has_failed(event)

    def instruction_files(self, event: Event, folders: list[str]) -> list[str]:
        if event.subagent:
            return []
        names = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md")
        return [f"{self._home()}/copilot-instructions.md", *(f"{folders[0]}/{name}" for name in names)]

    def parent_id(self, state: State) -> str:
        tail = state.read_transcript(max(0, state.transcript_size() - 50_000), 50_000)
        _, found, rest = tail.rpartition(b'"infoType":"fork","message":"Forked from ')
        return rest.partition(b") as ")[0].rpartition(b"(")[2].decode(errors="replace") if found else ""

    def context_was_dropped(self, state: State) -> bool:
        recent = _unscanned(state)
        signs = (b'{"type":"session.compaction_complete"', b'{"type":"session.context_cleared"')
        return recent is None or any(
            b'"infoType":"rewind"' in line or (line.startswith(signs) and b'"agentId":' not in line)
            for line in recent.split(b"\n")
        )


def _unscanned(state: State) -> bytes | None:
    """What the transcript has gained since the last look. None if it has shrunk."""
    size = state.transcript_size()
    scanned = state.values.get("scanned", size)
    state.values["scanned"] = size
    if size < scanned:
        return None
    return state.read_transcript(max(scanned, size - _MAX_SCAN_BYTES), _MAX_SCAN_BYTES)


DIALECTS: dict[str, Dialect] = {
    "claude": Claude(),
    "codex": Codex(),
    "gemini": Gemini(),
    "opencode": OpenCode(),
    "copilot": Copilot(),
    "pi": Pi(),
}
