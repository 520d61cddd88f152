"""What a tool call brings, and that no call is held up."""

import json
import os
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.hooked import Pane
from tests.support.memories import add, publish

BY_PATH, BY_COMMAND = "Never edit an applied migration.", "Open pull requests as drafts."
BY_ERROR, SYMPTOM = "Start Docker before the e2e suite.", "Cannot connect to the Docker daemon"


@pytest.fixture
def pane(world):
    """A session that began before these were learned."""
    world.afterword("install", "claude", "codex", "gemini")
    pane = Pane(world)
    pane.starts()
    add(world, BY_PATH, source="user", applies_when="path:db/migrations/**")
    add(world, BY_COMMAND, source="user", applies_when="command:gh pr create")
    add(world, BY_ERROR, kind="pitfall", symptom=SYMPTOM)
    publish(world)
    world.json("status")
    (world.project / "db/migrations").mkdir(parents=True)
    (world.project / "db/migrations/1.sql").touch()
    return pane


@pytest.mark.parametrize(
    ("tool", "arguments", "brings"),
    [
        ("Read", {"file_path": "{project}/db/migrations/1.sql"}, True),
        ("Write", {"file_path": "db/migrations/new/2.sql"}, True),
        ("replace", {"file_path": "./db/../db/migrations/1.sql"}, True),
        ("apply_patch", {"command": "*** Begin Patch\n*** Update File: db/migrations/1.sql\n"}, True),
        (
            "Bash",
            {"command": "apply_patch <<'E'\n*** Begin Patch\n*** Add File: db/migrations/2.sql\nE"},
            True,
        ),
        ("Bash", {"command": "cd db && sed -n 1,9p migrations/1.sql"}, True),
        ("Bash", {"command": "echo db/migrations/none.sql"}, False),
        ("Read", {"file_path": "db/schema.sql"}, False),
        ("Read", {"file_path": "../other/db/migrations/1.sql"}, False),
        ("Read", {"file_path": ["db/migrations/1.sql"]}, False),
        ("WebFetch", {"file_path": "db/migrations/1.sql"}, False),
    ],
)
def test_a_file_brings_its_rule_once(world, pane, tool, arguments, brings):
    arguments = json.loads(json.dumps(arguments).replace("{project}", str(world.project)))
    told = [pane.told("PostToolUse", tool_name=tool, tool_input=arguments) for _ in range(2)]
    assert told == [[BY_PATH] * brings, []]
    assert (BY_PATH in pane.prompts()) != brings


def test_a_command_brings_its_rule_and_a_mention_of_it_does_not(pane):
    commands = ("echo 'gh pr create'", "gh pr view", "gh pr create 'unclosed", "git push && gh pr create -f")
    assert list(map(pane.runs, commands)) == [[], [], [], [BY_COMMAND]]


def test_an_error_brings_its_pitfall_though_the_session_had_it_and_again_after_a_compaction(world, pane):
    pane, output = Pane(world), f"\x1b[31mERROR: {SYMPTOM.upper()}\x1b[0m at unix:///run/docker.sock"
    assert len(pane.starts()) == 3
    assert pane.reads("db/migrations/1.sql", content=SYMPTOM) == pane.runs("gh pr create") == []
    assert [pane.runs("make e2e | tail", output) for _ in range(2)] == [[BY_ERROR], []]
    pane.starts("resume")
    assert pane.runs("make e2e", output) == []
    pane.starts("compact")
    failure = {"tool_name": "Bash", "tool_input": {"command": "make"}, "error": f"Exit code 2\n{SYMPTOM}"}
    assert pane.told("PostToolUseFailure", **failure) == [BY_ERROR]


@pytest.mark.parametrize(
    ("symptom", "output", "matches"),
    [
        ("src/a.ts:12:5 - error TS2307: no module 'x'", "src/a.ts:40:1 - error TS2307: no module 'x'", True),
        ("error TS2307: no module 'x'", "error TS2345: no module 'x'", False),
        ("ENOENT: open '/home/sam/app/.env'", "ENOENT: open '/srv/build/.env'", True),
        ("Jest did not exit … after 5.2s", "Jest did not exit one second after 11s", True),
        ("listen EADDRINUSE :::3000", "listen EADDRINUSE :::8080", False),
        ("first part ... second part", f"first part {'x' * 300} second part", False),
        ("Error: command failed with exit code 1", "Error: command failed with exit code 1", False),
        ("No such file or directory", "cat: x: No such file or directory", False),
        ("File does not exist.", "File does not exist.", False),
        ("command not found: timeout", "zsh:1: command not found: timeout", True),
        (".*", "anything .* at all", False),
        ("(a+)+$ is invalid here", "a" * 5000, False),
        ("数据库连接失败", "错误：数据库连接失败。", True),
    ],
)
def test_a_symptom_matches_its_own_error_and_never_every_failure(world, pane, symptom, output, matches):
    add(world, "The way out.", kind="pitfall", symptom=symptom)
    world.json("status")
    assert pane.runs("make", output) == ["The way out."] * matches


