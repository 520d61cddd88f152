"""The settings, beyond our own entries, with which each tool runs none of our hooks."""

import os
import sys
import tomllib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from orchestrator.hosts.edits import jsonc
from orchestrator.hosts.edits.json_settings import value_at

_ASK_THE_ADMINISTRATOR = (
    "Ask your administrator to allow hooks. Until then, `afterword watch` reads sessions."
)


@dataclass(frozen=True)
class Switch:
    setting: str
    file: Path
    is_managed: bool

    @property
    def fix(self) -> str:
        return _ASK_THE_ADMINISTRATOR if self.is_managed else f"Enable hooks in {self.file}."


def _read(file: Path, setting: str) -> Any:
    """None if it is not set. A tool takes no setting from a file that it cannot read."""
    parse = tomllib.loads if file.suffix == ".toml" else jsonc.parse
    with suppress(OSError, ValueError, RecursionError):
        return value_at(parse(file.read_text("utf-8-sig")), setting.split("."))
    return None


def _switch(
    setting: str, is_off: Callable[[Any], bool], managed: list[Path], others: list[Path]
) -> Switch | None:
    """The first file that has the setting decides."""
    for file in (*managed, *others):
        if (value := _read(file, setting)) is not None:
            return Switch(setting, file, file in managed) if is_off(value) else None
    return None


def _is_true(value: object) -> bool:
    return value is True


def _is_false(value: object) -> bool:
    return value is False


def _lists(value: object, name: str) -> bool:
    return isinstance(value, list) and name in value


def _system_folder(linux: str, macos: str) -> Path:
    return Path("/Library/Application Support", macos) if sys.platform == "darwin" else Path("/etc", linux)


def _claude(user: Path, project: Path) -> Switch | None:
    system = _system_folder("claude-code", "ClaudeCode")
    managed = [
        user.with_name("remote-settings.json"),  # Its copy of what the organisation's server sent.
        *sorted(system.glob("managed-settings.d/*.json"), reverse=True),
        system / "managed-settings.json",
    ]
    others = [project / ".claude/settings.local.json", project / ".claude/settings.json", user]
    return (
        _switch("allowManagedHooksOnly", _is_true, managed, [])
        or _switch("strictPluginOnlyCustomization", lambda it: it is True or _lists(it, "hooks"), managed, [])
        or _switch("disableAllHooks", _is_true, managed, others)
    )


def _codex(user: Path, project: Path) -> Switch | None:
    managed = [Path("/etc/codex/requirements.toml")]
    others = [project / ".codex/config.toml", user.with_name("config.toml"), Path("/etc/codex/config.toml")]
    return _switch("allow_managed_hooks_only", _is_true, managed, []) or _switch(
        "features.hooks", _is_false, managed, others
    )


def _gemini(user: Path, project: Path) -> Switch | None:
    default = _system_folder("gemini-cli", "GeminiCli") / "settings.json"
    system = Path(os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or default)
    defaults = os.environ.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or system.with_name("system-defaults.json")
    others = [project / ".gemini/settings.json", user, Path(defaults)]
    for file in (system, *others):  # Their lists are joined.
        if _lists(_read(file, "hooksConfig.disabled"), "afterword"):
            return Switch("hooksConfig.disabled", file, file == system)
    return _switch("hooksConfig.enabled", _is_false, [system], others)


# Each takes the file that holds our hooks, and the folder in which a session would start.
SWITCHED_OFF: dict[str, Callable[[Path, Path], Switch | None]] = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
}
