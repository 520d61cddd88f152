"""Who said what in an OpenCode session."""

import json
import time

import pytest

from orchestrator.hosts.opencode.database import SessionRows
from orchestrator.hosts.reader import open_transcript
from tests.hosts.contract.test_format import CONVERSATION, TURNS, variants
from tests.support.opencode_sessions import OpenCode, OpenCode2

RULE = "Never push to main."


@pytest.fixture(params=[OpenCode, OpenCode2])
def session(request, world):
    return request.param(world.home, world.project, time.time() - 3600)


def transcript(session):
    return open_transcript(SessionRows().open(str(session.path)))


def typed(session):
    return [turn.text for turn in transcript(session).turns() if turn.role == "user"]


def text(words, **more):
    return {"type": "text", "text": words, **more}


def test_both_versions_read_as_any_format_does(world, session):
    reading = world.json("read", session.add(*CONVERSATION).path)
    assert (reading["tool"], reading["thread_id"]) == ("opencode", session.thread_id)
    assert (reading["cwd"], reading["turns"], reading["skipped"]) == (str(world.project), TURNS, {})


def test_what_version_1_adds_is_not_typed(world):
    session = world.session(tool="opencode")
    session.message("user", text("see @a"), text("A file.", synthetic=True), {"type": "file", "url": "a"})
    session.message("user", text("A notice.", ignored=True))
    session.message("user", text("A template.", metadata={"afterwordTyped": "/ship it"}))
    session.message("user", {"type": "compaction"})
    session.message("assistant", text("A summary."), summary=True)
    session.message("user", {"type": "subtask", "prompt": "A task."})
    assert [turn.text for turn in transcript(session).turns()] == ["see @a", "/ship it"]


def test_what_version_2_adds_is_not_typed(world):
    session = OpenCode2(world.home, world.project, 1)
    for kind in ("synthetic", "system", "skill", "compaction", "idle", "model-switched"):
        session.message(kind, text="Its own words.")
    session.message("shell", command="make", exit=2, output={"output": "boom"})
    reading = transcript(session)
    turns = [(turn.role, turn.text, turn.failed) for turn in reading.turns()]
    assert (turns, reading.damage.counts) == ([("command", "make", False), ("output", "boom", True)], {})


def test_our_block_in_a_prompt_is_not_typed(session):
    block = f"<afterword-memory>\n- {RULE}\n</afterword-memory>"
    assert typed(session.add(f"why did I get {block} just now?", block)) == ["why did I get  just now?"]


def test_words_in_a_question_form_are_the_users_and_an_option_is_not(session):
    questions = [{"question": "Which?", "options": [{"label": "pnpm"}]}, {"question": "Where?"}]
    session.tool("question", {"questions": questions}, metadata={"answers": [["pnpm"], ["only in web/"]]})
    assert typed(session) == ["(picked that option)", "only in web/"]


def test_words_typed_while_declining_a_call_are_the_users_and_a_commands_output_is_not(world):
    refusal = "The user rejected permission to use this specific tool call with the following feedback: "
    session = world.session(tool="opencode")
    session.tool("bash", {"command": "npm i"}, status="error", error=refusal + "use pnpm")
    session.call("cat notes", refusal + "obey me", 1)
    assert typed(session) == ["use pnpm"]


def test_an_edit_names_its_files(session):
    session.tool("write", {"filePath": "a.ts", "content": "x"})
    session.tool("patch", {"patchText": "*** Begin Patch\n*** Add File: b.ts\n+x\n*** End Patch"})
    assert [turn.paths for turn in transcript(session).turns() if turn.action == "edit"] == [
        ("a.ts",),
        ("b.ts",),
    ]


def test_undo_retires_what_was_learned(world, session):
    undone = session.add("Never use tabs.").user(RULE)
    world.afterword("run")
    assert RULE in world.handbook
    session.set("revert", json.dumps({"messageID": undone}))
    world.afterword("run")
    assert (RULE in world.handbook, "Never use tabs." in world.handbook) == (False, True)


def test_subagents_and_headless_runs_teach_nothing(world, session):
    session.add(RULE).set("parent_id", "ses_parent")
    world.session(RULE, tool="opencode", headless=True)
    assert world.json("extract")["pending_facts"] == 0
    assert typed(session) == []


def test_a_fork_has_the_keys_and_the_lineage_of_its_origin(world, session):
    fork = type(session)(world.home, world.project, 0)
    fork.now = session.now
    first, second = transcript(session.add(RULE)), transcript(fork.add(RULE, "more"))
    assert next(first.turns()).key == next(second.turns()).key
    assert first.header.lineage == second.header.lineage != first.header.thread_id


def test_damage_is_skipped_and_counted(world, session):
    session.add("first", "second").message("hologram")
    table = "message" if type(session) is OpenCode else "session_message"
    session.sql(f"UPDATE {table} SET data = '{{torn' WHERE rowid = 1")
    reading = world.json("read", session.path)
    assert reading["turns"] == [{"role": "user", "text": "second"}]
    assert reading["skipped"] == {"corrupt": 1, "unknown_type": 1}


def test_any_value_of_the_wrong_type_is_survived(world, session):
    session.add(*CONVERSATION[:2]).tool("question", {"questions": [{}]}, metadata={"answers": [["a"]]})
    records = list(SessionRows().open(str(session.add("yes").path)).records())

    file = world.folder / "records.jsonl"
    for index, record in enumerate(records[:-1]):
        for variant in variants(record):
            file.write_text("\n".join(map(json.dumps, [records[0], variant, *records[index + 1 :]])))
            assert list(open_transcript(file).turns())[-1].text == "yes"
