"""What `install` adds to Codex's files."""

from orchestrator.hosts.codex.mcp_config import ServerEdit
from orchestrator.hosts.edits.base import Edit, Setup
from orchestrator.hosts.edits.entries import mcp_server
from orchestrator.hosts.edits.json_settings import hooks_edit


def edits(setup: Setup) -> list[Edit]:
    hooks = hooks_edit(setup)
    if not setup.mcp:
        return [hooks]
    return [hooks, ServerEdit(setup.host, hooks.file.with_name("config.toml"), mcp_server())]
