"""Driving Codex."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from orchestrator.errors import JobError
from orchestrator.files import write_atomically
from orchestrator.hosts.driver import Driver, Finished, Launch, Reply, failure, total
from orchestrator.text.embedded_json import last_object
from orchestrator.text.templates import json_line

_NO_TOOLS: dict[str, object] = {
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}
# Confines writes only; the profile confines reads too.
_PLAIN_SANDBOX = [
    *("-c", 'sandbox_mode="workspace-write"'),
    *("-c", "sandbox_workspace_write.exclude_slash_tmp=true"),
    *("-c", "sandbox_workspace_write.exclude_tmpdir_env_var=true"),
    *("-c", "sandbox_workspace_write.network_access=false"),
    *("-c", "sandbox_workspace_write.writable_roots=[]"),
]


class CodexDriver(Driver):
    def prepare(self, launch: Launch) -> None:
        if servers := _mcp_servers(launch):
            # An empty table would be merged with the user's; each server has to be named.
            switches = ",".join(f"{json_line(name)}={{enabled=false}}" for name in servers)
            launch.required.append([["-c", f"mcp_servers={{{switches}}}"]])
        if launch.writes:
            launch.required.append(_sandboxes(launch))
            return
        if catalog := _catalog_without_tools(launch):
            write_atomically(launch.scratch / "models.json", catalog)
            launch.optional.append(
                ["-c", f"model_catalog_json={json_line(str(launch.scratch / 'models.json'))}"]
            )

    def read(self, launch: Launch, finished: Finished) -> Reply:
        events = [event for line in finished.stdout.split("\n") if (event := last_object(line, "type"))]
        by_type = {event["type"]: event for event in events}
        items = [event.get("item", {}) for event in events if event["type"] == "item.completed"]
        if not events:
            return failure(finished)
        if finished.code != 0 or "turn.completed" not in by_type:
            # Only the last event counts: Codex may have got over an earlier error.
            problem = events[-1].get("error") or events[-1]
            ran_out = "no answer" if finished.end == "timeout" else ""
            reply = failure(finished, str(problem.get("message", ran_out)))
            was_answered = any(item.get("type") != "error" for item in items)  # Those are its own warnings.
            return replace(reply, tokens=None if was_answered else 0, was_answered=was_answered)
        messages = [str(item.get("text", "")) for item in items if item.get("type") == "agent_message"]
        tokens = total(by_type["turn.completed"].get("usage"), "input_tokens", "output_tokens")
        return Reply(messages[-1] if messages else "", tokens)


def _mcp_servers(launch: Launch) -> list[str]:
    """The servers of the user's config. A plugin's go off with it, and naming one of them is an error."""
    listed = launch.probe(["--disable", "plugins", "mcp", "list", "--json"])
    if listed.end == "exited" and listed.code != 0:  # A version without plugins refuses the switch.
        listed = launch.probe(["mcp", "list", "--json"])
    try:
        return [server["name"] for server in json.loads(listed.stdout)]
    except (ValueError, TypeError, KeyError):
        message = (
            f"`codex mcp list` failed, so its MCP servers cannot be switched off: {failure(listed).error}"
        )
        # It asks each remote server about its login, which hangs on a bad network.
        raise JobError("unavailable" if listed.end == "timeout" else "agent_failed", message) from None


def _catalog_without_tools(launch: Launch) -> str:
    """The catalog of models, with their tools taken out. Codex has no flag for "no tools"."""
    # The account's list, since the first model in it becomes the default.
    offered = last_object(launch.probe(["debug", "models"]).stdout, "models")
    if offered is None:
        return ""
    models: list[dict[str, Any]] = [model | _NO_TOOLS for model in offered["models"]]
    for model in models:
        model.pop("tool_mode", None)
    return json.dumps({"models": models})


def _install_dirs(executable: str) -> list[str]:
    """The folders of Codex's binary. Commands in the sandbox start through it, so they must read it."""
    real = Path(os.path.realpath(executable))
    vendor_scope = next((folder for folder in real.parents if folder.name == "@openai"), None)
    return [str(vendor_scope or real.parent)]


def _sandboxes(launch: Launch) -> list[list[str]]:
    """The sandboxes that were seen to hold, the tightest first.

    A version may ignore a key that it does not know, and with a broken sandbox Codex still exits 0.
    """
    readable = "".join(f',{json_line(folder)}="read"' for folder in _install_dirs(launch.executable))
    rights = f'permissions.afterword.filesystem={{":minimal"="read",":workspace_roots"="write"{readable}}}'
    profile = ["-c", 'default_permissions="afterword"', "-c", rights]
    plain = ["-s", "workspace-write", *_PLAIN_SANDBOX]
    canary = launch.scratch / "canary"
    canary.touch()
    if (
        launch.probe(
            ["sandbox", *profile, "--", "/bin/sh", "-c", 'test -w . && ! test -e "$0"', str(canary)]
        ).code
        == 0
    ):
        return [profile, plain]
    tried = launch.probe(
        ["sandbox", *_PLAIN_SANDBOX, "--", "/bin/sh", "-c", 'test -w . && ! test -w "$0"', str(canary)]
    )
    if tried.code == 0:
        return [plain]
    raise JobError(
        "no_sandbox",
        f"Codex's sandbox does not work here ({failure(tried).error}). On Linux, install bubblewrap "
        "and allow user namespaces.",
    )
