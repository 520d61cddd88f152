"""Driving Claude Code."""

import json
from typing import Any

from orchestrator.errors import JobError
from orchestrator.files import write_atomically
from orchestrator.hosts.claude import settings as claude_settings
from orchestrator.hosts.driver import Driver, Finished, Launch, Reply, failure, total
from orchestrator.memory.book import HANDBOOK, SUMMARY
from orchestrator.text.embedded_json import last_object

_TOKEN_COUNTS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class ClaudeDriver(Driver):
    def prepare(self, launch: Launch) -> None:
        if launch.writes and {".claude", ".git"} & set(launch.cwd.parts):
            raise JobError(
                "agent_failed",
                f"Claude Code writes nothing below .claude/ or .git/, where {launch.cwd} is. "
                "Move AFTERWORD_HOME.",
            )
        if launch.writes and claude_settings.forbids_own_rules(launch):
            raise JobError(
                "no_writes", "A managed policy lets only its own rules allow Claude Code to write."
            )
        # A managed list of MCP servers rules out the first. The second starts none of them either.
        launch.required.append([["--strict-mcp-config"], ["--safe-mode"]])
        # It checks the reply itself, and pays for another if a property is missing.
        schema = _lenient(json.loads(launch.placeholders["schema"]))
        launch.placeholders["schema"] = json.dumps(schema, separators=(",", ":"))
        settings = claude_settings.for_launch(launch)
        file = launch.scratch / "settings.json"
        write_atomically(file, json.dumps(settings))
        launch.placeholders["settings_file"] = str(file)

    def read(self, launch: Launch, finished: Finished) -> Reply:
        result = last_object(finished.stdout, "type", "is_error")
        if result is None:
            return failure(finished)
        tokens = total(result.get("usage"), *_TOKEN_COUNTS)
        if launch.writes and _was_denied_an_output(launch, result):
            return Reply(tokens=tokens, error="a policy denies it the files of memory.", reason="no_writes")
        if result["is_error"] or finished.code != 0:
            return _failure(result, tokens)
        structured = result.get("structured_output")
        return Reply(json.dumps(structured) if structured else str(result.get("result") or ""), tokens)


def _failure(result: dict[str, Any], tokens: int | None) -> Reply:
    status = result.get("api_error_status")
    codes = [result.get("api_error"), status and f"status {status}", result.get("terminal_reason")]
    message = str(result.get("result") or result.get("errors") or result.get("subtype"))
    message = message.partition(" Run --model")[0]  # That flag is not the user's to pass.
    return Reply(
        tokens=tokens,
        error=f"{message} ({', '.join(str(code) for code in codes if code)})",
        status=status if isinstance(status, int) else None,
    )


def _was_denied_an_output(launch: Launch, result: dict[str, Any]) -> bool:
    """Whether it was denied a file that our rules allow. A policy that we cannot see has then won."""
    outputs = {launch.cwd / HANDBOOK, launch.cwd / SUMMARY}
    return any(
        launch.cwd / str(denial.get("tool_input", {}).get("file_path")) in outputs
        for denial in result.get("permission_denials") or ()
    )


def _lenient(schema: dict[str, Any]) -> dict[str, Any]:
    """The same schema, but a reply may leave out optional properties, and add others."""
    if "items" in schema:
        return schema | {"items": _lenient(schema["items"])}
    if "properties" not in schema:
        return schema
    properties = {name: _lenient(each) for name, each in schema["properties"].items()}
    required = [name for name, each in properties.items() if "null" not in each["type"]]
    return {"type": schema["type"], "properties": properties, "required": required}
