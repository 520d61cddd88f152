"""What `install` adds to OpenCode's folder: plugins of our own, so that none of its settings is edited."""

from orchestrator.hosts.edits.base import Edit, Setup
from orchestrator.hosts.edits.entries import mcp_server
from orchestrator.hosts.edits.script import Script, script_edit
from orchestrator.text.templates import render


def edits(setup: Setup) -> list[Edit]:
    plugin = script_edit(setup, "opencode/plugin.js")
    if not setup.mcp:
        return [plugin]
    server = mcp_server()
    text = render("opencode/mcp.js", command=[server["command"], *server["args"]], env=server.get("env", {}))
    return [plugin, Script(setup.host, plugin.file.with_name("afterword-mcp.js"), text)]
