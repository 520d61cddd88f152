"""What `install` adds to pi's files."""

from orchestrator.hosts.edits.base import Edit, Setup
from orchestrator.hosts.edits.entries import host_folder, mcp_server
from orchestrator.hosts.edits.json_settings import JsonEdit
from orchestrator.hosts.edits.script import script_edit


def edits(setup: Setup) -> list[Edit]:
    extension = script_edit(setup, "pi/extension.js")
    if not setup.mcp:
        return [extension]
    server = mcp_server() | {"exposure": "direct"}  # Or only its scripts could call the tools.
    return [extension, JsonEdit(setup.host, host_folder(setup.agent) / "mcp.json", server=server)]
