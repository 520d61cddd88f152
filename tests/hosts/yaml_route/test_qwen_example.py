"""examples/qwen-code.yaml and its wrapper, with the real Qwen Code. No code of ours knows that CLI."""

import json
import os
import subprocess

import pytest
import yaml

from tests.support.chat_cli import KEY, MODEL, ChatCli
from tests.support.memories import add, entry, publish
from tests.support.world import AFTERWORD, EXTRACT_OPENING, REPOSITORY, files_holding, make_repository

RULE, TYPED = "Write prices in integer cents.", "stop using floats, prices are always integer cents here"
CHECKED, TESTED, WAY_OUT = "Ask before you tag.", "Lint before you finish.", "Fetch an unknown revision."


class Qwen(ChatCli):
    name = "qwen"

    def set_up(self):
        os.environ.update(OPENAI_BASE_URL=self.base_url, OPENAI_API_KEY=KEY, QWEN_CODE_NO_RELAUNCH="true")
        self.update_settings(
            security={"auth": {"selectedType": "openai"}},
            model={"name": MODEL},
            privacy={"usageStatisticsEnabled": False},
            general={"enableAutoUpdate": False},
            memory={"enableManagedAutoMemory": False, "enableManagedAutoDream": False},
        )

    def headless(self, *more):
        return ["--approval-mode", "yolo", *more]

    def runs(self, command):
        return self.calls("run_shell_command", command=command)

    def learns_the_rule(self, request):
        if EXTRACT_OPENING not in request.text:
            files = {"memory_md": entry(RULE), "memory_summary": entry(RULE), "retired": "", "skills": []}
            return self.calls("structured_output", **files)
        properties = request.body["tools"][0]["function"]["parameters"]["properties"]
        fact = {"kind": "preference", "text": RULE, "quotes": [TYPED], "scope": "project"}
        facts = [dict.fromkeys(properties["facts"]["items"]["properties"]) | fact]
        lists = {name: [] for name, schema in properties.items() if schema["type"] == "array"}
        reply = {"rollout_summary": "Talk.", "rollout_slug": "talk", "facts": facts}
        return self.calls("structured_output", **dict.fromkeys(properties) | lists | reply)


@pytest.fixture
def qwen(world, real_cli):
    make_repository(world.project)
    world.configure(**yaml.safe_load((REPOSITORY / "examples/qwen-code.yaml").read_text()))
    cli = Qwen(world)
    yield cli
    cli.server.close()


def test_it_is_captured_extracts_and_gets_its_memory_also_when_resumed(world, qwen):
    before = (qwen.folder / "settings.json").read_text()
    assert world.afterword("install", "qwen").code == 0
    (world.project / "notes.txt").write_text("the cellar code")
    qwen.chat(f"{TYPED}, see @{world.project}/notes.txt")
    [session] = world.home.rglob("chats/*.jsonl")
    qwen.script, qwen.requests = [qwen.learns_the_rule], []

    assert world.json("drain")["status"] == "completed"

    assert entry(RULE) in world.handbook
    assert [qwen.tools(request) for request in qwen.requests] == [["structured_output"]] * 2
    assert not any("cellar" in request.text for request in qwen.requests)
    assert (files_holding(world.home, TYPED), files_holding(world.tmp, TYPED)) == ([session], [])
    qwen.script = [qwen.says("OK")]
    assert qwen.chat("what next?").text.count(RULE) == 1
    assert qwen.chat("and then?", "--continue").text.count(RULE) == 1
    assert [check for check in world.json("doctor")["checks"] if not check["ok"]] == []
    qwen.log_out()
    assert world.json("drain")["reason"] == "auth"
    world.afterword("uninstall")
    assert "afterword" not in (qwen.folder / "settings.json").read_text()
    assert json.loads(before).items() <= json.loads((qwen.folder / "settings.json").read_text()).items()


def test_it_gets_checks_and_reminders_and_none_of_our_words_is_read_back(world, qwen):
    world.configure(capture={"enabled": False}, consolidate={"agent": "builtin"})
    add(world, WAY_OUT, kind="pitfall", symptom="Needed a single revision")
    publish(world)
    world.afterword("install", "qwen")
    for text, *check in ((CHECKED, "--command", "git tag"), (TESTED, "--finish", "--after", "make lint")):
        world.json("enforce", world.json("remember", text)["id"], *check, "--yes")
    qwen.script = [
        qwen.runs("git tag made"),
        qwen.runs("git tag made"),
        qwen.runs("git rev-parse --verify nothing"),
        qwen.calls("write_file", file_path=str(world.project / "a.txt"), content="a"),
        qwen.says("Done."),
    ]

    qwen.chat("set it up")

    told = [[request.text.count(each) for each in (CHECKED, WAY_OUT, TESTED)] for request in qwen.requests]
    assert told == [[1, 1, 1], [2, 1, 1], [2, 1, 1], [2, 2, 1], [2, 2, 1], [2, 2, 2]]
    assert (world.project / ".git/refs/tags/made").exists()
    [session] = world.home.rglob("chats/*.jsonl")
    turns = world.json("read", session)["turns"]
    assert [turn["text"] for turn in turns if turn["role"] == "user"] == ["set it up"]
    assert ["Needed a single revision" in turn["text"] for turn in turns if turn.get("failed")] == [True]
    assert not any(words in str(turns) for words in (CHECKED, TESTED, WAY_OUT, "afterword-memory"))


def test_what_was_rewound_or_torn_is_left_out(world):
    world.configure(**yaml.safe_load((REPOSITORY / "examples/qwen-code.yaml").read_text()))
    records = [
        {"uuid": text, "parentUuid": parent, "type": "user", "provenance": "real_user"}
        | {"message": {"parts": [{"text": text}]}}
        for text, parent in (("first", None), ("taken back", "first"), ("instead", "first"))
    ]
    file = world.home / ".qwen/projects/shop/chats/1.jsonl"
    file.parent.mkdir(parents=True)
    file.write_text("".join(json.dumps(record) + "\n" for record in records) + '{"uuid": "to')
    assert [turn["text"] for turn in world.json("read", file)["turns"]] == ["first", "instead"]


def test_the_wrapper_gives_memory_and_captures_with_no_hooks(world, qwen):
    wrapper = REPOSITORY / "examples/qwen-wrapper.sh"
    (world.bin / "afterword").symlink_to(AFTERWORD)
    world.configure(consolidate={"agent": "builtin"})
    world.json("remember", CHECKED)
    qwen.script = [qwen.says("Noted."), qwen.learns_the_rule]

    done = subprocess.run([wrapper], input=TYPED, capture_output=True, text=True, timeout=90)
    world.settle()

    assert (done.returncode, done.stdout.strip(), len(wrapper.read_text().splitlines())) == (0, "Noted.", 5)
    assert (CHECKED in qwen.requests[0].text, RULE in world.facts()) == (True, True)
