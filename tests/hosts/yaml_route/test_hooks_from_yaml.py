"""A host with its own events, fields, tools and replies gets all that hooks do, from YAML alone."""

import json
import os
import subprocess
from copy import deepcopy

import pytest

from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.environment import provider_environment
from tests.support.hooked import fire
from tests.support.world import make_repository

RULE, CHECKED, BY_PATH, LINT = "Prices are in cents.", "Use pnpm.", "Never edit a migration.", "Lint first."
THEIRS = '{\n  // Mine.\n  "hooks": {"bye": [{"command": "echo bye"}]}\n}\n'
HOOKS = {
    "file": "hooks.json",
    "layout": "flat",
    "events": {name: {} for name in ("hello", "asked", "answered", "bye", "ran")} | {"runs": {"wait": 5}},
    "kinds": {
        "hello": "start",
        "asked": "prompt",
        "answered": "turn",
        "bye": "end",
        "runs": "before_call",
        "ran": "after_call",
    },
    "tools": {"terminal": "shell", "patch": "edit"},
    "fields": {
        "hook_event_name": "on",
        "session_id": "chat.id",
        "transcript_path": "chat.log",
        "cwd": "roots.0",
        "prompt": "words",
        "tool_name": "call.tool",
        "command": "call.line",
        "file_path": "call.file",
    },
    "replies": {
        "context": '{"add": [{"text": "{text}", "to": "{event}"}]}',
        "deny": '{"go": false, "why": "{text}"}',
        "send_back": '{"again": "{text}"}',
    },
}


@pytest.fixture(autouse=True)
def settings(world):
    """The file with the hooks of `acme`."""
    make_repository(world.project)
    world.agent(name="acme")
    layout = {"home": "~/.acme", "home_env": "ACME_HOME", "globs": ["chats/*.json"]}
    acme = {"transcripts": layout, "hooks": deepcopy(HOOKS), "account_env": ["ACME_API_*"]}
    world.configure(agents={"acme": acme})
    (world.home / ".acme/chats").mkdir(parents=True)
    (world.home / ".acme/hooks.json").write_text(THEIRS)
    return world.home / ".acme/hooks.json"


def payload(world, event, **more):
    chat = {"id": "c1", "log": str(world.home / ".acme/chats/c1.json")}
    return {"on": event, "chat": chat, "roots": [str(world.project)], **more}


def send(world, event, **more):
    return fire(world, "acme", payload(world, event, **more))


def problems(world):
    return {(each["tool"], each["check"]): each for each in world.json("doctor")["checks"] if not each["ok"]}


def installed(settings):
    return json.loads(settings.read_text().replace("// Mine.", ""))["hooks"]


def test_its_installed_line_captures_a_session_for_its_own_recipe_and_doctor_is_content(world, settings):
    assert list(problems(world)) == [("acme", "hooks")]
    assert world.json("install") == [{"tool": "acme", "changed": [str(settings)], "error": None}]
    assert world.json("install")[0]["changed"] == []
    theirs, ours = installed(settings)["bye"]
    assert (theirs, installed(settings)["runs"]) == ({"command": "echo bye"}, [ours | {"wait": 5}])

    (world.home / ".acme/chats/c1.json").write_text('[{"role": "user", "content": "Rule one."}]')
    subprocess.run(ours["command"], shell=True, input=json.dumps(payload(world, "bye")), text=True, cwd="/")
    world.settle()

    assert ("Rule one." in world.handbook, len(world.prompts("extract", "acme"))) == (True, 1)
    assert problems(world) == {}


def test_it_gets_memory_reminders_and_checks_in_its_own_words(world):
    world.json("remember", RULE)
    world.json("enforce", world.json("remember", CHECKED)["id"], "--command", "npm", "--yes")
    world.json("enforce", world.json("remember", LINT)["id"], "--finish", "--after", "make lint", "--yes")
    world.afterword("install")
    npm = {"tool": "terminal", "line": "npm i"}

    [given] = send(world, "hello")["add"]
    assert (given["to"], given["text"]) == ("hello", world.afterword("context").out)
    assert send(world, "asked", words="go") == {}
    denial = send(world, "runs", call=npm)
    assert (denial["go"], CHECKED in denial["why"]) == (False, True)
    send(world, "asked", words="")
    assert send(world, "runs", call=npm) == {}
    world.json("remember", BY_PATH, "--when", "path:migrations/**")
    assert BY_PATH in send(world, "ran", call={"tool": "patch", "file": "migrations/1.sql"})["add"][0]["text"]
    assert LINT in send(world, "answered")["again"]


