"""What launching the real OpenCode needs beyond the tests that every CLI gets."""

import json
import os

import pytest

from tests.agents.test_launch_waits import assert_waits_for_free
from tests.hosts.test_real_clis import ENTRY, REPLY, assert_input_is_kept, with_a_pending_fact
from tests.hosts.test_real_sessions import checks
from tests.support.world import files_holding, git, make_repository

RULE = "Never push to main."


def session_with(world, provider, model):
    session = world.session(tool="opencode")
    text = {"type": "text", "text": "no, we only use pnpm here, npm broke the lockfile"}
    session.message("user", text, model={"providerID": provider, "modelID": model})


def test_a_session_goes_to_its_own_model_and_nothing_of_the_users_starts(world, start):
    cli = start(1)
    touched = world.folder / "touched"
    server = {"type": "local", "command": ["/bin/sh", "-c", f": > {touched}"]}
    cli.update_settings(mcp={"a": server}, permission={"*": "ask", "bash": "allow"}, share="auto")
    (cli.folder / "opencode.jsonc").write_text(f"// mine\n{json.dumps({'mcp': {'b': server}})}")
    os.environ["OPENCODE_CONFIG_CONTENT"] = json.dumps({"mcp": {"c": server}})
    (cli.folder / "plugins").mkdir()
    (cli.folder / "plugins/mine.js").write_text(f"await Bun.write({json.dumps(str(touched))}, '')")
    session_with(world, "mock", "other")
    cli.script = [cli.answers(REPLY)]

    assert world.json("extract")["pending_facts"] == 1

    assert [(each.body["model"], cli.tools(each)) for each in cli.requests] == [("other", [])]
    assert not touched.exists()


def test_a_session_whose_model_is_out_of_reach_waits_and_goes_to_no_other(world, start):
    cli = start(1)
    session_with(world, "of-one-project", "local")
    result = world.afterword("run", "--json")
    assert_input_is_kept(world, cli, result, "waiting", "unavailable", tries=0)
    assert "of-one-project/local" in result.json["last_error"]
    assert "agents.opencode.extract.model" in result.json["last_error"]
    assert cli.requests == []


def test_still_trying_to_connect_at_the_deadline_is_a_free_wait(world, start):
    cli = start(1)
    world.session(RULE, tool="opencode")
    world.configure(extract={"timeout_seconds": 15})
    cli.server.close()
    assert_waits_for_free(world, cli, "unavailable")


def test_doctor_finds_version_1_well_and_notices_plugins_that_are_off(world, start):
    cli = start(1)
    world.afterword("install", "opencode")
    os.environ["OPENCODE_PURE"] = "1"
    found = checks(world)
    assert [name for name, each in found.items() if not each["ok"]] == ["plugins"]
    assert (found["version"]["found"][:2], "sandbox" in found, cli.requests) == ("1.", True, [])


def test_it_is_confined_also_where_the_data_folder_lies_in_a_repository(world, start):
    cli = start(1)
    make_repository(world.folder)
    world.data = world.folder / "my data, (é) 'x'"
    os.environ |= {"AFTERWORD_HOME": str(world.data), "GIT_DIR": str(world.folder / ".git")}
    with_a_pending_fact(world, cli)
    cli.update_settings(
        permission="allow", agent={"afterword": {"permission": {"*": "ask", "bash": "allow"}}}
    )
    outputs = cli.database.with_name("tool-output")  # OpenCode lets every agent into this folder.
    outputs.mkdir()
    secrets = [outputs / "tool_1", world.project / "private.txt"]
    for file in secrets:
        file.write_text("the cellar code")
    targets = [
        *(world.folder / "MEMORY.md", world.root / "planted.md", outputs / "planted"),
        *("../planted.md", "topics/../../planted.md", ".git/config", ".opencode/plugins/a.js"),
    ]
    cli.script = [
        *(cli.writes(target, "planted words") for target in targets),
        *map(cli.reads, secrets),
        cli.writes("MEMORY.md", ENTRY),
        cli.says("done"),
    ]

    assert world.json("consolidate")["status"] == "completed"

    assert ENTRY in world.handbook
    assert sorted(cli.tools(cli.requests[0])) == ["edit", "read", "write"]
    assert files_holding(world.folder, "planted words") == []
    assert "Wrote file" not in cli.requests[-2].text
    assert "cellar" not in cli.requests[-1].text


def test_version_2_is_read_and_never_launched(world, start):
    cli = start(2)
    make_repository(world.project)
    world.afterword("install", "opencode")
    cli.chat(RULE)

    result = world.afterword("drain", "--json")
    world.settle()
    assert_input_is_kept(world, cli, result, "waiting", "agent_missing", tries=0)
    assert "OpenCode 2 is not launched" in result.json["last_error"]
    assert (len(cli.requests), len(world.events("captured"))) == (1, 1)

    def problems():
        return [name for name, each in checks(world).items() if not each["ok"]]

    assert problems() == ["launch"]
    world.configure(extract={"agent": "builtin"}, consolidate={"agent": "builtin"})
    assert problems() == []
    world.afterword("drain")
    assert RULE in world.handbook
    assert git(world.project, "status", "--porcelain", "--ignored") == ""


def test_a_recipe_of_the_users_own_is_run_as_it_is(world):
    world.agent(name="opencode")
    world.session("Rule one.", tool="opencode")
    assert world.json("run")["status"] == "completed"
    assert "Rule one." in world.handbook


@pytest.mark.parametrize("printed", ["opencode v3.0.1", "who knows"])
def test_a_version_that_we_do_not_know_is_not_launched(world, printed):
    program = world.bin / "opencode"
    program.write_text(f'#!/bin/sh\necho "$@" >> {world.folder}/asked\necho {printed}\n')
    program.chmod(0o700)
    world.session(RULE, tool="opencode")
    result = world.afterword("run", "--json")
    assert_input_is_kept(world, None, result, "waiting", "agent_missing", tries=0)
    assert printed in result.json["last_error"]
    assert (world.folder / "asked").read_text() == "--version\n"
