import os

import pytest
import yaml

from tests.support.world import git, make_repository


def write(world, content):
    world.data.mkdir(exist_ok=True)
    (world.data / "config.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (
            "extract: {timeout_secs: 5}",
            "extract.timeout_secs is not a setting. Did you mean 'timeout_seconds'?",
        ),
        ("Budget: {}", "Did you mean 'budget'?"),
        ("budget: {runs_per_day: lots}", "budget.runs_per_day must be a valid integer, not 'lots'"),
        ("extract: {concurrency: 0}", "extract.concurrency must be greater than or equal to 1"),
        ("extract: {timeout_seconds: nan}", "extract.timeout_seconds must"),
        ("capture: {enabled: maybe}", "capture.enabled must be true or false"),
        ("budget:\n\xa0\xa0runs_per_day:", "budget.runs_per_day has no value"),
        ("capture: {exclude: [.]}", "capture.exclude needs full paths"),
        ("a: !!int x", "is not valid YAML"),
        ("capture: off", "capture must hold `key: value` pairs"),
        ("consolidate: {mode: fast}", "consolidate.mode must be 'write' or 'json'"),
        ("consolidate: {lease_seconds: 10}", "heartbeat_seconds below its lease_seconds"),
        ("extract: {agent: clod}", "extract.agent names the unknown agent 'clod'"),
        ("extract: {agent: []}", "extract.agent must be an agent's name or a list"),
        ("agents: {mine: {extract: {argv: my-llm --json}}}", "agents.mine.extract.argv must be a list"),
        ("agents: {mine: {extract: {args: [x]}}}", "Did you mean 'argv'?"),
        (
            "agents: {claude: {errors: {auth: ['(']}}}",
            "agents.claude.errors.auth.0 is not a regular expression",
        ),
        ("projects: {~/a: {capture: {enable: no}}}", "capture.enable is not a setting"),
        ("projects: {a: {}}", "projects.a must be a full path"),
        ("budget: {}\nbudget: {}", "line 2 is not valid YAML: the key 'budget' appears twice"),
        ("capture:\n\tenabled: no", "line 2 is not valid YAML"),
        ("a: !!python/object/apply:os.getcwd []", "is not valid YAML"),
        ("- a", "must hold `key: value` pairs"),
        ("[" * 5000, "is not valid YAML"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_setting_names_the_file_the_key_and_the_fix(world, content, told):
    write(world, content)
    result = world.afterword("run")
    assert result.code == 2
    assert str(world.data / "config.yaml") in result.err
    assert told in result.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_values_mean_what_the_user_typed_however_the_file_was_saved(world, encoding):
    text = "capture:\r\n  headless: yes\r\nrecall:\r\nagents:\r\n"
    text += "  mine: {extract: {argv: [é, 1.10, no, 0123], env: {A: 1}}}\r\n"
    write(world, text.encode(encoding))
    settings = world.json("config")
    assert (settings["capture"]["headless"], settings["recall"]["enabled"]) == (True, True)
    assert settings["agents"]["mine"]["extract"]["argv"] == ["é", "1.10", "no", "0123"]


def test_the_user_overrides_key_by_key_and_a_project_overrides_the_user(world):
    world.configure(
        agents={"claude": {"extract": {"model": "opus", "env": {"MY_API_KEY": "Zq7Zq7Zq7"}}}},
        extract={"concurrency": 3, "timeout_seconds": 9},
        projects={str(world.project): {"extract": {"concurrency": 4}}},
    )
    here, elsewhere = world.json("config"), world.json("config", "--project", world.home)
    assert [each["extract"]["concurrency"] for each in (here, elsewhere)] == [4, 3]
    assert here["extract"]["timeout_seconds"] == 9
    command = here["agents"]["claude"]["extract"]
    assert (command["model"], command["env"]["MY_API_KEY"], "--tools" in command["argv"]) == (
        "opus",
        "[REDACTED]",
        True,
    )


def test_what_config_prints_is_a_valid_settings_file(world):
    printed = world.afterword("config").out
    write(world, printed)
    assert world.json("config") == yaml.safe_load(printed)


def test_without_the_override_data_and_settings_are_where_the_platform_has_them(world):
    del os.environ["AFTERWORD_HOME"]
    assert world.afterword("path").out.startswith(str(world.home))
    assert str(world.home) in world.afterword("config").out.splitlines()[0]


def test_settings_for_a_worktree_hold_for_its_project(world):
    git(make_repository(world.project), "worktree", "add", world.folder / "tree")
    world.configure(projects={str(world.folder / "tree"): {"extract": {"agent": "builtin"}}})
    assert world.json("config")["extract"]["agent"] == "builtin"


def test_a_setting_that_no_project_can_have_for_itself_gets_a_warning(world):
    world.configure(projects={str(world.project): {"agents": {"codex": {"transcripts": {"home": "~/x"}}}}})
    assert "agents.codex.transcripts has no effect" in world.afterword("config").err
