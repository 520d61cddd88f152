"""What the hook tells a session, and that nothing makes it fail or wait."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from orchestrator.hook import json_files
from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.environment import provider_environment
from orchestrator.hook.wake import try_lock
from tests.support.memories import add
from tests.support.world import git, make_repository, wait_for

pytestmark = pytest.mark.slow

HOOK = str(Path(sys.executable).with_name("afterword-hook"))


def learn(world, *texts):
    add(world, *texts, source="user")
    world.json("consolidate")


@pytest.fixture(autouse=True)
def installed(world):
    """With the worker's lock held, as if one were busy, so that these tests see the hook alone."""
    learn(world, "First rule.")
    world.afterword("install", "claude", "codex", "gemini")
    lock = try_lock(DataDir(str(world.data)).lock(provider_environment(DataDir.locate())))
    yield
    os.close(lock)


def run_hook(world, payload, *prefix):
    return subprocess.run(
        [*prefix, HOOK, "claude", "--data", world.data], input=payload, capture_output=True, timeout=10
    )


def spooled(world):
    return sorted(file.stem.rpartition("-")[2] for file in world.data.glob("spool/*/*.json"))


def test_a_session_starts_with_the_text_that_context_prints_also_in_a_worktree(world):
    git(make_repository(world.project), "worktree", "add", world.folder / "tree")
    assert world.injected(cwd=str(world.folder / "tree")) == world.afterword("context").out != ""
    assert world.fire("SessionStart", cwd=str(world.home), session_id="other") == {}


def test_state_follows_a_new_session_id_and_resets_with_a_new_transcript(world):
    session = world.session("hello", tool="gemini")
    assert world.injected("BeforeAgent", session)
    assert not world.injected("BeforeAgent", session, session_id="renamed")
    assert world.injected("BeforeAgent", session, transcript_path=str(world.session(tool="gemini").path))


def test_a_codex_fork_is_not_given_what_its_parent_had(world):
    parent, fork = world.session(tool="codex"), world.session(tool="codex")
    world.injected(session=parent, source="startup")
    fork.path.write_text(json.dumps({"payload": {"forked_from_id": parent.thread_id}}, separators=(",", ":")))
    assert world.injected(session=fork, source="fork") == ""


def test_gemini_is_given_memory_again_only_when_its_transcript_shows_the_loss(world):
    session = world.session(tool="gemini")

    def write(*records):
        with session.path.open("a") as file:
            file.writelines(json.dumps(record, separators=(",", ":")) + "\n" for record in records)

    def prompt():
        given = world.injected("BeforeAgent", session)
        record = session.record("user", [{"text": "hello"}, {"text": given}])
        write(record)
        return bool(given), record["id"]

    assert world.injected(session=session, source="startup") == ""
    (first, first_id), (second, second_id) = prompt(), prompt()
    write({"$rewindTo": second_id}, session.record("gemini", "about <state_snapshot>"))
    third = prompt()[0]
    write({"$rewindTo": first_id})
    fourth = prompt()[0]
    write(session.record("user", [{"text": "<state_snapshot>..."}]))
    assert [first, second, third, fourth, prompt()[0], prompt()[0]] == [True, False, False, True, True, False]


def test_recall_can_be_switched_off_for_a_project(world):
    world.configure(projects={str(world.project): {"recall": {"enabled": False}}})
    world.json("status")
    assert world.injected() == ""


def test_the_user_is_told_of_a_change_once_and_not_through_the_model(world):
    reply = world.fire("SessionStart")
    assert reply["systemMessage"].startswith("Afterword: Memory was updated: 1 fact added, 0 retired.")
    assert "updated" not in reply["hookSpecificOutput"]["additionalContext"]
    assert "systemMessage" not in world.fire("SessionStart")


def test_the_user_is_told_of_work_that_has_been_stuck_for_a_day(world):
    world.fire("SessionStart")
    world.session("a question")
    world.json("run", "--agent", "codex")
    assert "systemMessage" not in world.fire("SessionStart")
    world.sql("UPDATE jobs SET stuck_since = stuck_since - 86401")
    world.json("status")
    assert "stuck for over a day (agent_missing)" in world.fire("SessionStart")["systemMessage"]


