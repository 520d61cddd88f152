"""What `install` adds to Gemini CLI's files."""

import json
from dataclasses import replace

from orchestrator.hosts.edits.base import Edit, OwnFile, Setup
from orchestrator.hosts.edits.entries import READING_COMMANDS, mcp_server, session_command
from orchestrator.hosts.edits.json_settings import hooks_edit

HOOK_NAME = "afterword"  # Gemini shows it, and switches a hook off by it.


def edits(setup: Setup) -> list[Edit]:
    hooks = hooks_edit(setup)
    named = {event: {"name": HOOK_NAME} | handler for event, handler in hooks.handlers.items()}
    return [
        replace(hooks, handlers=named, server=mcp_server() if setup.mcp else None),
        OwnFile(setup.host, hooks.file.with_name("policies") / "afterword.toml", _policy()),
    ]


def _policy() -> str:
    """The policy that lets sessions run our reading commands. File tools never leave the workspace."""
    prefixes = json.dumps([f"{session_command()} {each}" for each in READING_COMMANDS], ensure_ascii=False)
    return (
        "# Written by `afterword install`, and removed by `afterword uninstall`.\n"
        f'[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = {prefixes}\n'
        'decision = "allow"\npriority = 100\n'
    )
