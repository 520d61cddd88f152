"""Version 0.1 read pi's sessions and could not launch it. What was set up then goes on as it did."""

import pytest

from orchestrator.hook.data_dir import DataDir
from orchestrator.store.installation import Installation
from tests.commands.test_other_tools import message, pi_session

RULE = "Never push to main."


@pytest.fixture
def launched(world):
    """Puts a pi on PATH that only notes that it was launched."""
    (world.bin / "pi").write_text(f"#!/bin/sh\n: > {world.folder}/launched\nexit 1\n")
    (world.bin / "pi").chmod(0o700)
    return (world.folder / "launched").exists


def has_watched(world):
    world.configure()
    Installation(watched_since=1).save(DataDir(str(world.data)))


def test_who_watched_with_the_builtin_rules_is_billed_only_after_install(world, launched):
    has_watched(world)
    world.session(RULE, tool="pi")
    assert world.json("run")["status"] == "completed"
    assert (RULE in world.handbook, launched()) == (True, False)
    world.afterword("install", "pi")
    world.session("Never use tabs.", tool="pi")
    world.afterword("run")
    assert launched()


def test_sessions_that_waited_go_on_waiting_and_say_for_what(world, launched):
    has_watched(world)
    (world.bin / "claude").symlink_to(world.bin / "pi")
    world.session(RULE, tool="pi")
    result = world.json("run")
    assert (result["reason"], launched()) == ("agent_missing", False)
    assert "`afterword install pi`" in result["last_error"]
    world.afterword("run", "--agent", "pi")
    assert launched()


def test_stage_2_stays_with_the_host_that_did_it(world, launched):
    has_watched(world)
    world.agent(name="claude")
    world.configure(extract={"agent": "builtin"}, agents={"claude": {"executable": "sh"}})
    world.session("Never use tabs.")
    world.session(RULE, tool="pi")
    world.afterword("run")
    assert (len(world.prompts("consolidate", "claude")), launched()) == (1, False)


def test_pi_does_not_make_the_sessions_of_its_kin_wait(world, launched):
    world.afterword("install", "pi")
    pi_session(world, message("a", None, RULE), folder=".omp/agent/sessions/shop")
    assert world.json("run")["status"] == "completed"
    assert (RULE in world.handbook, launched()) == (True, False)


@pytest.mark.parametrize("is_for_one_project", [False, True])
def test_an_own_recipe_gets_no_flag_of_ours_and_serves_both_stages(world, launched, is_for_one_project):
    has_watched(world)
    log = world.folder / "arguments"
    reply = (
        '{"rollout_summary": "Talk.", "facts": [{"kind": "preference", "text": "Never push to main.", '
        '"quotes": ["Never push to main."]}], '
        '"memory_md": "", "memory_summary": "", "retired": "", "skills": []}'
    )
    argv = ["sh", "-c", f"echo $# >> {log}; echo '{reply}'", "mine"]
    own = {"agents": {"pi": {"extract": {"argv": argv}}}}
    world.configure(**{"projects": {str(world.project): own}} if is_for_one_project else own)
    world.session(RULE, tool="pi")
    world.afterword("run")
    assert (log.read_text(), launched()) == ("0\n0\n", False)


def test_settings_that_version_0_1_printed_do_not_hide_the_recipes(world):
    shipped = world.json("config")["agents"]["pi"]
    world.configure(agents={"pi": {"executable": None, "extract": None, "consolidate": None, "hooks": None}})
    assert world.json("config")["agents"]["pi"] == shipped
