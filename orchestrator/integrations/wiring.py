"""What each tool's settings need: our hook entries, and leave for sessions to read their memory."""

import importlib.util
import json
import os
import shlex
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from orchestrator.errors import AfterwordError
from orchestrator.home import Home
from orchestrator.settings import Agent

HOOK_PROGRAM = "afterword-hook"
READING_COMMANDS = ("search", "show")


@dataclass(frozen=True)
class Wiring:
    """Our part of one JSON file."""

    file: Path
    handlers: dict[str, dict[str, Any]] = field(default_factory=dict)  # By event.
    rules: list[str] = field(default_factory=list)
    server: dict[str, Any] | None = None


def own_program(name: str) -> str:
    """By the name that outlives an upgrade: the link on PATH, if that leads to this installation."""
    beside = [Path(os.path.realpath(sys.argv[0])).with_name(name), Path(sys.executable).with_name(name)]
    ours = next((path for path in beside if path.is_file()), None)
    if ours is None:
        raise AfterwordError(
            f"{name} is not installed beside afterword. Install again with `uv tool` or `pipx`."
        )
    on_path = shutil.which(name)
    return os.path.abspath(on_path) if on_path and ours.samefile(on_path) else str(ours)


def session_command() -> str:
    program = own_program("afterword")
    return "afterword" if shutil.which("afterword") == program else shlex.quote(program)


def hook_command(tool: str, home: Home) -> str:
    words = [own_program(HOOK_PROGRAM), tool, "--data", str(home.data), "--config", str(home.config_file)]
    # Gemini expands $NAME in its settings, and takes a hook that cannot be found for a refusal.
    return shlex.join(words).replace("$", "$''") + " 2>/dev/null || true"


def is_our_handler(handler: object) -> bool:
    try:
        words = shlex.split(handler["command"]) if isinstance(handler, dict) else []
    except (KeyError, ValueError, AttributeError):
        return False
    return bool(words) and os.path.basename(words[0]) == HOOK_PROGRAM


def settings_file(agent: Agent) -> Path:
    assert agent.transcripts and agent.hooks
    return agent.transcripts.folder() / agent.hooks.file


def hook_wiring(tool: str, agent: Agent, home: Home) -> Wiring:
    assert agent.hooks
    command = {"type": "command", "command": hook_command(tool, home)}
    handlers = {event: command | options for event, options in agent.hooks.events.items()}
    if tool == "gemini":
        handlers = {event: {"name": "afterword"} | handler for event, handler in handlers.items()}
    rules = [
        f"Read(/{home.data}/memory/**)",
        *(f"Bash({session_command()} {each}:*)" for each in READING_COMMANDS),
    ]
    return Wiring(settings_file(agent), handlers, rules if tool == "claude" else [])


def gemini_policy_file(agent: Agent) -> Path:
    return settings_file(agent).with_name("policies") / "afterword.toml"


def gemini_policy() -> str:
    """Gemini's file tools never leave the workspace, so its sessions read memory through our commands."""
    prefixes = json.dumps([f"{session_command()} {each}" for each in READING_COMMANDS], ensure_ascii=False)
    return (
        "# Written by `afterword install`, and removed by `afterword uninstall`.\n"
        f'[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = {prefixes}\n'
        'decision = "allow"\npriority = 100\n'
    )


def require_mcp() -> None:
    if importlib.util.find_spec("mcp") is None:
        raise AfterwordError("MCP needs an extra. From the clone, run: uv tool install --force '.[mcp]'")


def mcp_server() -> dict[str, Any]:
    """Codex starts a server with a bare environment, so what moves our folders is written down."""
    require_mcp()
    env = {name: os.environ[name] for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME") if os.environ.get(name)}
    if os.environ.get("AFTERWORD_HOME"):
        env = {"AFTERWORD_HOME": str(Home.locate().data)}
    return {"command": own_program("afterword"), "args": ["mcp"]} | ({"env": env} if env else {})


def mcp_file(tool: str, agent: Agent) -> Path:
    if tool == "claude":
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
    return settings_file(agent).with_name("config.toml") if tool == "codex" else settings_file(agent)
