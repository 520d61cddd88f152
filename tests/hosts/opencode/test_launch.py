"""What launching the real OpenCode needs beyond the tests that every CLI gets."""

import json
import os

import pytest

from tests.agents.test_launch_waits import assert_waits_for_free
from tests.hosts.test_real_clis import (
    AS_JSON,
    ENTRY,
    REPLY,
    as_an_older_version,
    assert_input_is_kept,
    assert_nothing_is_left_behind,
)
from tests.hosts.test_real_sessions import checks
from tests.support.real_cli import INPUT_TOKENS, OUTPUT_TOKENS
from tests.support.world import git, make_repository

RULE = "Never push to main."


def session_with(world, provider, model):
    session = world.session(tool="opencode")
    text = {"type": "text", "text": "no, we only use pnpm here, npm broke the lockfile"}
    session.message("user", text, model={"providerID": provider, "modelID": model})
    return session


def test_both_stages_go_to_the_sessions_model_without_tools_and_leave_nothing(world, start):
    cli = start(1)
    touched = world.folder / "touched"
    touched.mkdir()

    def server(name):
        return {name: {"type": "local", "command": ["/bin/sh", "-c", f": > {touched}/{name}"]}}

    cli.update_settings(mcp=server("a"), permission=(loose := {"*": "ask", "bash": "allow", "edit": "allow"}))
    cli.update_settings(agent={"afterword": {"permission": loose}})
    (cli.folder / "opencode.jsonc").write_text(f"// mine\n{json.dumps({'mcp': server('b')})}")
    os.environ["OPENCODE_CONFIG_CONTENT"] = json.dumps({"mcp": server("c")})
    (cli.folder / "plugins").mkdir()
    plugin = f"export default async () => {{ await Bun.write({json.dumps(str(touched / 'plugin'))}, '') }}"
    (cli.folder / "plugins/mine.js").write_text(plugin)
    session = session_with(world, "mock", "other")
    cli.script = [
        cli.runs(f": > {touched}/shell"),
        cli.answers(REPLY),
        cli.writes(touched / "file", "planted"),
        cli.answers(AS_JSON),
    ]

    result = world.json("run")

    assert (result["status"], world.handbook) == ("completed", ENTRY)
    assert [(each.body["model"], cli.tools(each)) for each in cli.requests] == [("other", [])] * 4
    assert result["spent"] == {"runs": 2, "tokens": 4 * (INPUT_TOKENS + OUTPUT_TOKENS)}
    assert len(cli.requests[0].raw) <= 8000
    print(f"request bytes, opencode: {len(cli.requests[0].raw)} and {len(cli.requests[2].raw)}")
    assert list(touched.iterdir()) == []
    assert_nothing_is_left_behind(world, session)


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


@pytest.mark.parametrize(
    ("file", "options", "is_launched"),
    [
        ("opencode.json", {"baseURL": "http://localhost:1/gateway"}, False),
        (".opencode/opencode.jsonc", {"apiKey": "the client's"}, False),
        ("opencode.json", {"timeout": 5}, True),
        ("opencode.json", {"baseURL": "http://localhost:1/usual"}, True),
    ],
)
def test_a_session_waits_if_its_project_sets_the_providers_address_or_key(world, file, options, is_launched):
    program = world.bin / "opencode"
    program.write_text(f'#!/bin/sh\necho "$@" >> {world.folder}/asked\necho 1.19.5\n')
    program.chmod(0o700)
    usual = {"baseURL": "http://localhost:1/usual"}
    for path, each in (
        (world.project / file, options),
        (world.home / ".config/opencode/opencode.json", usual),
    ):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"provider": {"vendor": {"options": each}}}))
    session_with(world, "vendor", "large")

    result = world.json("run")

    assert ("vendor/large" in (world.folder / "asked").read_text()) is is_launched
    assert (str(world.project / file) in result["last_error"]) is not is_launched


def test_a_version_that_lacks_a_confining_flag_asks_no_model(world, start):
    cli = start(1)
    world.session(RULE, tool="opencode")
    as_an_older_version(world, cli, "--pure", "--unheard-of")
    assert (world.json("extract")["reason"], cli.requests) == ("agent_failed", [])