@pytest.mark.parametrize(
    "payload",
    [
        b"",
        b"\xff{",
        b"[]",
        b"[" * 100_000,
        b'{"hook_event_name": "Hologram"}',
        b'{"hook_event_name": ["SessionEnd"]}',
        b'{"hook_event_name": "SessionEnd", "transcript_path": null, "cwd": 7}',
        b'{"hook_event_name": "Stop", "transcript_path": "/\\u0000", "session_id": "../\\ud83d"}',
        b'{"hook_event_name": "SessionStart", "agent_id": "a subagent"}',
    ],
    ids=range(9),
)
def test_a_bad_payload_prints_nothing_and_exits_0(world, payload):
    done = run_hook(world, payload)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_a_payload_that_never_ends_does_not_hold_the_session(world):
    with subprocess.Popen(
        [HOOK, "claude", "--data", world.data], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as hook:
        os.write(hook.stdin.fileno(), b'{"hook_event_name": "SessionStart"}')
        assert hook.wait(5) == 0
        assert b"First rule." in hook.stdout.read()


@pytest.mark.parametrize("trouble", ["locked database", "corrupt database", "full disk", "unwritable folder"])
def test_memory_is_injected_whatever_the_state_of_the_disk_or_the_database(world, trouble):
    prefix = ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh"] if trouble == "full disk" else []
    with closing(sqlite3.connect(world.data / "afterword.db", isolation_level=None)) as db:
        if trouble == "locked database":
            db.execute("BEGIN EXCLUSIVE")
        elif trouble == "corrupt database":
            (world.data / "afterword.db").write_text("garbage" * 1000)
        elif trouble == "unwritable folder":
            (world.data / "spool").rename(world.data / "elsewhere")
            (world.data / "spool").touch()
            (world.data / "sessions").touch()
        done = run_hook(world, b'{"hook_event_name": "SessionStart"}', *prefix)
    assert (done.returncode, done.stderr) == (0, b"")
    assert "First rule." in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


def test_a_broken_snapshot_injects_nothing(world):
    for file in world.data.glob("recall/*.json"):
        file.write_text('{"entries": [{"text": "tor')
    assert world.fire("SessionStart") == {}


def test_inside_one_of_our_own_agents_the_hook_does_nothing(world):
    assert world.fire("SessionStart", cwd=str(world.root / ".work")) == {}
    os.environ["AFTERWORD_INTERNAL"] = "1"
    assert (world.fire("SessionStart"), world.fire("SessionEnd"), spooled(world)) == ({}, {}, [])


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"])
def test_the_hook_imports_only_the_cheap_parts_of_the_standard_library(world, event):
    rule = world.json("remember", "Ask before you push.", "--when", "command:git push")["id"]
    world.json("enforce", rule, "--command", "git push", "--yes")
    (world.project / "CLAUDE.md").write_text("- Use tabs.\n")
    call = {"tool_name": "Bash", "tool_input": {"command": "git push"}}
    code = "from orchestrator.hook.main import main; main()"
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", code, "claude", "--data", world.data],
        input=json.dumps({"hook_event_name": event, "prompt": "fix the useEffect call", **call}),
        capture_output=True,
        text=True,
    )
    assert "Ask before you push." in done.stdout
    imported = [line.rpartition("|")[2].strip() for line in done.stderr.splitlines()]
    packages = {name.partition(".")[0] for name in imported[imported.index("site") + 1 :]}
    assert packages - sys.stdlib_module_names == {"orchestrator"}
    assert not packages & {"re", "json", "sqlite3", "subprocess", "pathlib", "typing", "hashlib"}


def test_a_frozen_worker_does_not_block_the_next(world):
    [lock] = world.data.glob("spool/*/lock")
    os.utime(lock, (time.time() - 600,) * 2)
    world.fire("SessionEnd", world.session("Never push to main."))
    world.settle()
    assert "Never push to main." in world.injected()


def test_only_an_edit_makes_a_hook_wait_and_only_once(world):
    def is_current():
        recall = json_files.read(where.recall(str(world.project)))
        return recall["stamps"] == where.stamps(recall["id"])

    where = DataDir(str(world.data))
    for command in (["remember", "More."], ["consolidate"], ["remember", "--global", "All."], ["rollback"]):
        assert (world.afterword(*command).code, is_current()) == (0, True)
    (world.root / "MEMORY.md").touch()
    assert not is_current()
    assert world.injected() and is_current()


