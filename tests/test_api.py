import json
import subprocess
import sys

import pytest

from orchestrator.api import AfterwordError, Memory, Turn
from tests.support.memories import add, cite
from tests.support.world import REPOSITORY, files_holding, wait_for


@pytest.fixture
def memory(world):
    world.agent()
    with Memory(world.project, session_id="first") as memory:
        yield memory
    world.settle()


def test_submitted_turns_become_memory_and_their_copy_goes_once_it_is_read(world, memory):
    memory.submit(
        [
            Turn("user", "Rule one is this. ghp_" + "a" * 36),
            Turn("command", "make"),
            Turn("output", "unique boom", failed=True),
        ]
    )
    assert (world.prompts("extract"), files_holding(world.data, "ghp_")) == ([], [])
    assert memory.drain(60).status == "completed"
    assert ("Rule one is this." in memory.context(), memory.search("rule one")[0].source) == (True, "user")
    memory.close()
    world.settle()
    assert (files_holding(world.data, "unique boom"), len(world.prompts("extract"))) == ([], 1)
    with pytest.raises(AfterwordError, match="closed"):
        memory.context()


def test_remember_is_the_agents_word_unless_it_is_said_to_be_the_users(world, memory):
    ids = [memory.remember("A guess."), memory.remember("A rule.", by_user=True)]
    assert [(fact["id"], fact["protected"]) for fact in world.facts().values()] == [(ids[0], 0), (ids[1], 1)]


def test_what_was_recalled_follows_a_new_session_id_and_resets_with_a_new_transcript(world, memory):
    add(world, "Stripe webhooks need the raw body.")
    assert ("raw body" in memory.recall("the stripe webhook"), memory.recall("unrelated words")) == (True, "")
    memory.submit([Turn("user", "one")])
    memory.set_session_id("second")
    memory.submit([Turn("user", "two")])
    assert memory.recall("the stripe webhook") == ""
    memory.reset()
    assert "raw body" in memory.recall("the stripe webhook")
    memory.drain(60)
    assert {"first", "second"} <= {row["thread_id"] for row in world.sql("SELECT * FROM sessions")}


def test_switching_off_cancels_what_is_in_flight_and_a_failed_switch_changes_nothing(world, memory):
    world.agent(extract="signal_and_wait(); reply()")
    memory.remember("A note.")
    memory.submit([Turn("user", "Rule one is this.")])
    assert memory.drain(0).status == "running"
    wait_for((world.agent_dir / "running").exists)
    memory.set_enabled(False)
    world.settle()
    memory.submit([Turn("user", "Rule in private.")])
    assert (memory.context(), list(world.facts())) == ("", ["A note."])
    (world.data / "config.yaml").write_text("nonsense: 1")
    with pytest.raises(AfterwordError, match="nonsense is not a setting"):
        memory.set_enabled(True)
    assert not memory.enabled
    world.agent()
    memory.set_enabled(True)
    memory.drain(60)
    assert list(world.facts()) == ["A note.", "Rule one is this."]


def test_a_subagent_reads_memory_and_starts_nothing(world, memory):
    memory.remember("A note.")
    with Memory(world.project, subagent=True) as child:
        child.submit([Turn("user", "Rule of a parent agent.")] * 20)
        assert ("A note." in child.context(), child.drain().status) == (True, "idle")
        with pytest.raises(AfterwordError, match="subagent"):
            child.remember("Mine.", by_user=True)
    assert (world.processes(), files_holding(world.data, "parent agent")) == ([], [])


def test_forget_reaches_the_turns_of_an_open_session(world, memory):
    memory.submit([Turn("user", "Rule about zanzibar."), Turn("user", "Rule two is that.")])
    memory.drain(60)
    world.json("forget", cite("Rule about zanzibar."))
    assert files_holding(world.data, "zanzibar") == []


def test_a_bad_turn_is_refused(memory):
    with pytest.raises(AfterwordError, match="roles"):
        memory.submit([Turn("system", "x")])


@pytest.mark.slow
def test_the_example_runs():
    done = subprocess.run([sys.executable, REPOSITORY / "examples/embed.py"], capture_output=True, text=True)
    assert "- Never deploy on Fridays." in done.stdout, done.stderr


def test_a_switch_left_off_by_a_crash_does_not_hold_the_next_program(world, memory):
    memory.set_enabled(False)
    with Memory(world.project, session_id="first") as again:
        again.submit([Turn("user", "Rule one is this.")])
        assert again.drain(60).status == "completed"


def test_every_n_turns_can_be_set_for_a_project(world):
    world.agent()
    world.configure(
        extract={"boundary_tokens": 0}, projects={str(world.project): {"capture": {"every_n_turns": 1}}}
    )
    with Memory(world.project) as memory:
        memory.submit([Turn("user", "Rule one is this.")])
        world.settle()
        read_while_open = len(world.prompts("extract"))
    world.settle()
    assert read_while_open == 1


def test_a_private_conversation_is_given_memory_and_leaves_nothing(world, memory, monkeypatch):
    memory.remember("A note.")
    monkeypatch.setenv("AFTERWORD_PRIVATE", "1")
    with Memory(world.project) as private:
        private.submit([Turn("user", "Rule about zanzibar.")])
        assert "A note." in private.context()
        with pytest.raises(AfterwordError, match="AFTERWORD_PRIVATE"):
            private.remember("Zanzibar, or zanzibar.")
    assert files_holding(world.data, "zanzibar") == []


PRIVATE_TURN = Turn("user", "Deploy it. <private>the door code is plum-4417</private>")
ECHO = Turn("assistant", "Noted that the door code is plum-4417, and deployed.")


@pytest.mark.parametrize(
    "between",
    [lambda memory: None, lambda memory: memory.set_session_id("second")],
    ids=["same id", "new id"],
)
def test_a_later_repeat_of_a_private_line_is_not_stored(world, memory, between):
    memory.submit([PRIVATE_TURN])
    between(memory)
    memory.submit([ECHO])
    assert files_holding(world.data / "submitted", "and deployed") != []
    assert files_holding(world.data, "plum-4417") == []


def test_a_private_line_typed_while_memory_is_off_stays_private(world, memory):
    memory.set_enabled(False)
    memory.submit([PRIVATE_TURN])
    memory.set_enabled(True)
    memory.submit([ECHO])
    assert files_holding(world.data / "submitted", "and deployed") != []
    assert files_holding(world.data, "plum-4417") == []


def test_an_agent_cannot_remember_a_private_line(world, memory):
    memory.submit([PRIVATE_TURN])
    memory.remember(ECHO.text)
    assert files_holding(world.data, "plum-4417") == []


def test_a_file_in_the_apis_format_that_the_user_names_is_read_and_kept(world):
    header = {"afterword_session": "mine", "cwd": str(world.project)}
    turn = {"role": "user", "text": "Always use tabs."}
    file = world.folder / "mine.jsonl"
    file.write_text("".join(f"{json.dumps(each)}\n" for each in (header, turn, {"end": True})))
    world.afterword("run", file, "--agent", "builtin")
    assert "Always use tabs." in world.handbook
    assert file.exists()


@pytest.mark.parametrize(("kind", "is_marked"), [("ask", True), ("habit", True), ("preference", False)])
def test_a_search_does_not_pass_a_request_off_as_a_rule(world, memory, kind, is_marked):
    add(world, "Push to main.", source="user", kind=kind)
    [hit] = memory.search("push")
    assert ("not permission" in (hit.note or "")) == is_marked
