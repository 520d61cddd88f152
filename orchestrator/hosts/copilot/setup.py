"""What `install` adds to Copilot CLI's files."""

from orchestrator.hosts.edits.base import Edit, Setup
from orchestrator.hosts.edits.entries import mcp_server
from orchestrator.hosts.edits.json_settings import JsonEdit, hooks_edit


def edits(setup: Setup) -> list[Edit]:
    """Sessions get no leave to run `afterword search`: Copilot can only allow all of a program's commands."""
    assert setup.agent.transcripts
    if not setup.mcp:
        return [hooks_edit(setup)]
    servers = setup.agent.transcripts.folder() / "mcp-config.json"
    return [hooks_edit(setup), JsonEdit(setup.host, servers, server=mcp_server(), is_secret=True)]