def pass_five_minutes(world):
    for file in world.data.glob("sessions/*.json"):
        json_files.write(str(file), json_files.read(str(file)) | {"started_at": time.time() - 301})


def advise(world, text):
    add(world, text)
    world.json("consolidate")


def test_prompts_bring_new_advice_only_early_in_a_session(world):
    session = world.session("hello")
    assert world.injected(session=session) and not world.injected("UserPromptSubmit", session)
    advise(world, "Second entry.")
    text = world.injected("UserPromptSubmit", session)
    assert ("Second entry." in text, "First rule." in text) == (True, False)
    pass_five_minutes(world)
    advise(world, "Third entry.")
    assert world.injected("UserPromptSubmit", session) == ""


def test_the_first_prompt_brings_new_advice_however_late_it_comes(world):
    session = world.session()
    world.injected(session=session, source="startup")
    pass_five_minutes(world)
    advise(world, "Second entry.")
    update = world.injected("UserPromptSubmit", session)
    assert ("Second entry." in update, "First rule." in update) == (True, False)
    advise(world, "Third entry.")
    assert world.injected("UserPromptSubmit", session) == ""


def test_every_n_turns_can_be_set_for_a_folder_also_before_it_has_memory(world):
    world.configure(projects={str(world.home): {"capture": {"every_n_turns": 2}}})
    world.json("status")
    for name, folder in (("here", world.project), ("there", world.home)):
        for _ in range(2):
            world.fire("Stop", session_id=name, cwd=str(folder))
    due = [json_files.read(str(file))["session_id"] for file in world.data.glob("spool/*/*-turns.json")]
    assert due == ["there"]


def test_the_recall_settings_of_a_folder_hold_before_it_has_memory(world):
    for number in range(20):
        world.json("remember", "--global", f"Rule {number} holds in every project, whatever its language is.")
    world.configure(projects={str(world.home): {"recall": {"max_bytes": 1500, "per_prompt": True}}})
    assert 0 < len(world.injected(cwd=str(world.home))) <= 1500


def test_switching_recall_off_reaches_a_running_session_of_another_project(world):
    session = world.session()
    world.configure(recall={"enabled": False})
    world.json("status", "--project", world.home)
    assert world.injected("BeforeAgent", session) == ""


def test_a_change_to_the_settings_reaches_the_very_next_session_without_a_command(world):
    world.configure(recall={"enabled": False})
    assert world.injected() == ""
    world.configure(recall={"enabled": True})
    assert "First rule." in world.injected()


def test_a_private_session_is_given_memory(world):
    os.environ["AFTERWORD_PRIVATE"] = "1"
    assert "First rule." in world.injected()


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"])
def test_every_event_marks_a_private_session_by_its_id_and_its_real_path(world, event):
    session, link = world.session("hello"), world.folder / "link.jsonl"
    link.symlink_to(session.path)
    os.environ["AFTERWORD_PRIVATE"] = "1"
    world.fire(event, session, transcript_path=str(link))
    where = DataDir(str(world.data))
    assert {str(file): file.read_text() for file in world.data.glob("private/*")} == {
        where.private(session.thread_id): "",
        where.private(str(session.path)): "",
    }


def test_a_session_is_not_private_with_the_variable_at_0(world):
    os.environ["AFTERWORD_PRIVATE"] = "0"
    world.fire("SessionEnd", world.session("hello"))
    assert not (world.data / "private").exists()


def test_a_private_session_that_cannot_be_marked_is_not_queued(world):
    (world.data / "private").touch()
    os.environ["AFTERWORD_PRIVATE"] = "1"
    world.fire("SessionEnd", world.session("hello"))
    assert spooled(world) == ["failed"]


def test_the_worker_that_a_private_session_wakes_is_not_private(world):
    world.agent(extract="signal_and_wait(); reply()")
    world.fire("SessionEnd", world.session("Rule one is this."))
    [lock] = world.data.glob("spool/*/lock")
    os.utime(lock, (time.time() - 600,) * 2)
    os.environ["AFTERWORD_PRIVATE"] = "1"
    world.fire("SessionStart")
    wait_for((world.agent_dir / "running").exists)
    seen = {process.environ().get("AFTERWORD_PRIVATE") for process in world.processes()}
    (world.agent_dir / "go").touch()
    world.settle()
    assert seen == {None}
