"""Driving OpenCode 1, without tools. Version 2 is never launched."""

import json
import os
import re
import secrets
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from orchestrator.errors import JobError
from orchestrator.hosts.driver import Driver, Finished, Launch, Reply, failure, total
from orchestrator.hosts.edits import jsonc
from orchestrator.hosts.opencode import settings
from orchestrator.text.embedded_json import last_object
from orchestrator.text.templates import render
from orchestrator.transcripts.content import mapping, string
from orchestrator.transcripts.model import Record

OTHER_AGENT = "Name another agent, or `builtin`, in extract.agent and consolidate.agent."
_NO_TOOLS = {"*": "deny"}
_LOGGED_ERROR = re.compile(r'level=ERROR .*? (?:error\.)?error="((?:[^"\\]|\\.)*)')
# The programs that were seen to be version 1, with their times. Asking takes most of a second.
_launchable: set[tuple[str, int]] = set()


def why_not_launched(version: str) -> str | None:
    """Why the OpenCode that printed this version is not launched, if it is not."""
    major = re.search(r"(\d+)\.\d+\.\d+", version)
    if major and major[1] == "1":
        return None
    if major and major[1] == "2":
        return (
            "OpenCode 2 is not launched: it keeps logins and sessions in one database, so it cannot "
            "use your login without saving the job as a session"
        )
    return f"Afterword does not know how to confine this OpenCode ({version.strip()[-100:] or 'no version'})"


class OpenCodeDriver(Driver):
    uses_session_model = True
    placeholder = "agent_name"

    def prepare(self, launch: Launch) -> None:
        _require_version_1(launch)
        # OpenCode serves many vendors, and its default may be one that has not seen this session.
        if launch.session and launch.session.model and not launch.command.model:
            _require_usual_provider(launch.session.model, launch.session.cwd, launch.env)
            launch.required.append([[f"--model={launch.session.model}"]])
        # An agent of the user's with the same name would add its permissions to ours.
        launch.placeholders[self.placeholder] = f"afterword-{secrets.token_hex(4)}"
        launch.env["OPENCODE_CONFIG_CONTENT"] = json.dumps(_config(launch))

    def read(self, launch: Launch, finished: Finished) -> Reply:
        events = [event for line in finished.stdout.split("\n") if (event := last_object(line, "type"))]
        last = {event["type"]: event for event in events}
        steps = [mapping(event.get("part")) for event in events if event["type"] == "step_finish"]
        tokens = sum(_tokens(mapping(step.get("tokens"))) for step in steps)
        if finished.code == 0 and steps and "error" not in last:
            return Reply(string(mapping(last.get("text", {}).get("part")).get("text")), tokens or None)
        reply = _failure(finished, mapping(last.get("error", {}).get("error")))
        was_answered = "step_start" in last
        return replace(reply, tokens=tokens or (None if was_answered else 0), was_answered=was_answered)


def _require_usual_provider(model: str, folder: str | None, env: dict[str, str]) -> None:
    """A launch reads no project's settings, so it would go past a gateway or a key that those name."""
    if folder and (file := settings.redirecting_file(model.partition("/")[0], Path(folder), env)):
        raise JobError(
            "no_model", f"{file} gives {model} an address or a key of its own, which a launch would not use."
        )


def _require_version_1(launch: Launch) -> None:
    program = os.path.realpath(launch.executable), os.stat(launch.executable).st_mtime_ns
    if program not in _launchable:
        asked = launch.probe(["--version"])
        if reason := why_not_launched(asked.stdout or asked.stderr):
            raise JobError("agent_missing", f"{reason}. {OTHER_AGENT}")
        _launchable.add(program)


def _tokens(counts: Record) -> int:
    cached = total(counts.get("cache"), "read", "write")
    return (total(counts, "input", "output", "reasoning") or 0) + (cached or 0)


def _failure(finished: Finished, error: Record) -> Reply:
    # Only its log tells why it waits to try again, and what an unknown error was.
    logged = _LOGGED_ERROR.findall(finished.stderr)
    if finished.end == "timeout":
        return failure(finished, logged[-1] if logged else "no answer")
    if logged and error.get("name") == "UnknownError":
        return failure(finished, logged[-1])
    data = mapping(error.get("data"))
    status = data.get("statusCode")
    reply = failure(finished, f"{error.get('name')}: {string(data.get('message'))}" if error else "")
    return replace(reply, status=status if isinstance(status, int) else None)


def _config(launch: Launch) -> Record:
    """The settings that overrule the user's. Their providers and logins stay."""
    inherited: Record = {}
    with suppress(ValueError):
        inherited = mapping(jsonc.parse(launch.env.get("OPENCODE_CONFIG_CONTENT", "")))
    servers = [*mapping(inherited.get("mcp")), *settings.mcp_servers(launch.env)]
    agent = {"mode": "primary", "prompt": render("system.md"), "steps": 4, "permission": _NO_TOOLS}
    return inherited | {
        **dict.fromkeys(("snapshot", "formatter", "lsp"), False),
        "share": "disabled",
        "compaction": {"auto": False},  # A prompt that is too long is ours to split.
        "mcp": {name: {"enabled": False} for name in servers},
        "permission": _NO_TOOLS,  # For its default agent, which it would run if ours were refused.
        "agent": {launch.placeholders["agent_name"]: agent},
    }