@pytest.mark.parametrize("glob", ["**", "*", "**/*", "{a,*}", "*a" * 49 + "*b"])
def test_a_glob_can_neither_match_everything_nor_hang(world, pane, glob):
    add(world, "Odd.", applies_when=f"path:{glob}")
    world.json("status")
    began = time.process_time()
    assert pane.reads("/".join(["a" * 200] * 15)) == []
    assert time.process_time() - began < 1


def test_reminders_can_be_switched_off_and_checks_stay(world, pane):
    world.json("enforce", world.facts()[BY_COMMAND]["id"], "--command", "gh pr create", "--yes")
    world.configure(recall={"tool_calls": False})
    world.json("status")
    assert (pane.is_stopped("gh pr create"), pane.runs("gh pr create", SYMPTOM)) == (True, [])


def test_status_and_view_count_what_the_hooks_did(world, pane):
    world.configure(extract={"agent": "builtin"}, consolidate={"agent": "builtin"})
    world.json("enforce", world.facts()[BY_COMMAND]["id"], "--command", "gh pr create", "--yes")
    pane.runs("make", SYMPTOM)
    other = Pane(world)
    other.starts()
    assert [other.is_stopped("gh pr create") for _ in range(2)] == [True, False]
    for session, said_at in ((pane.session, time.time() + 9), (other.session, time.time() - 99)):
        session.now = said_at  # The one was not given the rule, and the other only later.
        session.add(BY_PATH)
    world.json("drain")
    effects = {"days": 30, "sessions": 2, "entries_given": 3, "reminders": 1, "calls_stopped": 1}
    assert world.json("status")["effects"] == effects | {"turns_sent_back": 0, "said_again": 0}
    other.session.now = time.time()
    other.session.add(BY_PATH)
    world.json("drain")
    assert world.json("status")["effects"]["said_again"] == 1
    assert "3 entries and 1 reminder to 2 sessions" in world.afterword("status").out
    world.afterword("view", "--output", world.folder / "page.html")
    assert "Calls stopped</dt><dd>1</dd>" in (world.folder / "page.html").read_text()


def after_call(world, pane, output=""):
    about = {"tool_input": {"command": "cat db/migrations/1.sql"}, "tool_response": {"stdout": output}}
    return world.injected("PostToolUse", pane.session, tool_name="Bash", **about)


def test_of_parallel_calls_only_one_brings_an_entry_and_none_starts_a_worker(world, pane):
    for spool in world.data.glob("spool/*"):
        (spool / "due").write_text('{"at": 1}')
    with ThreadPoolExecutor(8) as pool:
        told = list(pool.map(lambda _: after_call(world, pane, SYMPTOM), range(8)))
    assert ("".join(told).count(BY_PATH), "".join(told).count(BY_ERROR)) == (1, 1)
    assert (world.processes(), list(world.data.glob("spool/*/lock"))) == ([], [])


def test_an_output_of_ten_megabytes_and_a_locked_database_cause_no_delay(world, pane):
    with closing(sqlite3.connect(world.data / "afterword.db", isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        before = os.times()
        assert BY_ERROR in after_call(world, pane, "a line of the log\n" * 600_000 + SYMPTOM)
        assert sum(os.times()[2:4]) - sum(before[2:4]) < 1


@pytest.mark.parametrize("content", ["", '{"root": ', '{"enabled": true, "checks": 7, "tool_calls": 1}\n{'])
def test_a_damaged_file_lets_the_call_through(world, pane, content):
    for file in world.data.glob("recall/tools/*"):
        file.write_text(content)
    call = {"tool_name": "Bash", "tool_input": {"command": "gh pr create"}}
    assert [world.fire(event, pane.session, **call) for event in ("PreToolUse", "PostToolUse")] == [{}, {}]
    world.json("status")
    assert pane.runs("gh pr create") == [BY_COMMAND]
