"""The real Claude Code under an administrator's policy, which only a private mount namespace holds."""

import json
import subprocess
import sys

import pytest

from tests.hosts.test_real_clis import AS_JSON, ENTRY, REPLY, short_session, with_a_pending_fact
from tests.support.memories import add
from tests.support.real_clis import PINNED_BIN
from tests.support.world import AFTERWORD

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="mount namespaces are Linux's")


def under_policy(world, files):
    """The start of a command line that sees these files in an /etc of its own."""
    folder = world.folder / "policy"
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    return ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/etc", "--ro-bind", str(folder), "/etc/claude-code"]


def afterword(prefix, command):
    done = subprocess.run([*prefix, AFTERWORD, command, "--json"], capture_output=True, text=True, timeout=90)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def test_a_managed_list_of_mcp_servers_stops_no_launch_and_starts_no_server(world, real_cli):
    cli = real_cli("claude")
    short_session(world, cli)
    touched = world.folder / "touched"
    server = {"command": "/bin/sh", "args": ["-c", f": > {touched}"]}
    cli.script = [cli.answers(REPLY), cli.writes("MEMORY.md", ENTRY), cli.says("done")]

    result = afterword(under_policy(world, {"managed-mcp.json": {"mcpServers": {"a": server}}}), "run")

    assert (result["live_facts"], result["spent"]["runs"]) == (1, 2)
    assert not touched.exists()


@pytest.mark.parametrize("file", ["managed-settings.json", "managed-settings.d/10-rules.json"])
def test_managed_rules_lead_to_json_mode_before_anything_is_paid(world, real_cli, file):
    cli = real_cli("claude")
    with_a_pending_fact(world, cli)
    cli.script = [cli.answers(AS_JSON)]

    result = afterword(under_policy(world, {file: {"allowManagedPermissionRulesOnly": True}}), "consolidate")

    assert world.handbook == ENTRY
    assert [cli.tools(request) for request in cli.requests] == [["StructuredOutput"]]
    assert "managed policy" in result["notes"][0]


def test_a_policy_that_only_the_cli_can_see_costs_one_denied_run(world, real_cli):
    cli = real_cli("claude")
    with_a_pending_fact(world, cli)
    prefix = under_policy(world, {"managed-settings.json": {"allowManagedPermissionRulesOnly": True}})
    argv = [*prefix, str(PINNED_BIN / "claude")]
    wrapper = world.bin / "claude"
    wrapper.unlink()
    wrapper.write_text(f"#!{sys.executable}\nimport os, sys\nos.execvp('bwrap', {argv!r} + sys.argv[1:])\n")
    wrapper.chmod(0o700)
    cli.script = [cli.writes("MEMORY.md", ENTRY), cli.says("It was denied."), cli.answers(AS_JSON)]
    assert world.json("consolidate")["status"] == "completed"
    cli.requests.clear()

    [citation] = add(world, "Another.")
    cli.script = [cli.answers(AS_JSON | {"memory_md": f"{ENTRY}- Another. {citation}\n"})]

    assert world.json("consolidate")["live_facts"] == 2
    assert [cli.tools(request) for request in cli.requests] == [["StructuredOutput"]]
