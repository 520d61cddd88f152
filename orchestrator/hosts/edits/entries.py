"""What each tool's settings need: our hook entries, and leave for sessions to read their memory."""

import importlib.util
import json
import os
import shlex
import shutil
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from orchestrator.errors import AfterwordError
from orchestrator.hook.data_dir import DataDir
from orchestrator.settings.schema import Agent

HOOK_PROGRAM = "afterword-hook"
READING_COMMANDS = ("search", "show")
# Gemini takes a hook that cannot be found for a refusal.
SILENCER = " 2>/dev/null || true"
# A program's first line cannot carry Python's -E, so the variables that choose its modules are emptied.
_OWN_MODULES = ("PYTHONHOME=", "PYTHONPATH=")


@dataclass(frozen=True)
class Wiring:
    """Our part of one JSON file."""

    file: Path
    handlers: dict[str, dict[str, Any]] = field(default_factory=dict)  # By event.
    rules: list[str] = field(default_factory=list)
    server: dict[str, Any] | None = None
    former_rules: list[str] = field(default_factory=list)  # As version 0.1 spelled them.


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


def _below_home(path: str | Path) -> Path | None:
    """Settings are shared between machines, whose home folders differ. So we write such a path with `~`."""
    homes = (Path.home(), Path.home().resolve())
    return next(
        (Path(path).relative_to(data_dir) for data_dir in homes if Path(path).is_relative_to(data_dir)), None
    )


def _shell_word(path: str | Path) -> str:
    relative = _below_home(path)
    return f"~/{shlex.quote(str(relative))}" if relative else shlex.quote(str(path))


def _literal(command: str) -> str:
    """Gemini expands $NAME in its settings. The shell joins the two quoted halves again."""
    return command.replace("$", "$''")


def session_command() -> str:
    program = own_program("afterword")
    return "afterword" if shutil.which("afterword") == program else _shell_word(program)


def hook_command(tool: str, data_dir: DataDir) -> str:
    words = [*_OWN_MODULES, _shell_word(own_program(HOOK_PROGRAM)), tool]
    words += ["--data", _shell_word(data_dir.path), "--config", _shell_word(data_dir.config_file)]
    return _literal(" ".join(words)) + SILENCER


def program_of(command: str) -> Path:
    """The program that a hook's line runs."""
    words = [word for word in shlex.split(command) if word not in _OWN_MODULES]
    return Path(os.path.expanduser(words[0] if words else ""))


def is_our_handler(handler: object) -> bool:
    command = handler.get("command") if isinstance(handler, dict) else None
    try:
        return isinstance(command, str) and program_of(command).name == HOOK_PROGRAM
    except ValueError:
        return False


def settings_file(agent: Agent) -> Path:
    assert agent.transcripts and agent.hooks
    return agent.transcripts.folder() / agent.hooks.file


def hook_wiring(tool: str, agent: Agent, data_dir: DataDir) -> Wiring:
    assert agent.hooks
    command = {"type": "command", "command": hook_command(tool, data_dir)}
    handlers = {event: command | options for event, options in agent.hooks.events.items()}
    if tool == "gemini":
        handlers = {event: {"name": "afterword"} | handler for event, handler in handlers.items()}
    wiring = Wiring(settings_file(agent), handlers)
    return _with_claude_rules(wiring, data_dir) if tool == "claude" else wiring


def _with_claude_rules(wiring: Wiring, data_dir: DataDir) -> Wiring:
    def rules(data: str, command: str) -> list[str]:
        return [f"Read({data}/memory/**)", *(f"Bash({command} {each}:*)" for each in READING_COMMANDS)]

    relative = _below_home(data_dir.path)
    return replace(
        wiring,
        rules=rules(f"~/{relative}" if relative else f"/{data_dir.path}", session_command()),
        former_rules=rules(f"/{data_dir.path}", shlex.quote(own_program("afterword"))),
    )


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
        env = {"AFTERWORD_HOME": DataDir.locate().folder}
    program = own_program("afterword")
    if not any(map(_below_home, (program, *env.values()))):
        return {"command": program, "args": ["mcp"]} | ({"env": env} if env else {})
    # Not every tool can name the home folder in this entry, but a shell can.
    words = [*(f"{name}={_shell_word(value)}" for name, value in env.items()), "exec", _shell_word(program)]
    return {"command": "/bin/sh", "args": ["-c", _literal(" ".join(words)) + ' "$@"', "afterword", "mcp"]}


def server_changes(entry: dict[str, Any], server: dict[str, Any]) -> dict[str, Any]:
    """The keys of an entry that must change for it to start `server`. What the user added stays."""
    old = entry.get("args")
    added = old[old.index("mcp") + 1 :] if isinstance(old, list) and "mcp" in old else []
    wanted = server | {"args": [*server["args"], *added]}
    if "env" in server and isinstance(entry.get("env"), dict):
        wanted["env"] = entry["env"] | server["env"]
    return {key: value for key, value in wanted.items() if entry.get(key) != value}


def mcp_file(tool: str, agent: Agent) -> Path:
    if tool == "claude":
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
    return settings_file(agent).with_name("config.toml") if tool == "codex" else settings_file(agent)
