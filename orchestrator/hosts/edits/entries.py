"""How a host's settings name our programs: the hook's line, and the MCP server's entry."""

import importlib.util
import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

from orchestrator.errors import AfterwordError
from orchestrator.hook.data_dir import DataDir
from orchestrator.settings.schema import Agent

HOOK_PROGRAM = "afterword-hook"
READING_COMMANDS = ("search", "show")
# A host may take a hook that cannot be found for a refusal.
SILENCER = " 2>/dev/null || true"
# A program's first line cannot carry Python's -E, so the variables that choose its modules are emptied.
_OWN_MODULES = ("PYTHONHOME=", "PYTHONPATH=")


def own_program(name: str) -> str:
    """The path of one of our programs. A link on PATH is preferred, since it outlives an upgrade."""
    beside = [Path(os.path.realpath(sys.argv[0])).with_name(name), Path(sys.executable).with_name(name)]
    ours = next((path for path in beside if path.is_file()), None)
    if ours is None:
        raise AfterwordError(
            f"{name} is not installed beside afterword. Install again with `uv tool` or `pipx`."
        )
    on_path = shutil.which(name)
    return os.path.abspath(on_path) if on_path and ours.samefile(on_path) else str(ours)


def below_home(path: str | Path) -> Path | None:
    """A path relative to the home folder, if it is in there. Machines that share settings differ in that."""
    homes = (Path.home(), Path.home().resolve())
    return next((Path(path).relative_to(home) for home in homes if Path(path).is_relative_to(home)), None)


def _shell_word(path: str | Path) -> str:
    relative = below_home(path)
    return f"~/{shlex.quote(str(relative))}" if relative else shlex.quote(str(path))


def _hide_variables(command: str) -> str:
    """Hide each $NAME from a host that expands it in its settings. The shell joins the halves again."""
    return command.replace("$", "$''")


def session_command() -> str:
    """How a session's shell can call `afterword`."""
    program = own_program("afterword")
    return "afterword" if shutil.which("afterword") == program else _shell_word(program)


def hook_command(host: str, data_dir: DataDir) -> str:
    """The line that a host runs for each event."""
    words = [*_OWN_MODULES, _shell_word(own_program(HOOK_PROGRAM)), host]
    words += ["--data", _shell_word(data_dir.path), "--config", _shell_word(data_dir.config_file)]
    return _hide_variables(" ".join(words)) + SILENCER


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
    """The file that holds a host's hooks."""
    assert agent.transcripts and agent.hooks
    hooks = agent.hooks
    own_home = {"home": hooks.home, "home_env": hooks.home_env} if hooks.home else {}
    return agent.transcripts.model_copy(update=own_home).folder() / hooks.file


def host_folder(agent: Agent) -> Path:
    """The folder of a host's own settings and skills. A file of hooks that is wholly ours lies one deeper."""
    file = settings_file(agent)
    return file.parents[1] if file.stem == "afterword" else file.parent


def require_mcp() -> None:
    if importlib.util.find_spec("mcp") is None:
        raise AfterwordError("MCP needs an extra. From the clone, run: uv tool install --force '.[mcp]'")


def mcp_server() -> dict[str, Any]:
    """The entry that starts `afterword mcp`. It names our folders, since a host may pass no variables."""
    env = {name: os.environ[name] for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME") if os.environ.get(name)}
    if os.environ.get("AFTERWORD_HOME"):
        env = {"AFTERWORD_HOME": DataDir.locate().folder}
    program = own_program("afterword")
    if not any(map(below_home, (program, *env.values()))):
        return {"command": program, "args": ["mcp"]} | ({"env": env} if env else {})
    # Not every host can name the home folder in this entry, but a shell can.
    words = [*(f"{name}={_shell_word(value)}" for name, value in env.items()), "exec", _shell_word(program)]
    return {
        "command": "/bin/sh",
        "args": ["-c", _hide_variables(" ".join(words)) + ' "$@"', "afterword", "mcp"],
    }


def server_changes(entry: dict[str, Any], server: dict[str, Any]) -> dict[str, Any]:
    """The keys of an entry that must change for it to start `server`. What the user added stays."""
    old = entry.get("args")
    added = old[old.index("mcp") + 1 :] if isinstance(old, list) and "mcp" in old else []
    wanted = server | {"args": [*server["args"], *added]}
    if "env" in server and isinstance(entry.get("env"), dict):
        wanted["env"] = entry["env"] | server["env"]
    return {key: value for key, value in wanted.items() if entry.get(key) != value}
