"""What a launch must know of OpenCode's settings: the user's own, and those of a session's project."""

import os
from collections.abc import Iterator
from pathlib import Path

from orchestrator.hosts.checks import read_setting
from orchestrator.transcripts.content import mapping
from orchestrator.transcripts.model import Record

_NAMES = ("opencode.json", "opencode.jsonc")
_HARMLESS_OPTIONS = ("timeout", "chunkTimeout", "setCacheKey")


def mcp_servers(env: dict[str, str]) -> list[str]:
    """The servers of the user's settings. No switch stops them all, so each has to be named."""
    return [name for file in _users_files(env) for name in mapping(read_setting(file, "mcp"))]


def redirecting_file(provider: str, folder: Path, env: dict[str, str]) -> Path | None:
    """The file of a folder's project that reaches a provider in another way than the user's settings do."""
    usual = [{}, *(_way_to(provider, file) for file in _users_files(env))]
    return next((file for file in _projects_files(folder) if _way_to(provider, file) not in usual), None)


def _way_to(provider: str, file: Path) -> Record:
    entry = mapping(mapping(read_setting(file, "provider")).get(provider))
    way = {"api": entry.get("api"), **mapping(entry.get("options"))}
    return {name: value for name, value in way.items() if value and name not in _HARMLESS_OPTIONS}


def _users_files(env: dict[str, str]) -> list[Path]:
    config_home = env.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    folders = [f"{config_home}/opencode", os.path.expanduser("~/.opencode"), env.get("OPENCODE_CONFIG_DIR")]
    files = [f"{folder}/{name}" for folder in folders if folder for name in ("config.json", *_NAMES)]
    return [Path(file) for file in (*files, env.get("OPENCODE_CONFIG")) if file]


def _projects_files(folder: Path) -> Iterator[Path]:
    for each in (folder, *folder.parents):
        yield from (each / place / name for place in ("", ".opencode") for name in _NAMES)
        if os.path.exists(each / ".git"):
            return