def test_a_notice_waits_until_the_host_has_a_way_to_show_it(world):
    world.afterword("install")
    world.json("enforce", world.json("remember", CHECKED)["id"], "--command", "npm", "--yes")
    assert list(send(world, "hello")) == ["add"]
    world.configure(agents={"acme": {"hooks": {"replies": {"notice": '{"say": "{text}"}'}}}})
    world.afterword("status")
    assert CHECKED in send(world, "hello")["say"]


@pytest.mark.parametrize("variable", ["ACME_HOME", "ACME_API_URL", "ANY_VENDORS_API_KEY"])
def test_its_account_variables_tell_spools_apart_in_every_hosts_hook(world, variable):
    world.afterword("install")
    names = []
    for value in ("work", "personal"):
        os.environ.update({variable: value, "ACME_SESSION": value})
        names.append(provider_environment(DataDir.locate()))
        send(world, "bye")
        fire(world, "claude", {"hook_event_name": "SessionEnd", "cwd": str(world.project)})
        os.environ["ACME_SESSION"] = "another"
        assert provider_environment(DataDir.locate()) == names[-1]
    assert sorted(file.parent.name for file in world.data.glob("spool/*/*-end.json")) == sorted(names * 2)
    assert names[0] != names[1]


@pytest.mark.parametrize("names", [[], ["acme"]])
def test_uninstall_is_exact_also_after_the_host_has_left_the_settings(world, settings, names):
    world.afterword("install")
    settings.write_text(settings.read_text().replace("Mine", "Still mine"))
    world.settings.clear()
    world.configure()
    assert problems(world)["acme", "hooks"]["fix"] == "Run `afterword uninstall acme`."
    assert world.afterword("uninstall", *names).code == 0
    assert settings.read_text() == THEIRS.replace("Mine", "Still mine")
    assert ("acme", "hooks") not in problems(world)


def test_another_layout_takes_the_place_of_the_first(world, settings):
    world.afterword("install")
    world.configure(agents={"acme": {"hooks": {"layout": "grouped"}}})
    world.afterword("install")
    assert [list(entry) for entry in installed(settings)["bye"]] == [["command"], ["hooks"]]
    world.afterword("uninstall")
    assert settings.read_text() == THEIRS


def test_doctor_names_a_program_or_a_recipe_that_is_missing(world):
    acme = {"transcripts": {"convert": ["acme-export", "{path}"]}, "extract": None}
    world.configure(agents={"acme": acme}, extract={"agent": "acme"})
    assert "acme, which has no recipe, so this waits" in world.afterword("doctor").out
    assert "acme-export, which is not on PATH" in problems(world)["acme", "program"]["found"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"hooks": {"events": {"leaves": {}}}}, "Say what it is in agents.acme.hooks.kinds"),
        ({"hooks": {"kinds": {"bye": "exit"}}}, "agents.acme.hooks.kinds.bye must be 'start', 'prompt'"),
        ({"hooks": {"fields": {"folder": "x"}}}, "agents.acme.hooks.fields.folder must be 'hook_event_name'"),
        ({"hooks": {"replies": {"deny": "no"}}}, "agents.acme.hooks.replies.deny must be a JSON object"),
        ({"account_env": ["*_KEY"]}, "agents.acme.account_env.0 must be a variable's name"),
        ({"transcripts": None}, "agents.acme needs `transcripts`"),
    ],
)
def test_a_mistake_in_the_yaml_is_named_and_nothing_is_installed(world, settings, change, message):
    world.configure(agents={"acme": change})
    result = world.afterword("install")
    assert (result.code > 0, message in result.err, settings.read_text()) == (True, True, THEIRS), result.err
