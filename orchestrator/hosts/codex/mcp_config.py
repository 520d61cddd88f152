"""Registering the MCP server in Codex's config.toml."""

import tomllib
from contextlib import suppress
from typing import Any

import tomlkit

from orchestrator.hosts.edits.entries import server_changes


def _theirs(text: str) -> dict[str, Any]:
    settings = tomllib.loads(text)
    servers = dict(settings.pop("mcp_servers", {}))
    servers.pop("afterword", None)
    return settings | {"mcp_servers": servers}


def _checked(before: str, after: str) -> str:
    if _theirs(before) != _theirs(after):
        raise ValueError("it could not be edited without changing something else")
    return after


def _block(text: str, server: dict[str, Any]) -> str:
    """A table at the very end cannot capture any key of the user's."""
    block = "\n" + tomlkit.dumps({"mcp_servers": {"afterword": server}})
    return block.replace("\n", "\r\n") if "\r\n" in text else block


def has_server(text: str) -> bool:
    return "afterword" in tomllib.loads(text).get("mcp_servers", {})


def with_server(text: str, server: dict[str, Any]) -> str:
    """Of an entry that is there, only the start changes: the user may have added limits to it."""
    if not has_server(text):
        return _checked(text, text + _block(text, server))
    document: Any = tomlkit.parse(text)
    entry = document["mcp_servers"]["afterword"]
    entry.update(server_changes(entry.unwrap(), server))
    return _checked(text, tomlkit.dumps(document))


def without_server(text: str) -> str:
    server = tomllib.loads(text).get("mcp_servers", {}).get("afterword")
    if server is None:
        return text
    with suppress(ValueError):  # If it still stands as we wrote it, not even a blank line is left.
        if (block := _block(text, server)) in text:
            return _checked(text, text.replace(block, "", 1))
    document: Any = tomlkit.parse(text)
    del document["mcp_servers"]["afterword"]
    return _checked(text, tomlkit.dumps(document))
