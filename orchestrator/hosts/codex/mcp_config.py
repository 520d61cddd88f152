"""Registering the MCP server in Codex's config.toml."""

import tomllib
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from orchestrator.hosts.edits.base import Change, Edit
from orchestrator.hosts.edits.entries import server_changes
from orchestrator.store.installation import EditedFile


@dataclass(frozen=True)
class ServerEdit(Edit):
    """Our MCP server in config.toml."""

    server: dict[str, Any]

    def add(self, before: str | None, known: EditedFile | None) -> Change:
        text = before or ""
        if not known and _our_entry(text) is not None:
            return Change(self.file, before, before)  # It is the user's own.
        after = _with_server(text, self.server)
        return Change(self.file, before, after, EditedFile(self.host, _without_server(text) or None, after))

    def remove(self, before: str | None, known: EditedFile | None) -> Change:
        if not before or not known:
            return Change(self.file, before, before)
        after = known.original if before == known.written else _without_server(before)
        return Change(self.file, before, after)


def _our_entry(text: str) -> Any:
    servers = tomllib.loads(text).get("mcp_servers", {})
    if not isinstance(servers, dict) or not isinstance(servers.get("afterword", {}), dict):
        raise ValueError("mcp_servers is not a table of tables")
    return servers.get("afterword")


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
    """Our table, to be put at the very end, where it cannot capture any key of the user's."""
    import tomlkit  # Slow to import, and every command that reads a session loads the hosts.

    block = "\n" + tomlkit.dumps({"mcp_servers": {"afterword": server}})
    return block.replace("\n", "\r\n") if "\r\n" in text else block


def _with_server(text: str, server: dict[str, Any]) -> str:
    """The text with our server. An entry that is there keeps what the user added, such as limits."""
    import tomlkit

    if _our_entry(text) is None:
        return _checked(text, text + _block(text, server))
    document: Any = tomlkit.parse(text)
    entry = document["mcp_servers"]["afterword"]
    entry.update(server_changes(entry.unwrap(), server))
    return _checked(text, tomlkit.dumps(document))


def _without_server(text: str) -> str:
    import tomlkit

    server = _our_entry(text)
    if server is None:
        return text
    with suppress(ValueError):  # If it still stands as we wrote it, not even a blank line is left.
        if (block := _block(text, server)) in text:
            return _checked(text, text.replace(block, "", 1))
    document: Any = tomlkit.parse(text)
    del document["mcp_servers"]["afterword"]
    return _checked(text, tomlkit.dumps(document))
