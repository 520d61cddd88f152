"""What `install` adds to Claude Code's files: the hooks, and leave for sessions to read their memory."""

import os
import shlex
from dataclasses import replace
from pathlib import Path

from orchestrator.hosts.edits import entries
from orchestrator.hosts.edits.base import Edit, Setup
from orchestrator.hosts.edits.json_settings import JsonEdit, hooks_edit


def edits(setup: Setup) -> list[Edit]:
    absolute = f"/{setup.data_dir.path}"  # In a rule, an absolute path begins with two slashes.
    relative = entries.below_home(setup.data_dir.path)
    settings = replace(
        hooks_edit(setup),
        rules=_rules(f"~/{relative}" if relative else absolute, entries.session_command()),
        former_rules=_rules(absolute, shlex.quote(entries.own_program("afterword"))),
    )
    if not setup.mcp:
        return [settings]
    state_file = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
    return [settings, JsonEdit(setup.host, state_file, server=entries.mcp_server(), is_secret=True)]


def _rules(data: str, command: str) -> list[str]:
    return [f"Read({data}/memory/**)", *(f"Bash({command} {each}:*)" for each in entries.READING_COMMANDS)]
