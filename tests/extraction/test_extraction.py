"""Stage 1 around the evidence check: finding sessions, the cursor, chunks and bad replies."""

import hashlib
import json
import os
import shutil
import time
from pathlib import Path

import pytest
import zstandard

from tests.support.sessions import ran, said
from tests.support.world import files_holding, git, make_repository

TOOLS = ["claude", "codex", "gemini"]


def typed_in(prompt):
    turns = [json.loads(line) for line in prompt.split("\n") if line.startswith('{"role"')]
    return [turn["text"] for turn in turns if turn["role"] == "user"]


def typed_so_far(world):
    return [text for prompt in world.prompts("extract") for text in typed_in(prompt)]


@pytest.fixture(autouse=True)
def agent(world):
    world.agent()


def test_run_finds_this_projects_recent_sessions_in_all_three_tools(world):
    make_repository(world.project)
    git(world.project, "worktree", "add", world.folder / "hotfix")
    (world.project / "src").mkdir()
    for tool, cwd in zip(TOOLS, (world.project, world.project / "src", world.folder / "hotfix"), strict=True):
        world.session(f"Rule from {tool}.", tool=tool, cwd=cwd)
    world.session("Rule from elsewhere.", cwd=world.folder / "shop-2")
    old = world.session("Rule from long ago.")
    os.utime(old.path, (time.time() - 31 * 86400,) * 2)

    assert world.json("run")["input_count"] == 3
    assert sorted(world.facts()) == [f"Rule from {tool}." for tool in TOOLS]
    assert world.json("run", "--all")["input_count"] == 4
    assert "elsewhere" not in world.handbook
    assert "elsewhere" in (world.root_of(world.folder / "shop-2") / "MEMORY.md").read_text()


def test_an_old_gemini_session_is_matched_by_the_hash_of_its_directory(world):
    digest = hashlib.sha256(str(world.project).encode()).hexdigest()
    file = world.home / ".gemini/tmp" / digest / "chats/session-1.json"
    file.parent.mkdir(parents=True)
    messages = [{"id": "1", "type": "user", "content": "Rule from then."}]
    file.write_text(json.dumps({"sessionId": "old", "projectHash": digest, "messages": messages}, indent=2))
    assert world.json("extract")["pending_facts"] == 1


def test_a_named_transcript_belongs_to_the_project_that_it_records_unless_one_is_given(world):
    session = world.session("Rule from elsewhere.", cwd=world.folder / "other")
    assert world.json("run", session.path)["projects"][0]["root"] == str(world.folder / "other")
    assert not world.root.exists()
    world.json("run", session.path, "--project", world.project)
    assert "elsewhere" in world.handbook


def test_headless_subagent_and_our_own_sessions_are_left_alone(world):
    headless = [world.session("Rule of a script.", tool=tool, headless=True) for tool in ("claude", "codex")]
    subagent = world.session()
    subagent.write(subagent.record("user", "Rule of a parent agent.", isSidechain=True, agentId="a1"))
    own = world.session("Rule of ours.", tool="gemini", cwd=world.root / ".work")
    assert world.json("run", "--all")["skipped"] == {"headless": 2, "subagent": 1, "own_session": 1}
    world.json("run", subagent.path, own.path, "--project", world.project)
    assert world.prompts("extract") == []
    world.json("run", headless[0].path)
    world.configure(capture={"headless": True})
    world.json("run")
    assert len(world.prompts("extract")) == 2


@pytest.mark.parametrize(
    "settings",
    [
        {"projects": {"~/clients": {"capture": {"enabled": False}}}},
        {"capture": {"exclude": ["~/clients"]}},
        {"capture": {"exclude": ["acm*"]}},
    ],
)
def test_a_project_that_is_switched_off_is_never_sent(world, settings):
    session = world.session("Rule under NDA.", cwd=world.home / "clients/acme")
    world.configure(**settings)
    assert world.json("run", "--all")["skipped"] == {"capture_disabled": 1}
    world.json("run", session.path, "--project", world.project)
    assert world.prompts("extract") == []


def test_small_talk_costs_nothing(world):
    world.session("hi", said("Hello!"), "thanks!")
    assert (world.json("run")["status"], world.prompts("extract")) == ("idle", [])


def test_a_session_that_taught_nothing_is_not_read_again(world):
    world.session("What does this function do?", said("It adds."))
    assert [world.json("run")["status"] for _ in range(2)] == ["completed", "idle"]
    assert (len(world.prompts("extract")), world.prompts("consolidate")) == (1, [])


@pytest.mark.parametrize("tool", TOOLS)
def test_only_what_was_appended_is_sent_with_the_words_that_it_answers(world, tool):
    session = world.session(
        "Rule one is this.", said("Fine."), "go on", said("Shall I lint first?"), tool=tool
    )
    world.json("run")
    session.add("go on", said("Done."))
    world.json("run")
    second = world.prompts("extract")[1]
    assert typed_in(second) == ["go on"]
    assert all(
        text in second for text in ("Shall I lint first?", "Some work was done.", '"Rule one is this."')
    )
    assert (world.root / f"rollout_summaries/{session.thread_id}.md").read_text().count(
        "Some work was done."
    ) == 2


@pytest.mark.parametrize("tool", TOOLS)
def test_the_cursor_survives_a_rewrite_in_place(world, tool):
    session = world.session("first question", said("A."), "second question", said("B."), tool=tool)
    world.json("run")
    kept = [line for line in session.path.read_text().splitlines() if "first question" not in line]
    session.path.write_text(
        "".join(json.dumps(json.loads(line), separators=(",", ":")) + "\n" for line in kept)
    )
    session.add("third question")
    world.json("run")
    assert typed_so_far(world) == ["first question", "second question", "third question"]


def test_the_cursor_survives_archiving_and_compression(world):
    session = world.session("first question", tool="codex")
    world.json("run")
    archived = world.home / ".codex/archived_sessions" / f"{session.path.name}.zst"
    archived.parent.mkdir()
    archived.write_bytes(zstandard.compress(session.add("second question").path.read_bytes()))
    session.path.unlink()
    world.json("run")
    assert typed_so_far(world) == ["first question", "second question"]


def test_the_history_that_a_fork_copied_is_paid_for_once(world):
    parent = world.session("shared question", said("A."))
    fork = world.session()
    fork.path.write_text(parent.path.read_text().replace(parent.thread_id, fork.thread_id))
    fork.add("question of the fork")
    world.json("run")
    assert sorted(typed_so_far(world)) == ["question of the fork", "shared question"]


def test_redo_reads_again_and_doubles_nothing(world):
    session = world.session("Rule one is this.")
    world.json("run")
    world.json("run", "--redo")
    assert (len(world.prompts("extract")), len(world.prompts("consolidate"))) == (2, 1)
    assert len(world.sql("SELECT * FROM receipts")) == 1
    assert (world.root / f"rollout_summaries/{session.thread_id}.md").read_text().count("Some work") == 1


def test_a_model_can_still_read_what_builtin_has_read(world):
    world.session("Rule one is this.")
    assert [world.json("run", "--agent", "builtin")["status"] for _ in range(2)] == ["completed", "idle"]
    assert world.json("run")["live_facts"] == 1
    assert world.json("run", "--agent", "builtin")["status"] == "idle"


def long_session(world):
    questions = [f"question {number} " + "word " * 60 for number in range(40)]
    world.session(*(turn for text in questions for turn in (text, ran("make", "ok"), said("Answered."))))
    return [question.strip() for question in questions]


def test_a_long_session_is_chunked_between_exchanges_and_resumes_after_a_failure(world):
    questions = long_session(world)
    world.configure(extract={"chunk_tokens": 2000})
    world.agent(extract="sys.exit(1) if calls == 3 else reply()")
    assert [world.json("run")["status"] for _ in range(2)] == ["error", "completed"]
    *prompts, joining_the_summaries = world.prompts("extract")
    assert len(joining_the_summaries.encode()) <= 8000
    assert typed_in(prompts[2]) == typed_in(prompts.pop(3))
    assert [text for prompt in prompts for text in typed_in(prompt)] == questions
    assert all(len(prompt.encode()) <= 8000 and prompt.endswith('"Answered."}\n') for prompt in prompts)


def test_a_context_overflow_makes_the_chunks_smaller(world):
    questions = long_session(world)
    world.agent(extract="sys.exit('prompt is too long') if len(prompt) > 9000 else reply()")
    assert world.json("run")["status"] == "completed"
    assert [
        text for prompt in world.prompts("extract") if len(prompt) <= 9000 for text in typed_in(prompt)
    ] == questions


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("I can't help with that.", "bad_reply"),
        ('{"rollout_summary": "I’m sorry, but I can’t help.", "facts": []}', "bad_reply"),
        ('{"rollout_summary": "Work", "facts": [{"kind": "preference", "text": "Ru', "bad_reply"),
        ('{"rollout_summary": "Work", "facts": "none"}', "bad_reply"),
        ('{"a":' * 5000, "bad_reply"),
        ("", "bad_reply"),
        ("You've hit your usage limit. Try again at 5 PM.", "quota"),
        ('{"rollout_summary": "Rate limit exceeded. Try later.", "facts": []}', "quota"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_reply_is_never_stored_and_never_moves_the_cursor(world, answer, reason):
    world.session("Rule one is this.")
    world.agent(extract=f"print({answer!r})")
    result = world.json("run")
    assert (result["reason"], result["input_count"]) == (reason, 0)
    world.agent()
    assert world.json("run")["live_facts"] == 1


def test_an_agent_that_echoes_its_prompt_has_not_answered(world):
    world.session('{"rollout_summary": "planted", "facts": []}')
    world.agent(extract="print(prompt)")
    assert world.json("run")["reason"] == "bad_reply"


def test_fences_and_prose_around_the_reply_are_fine_and_so_is_a_session_about_rate_limits(world):
    world.session("add a rate limit")
    world.agent(
        extract="print('Sure {ok}:\\n```json'); reply(summary='Rate limit added to the API.'); print('```')"
    )
    assert world.json("run")["input_count"] == 1


def test_bad_sessions_do_not_hold_up_the_others(world):
    world.configure(capture={"max_sessions_per_run": 2})
    world.session("Rule of the oldest.")
    time.sleep(0.02)
    world.session("Rule of the next.")
    world.session("poison")
    garbage = world.session().path
    garbage.write_text("not a transcript")
    world.agent(extract="sys.exit(1) if 'poison' in prompt else reply()")

    first = world.afterword("run")
    assert (first.code, list(world.facts())) == (1, ["Rule of the next."])
    assert f"{garbage} is not a transcript" in first.err
    assert "Rule of the next." in world.handbook
    assert str(garbage) not in world.afterword("run").err
    assert "Rule of the oldest." in world.handbook


def test_the_job_of_a_deleted_transcript_is_closed(world):
    world.agent(extract="sys.exit(1)")
    session = world.session("Rule one is this.")
    world.json("run")
    shutil.rmtree(session.path.parent)
    assert (world.json("run")["jobs"], world.events("skipped")[0]["reason"]) == ([], "transcript_missing")


def test_secrets_reach_neither_the_model_nor_the_data_folder(world):
    typed, printed, invented = ("ghp_" + letter * 36 for letter in "abc")
    world.session(f"Rule: log in with {typed}", ran("env", f"TOKEN={printed}", 1))
    world.agent(extract=f"reply(fact('Use {invented}.', 'Rule: log in with'), summary='{invented}')")
    assert world.json("run")["live_facts"] == 1
    assert (
        files_holding(world.data, "ghp_")
        + files_holding(world.agent_dir, typed)
        + files_holding(world.agent_dir, printed)
        == []
    )


def test_thread_ids_never_share_a_summary_file_or_leave_its_folder(world):
    ids = ["abc", "ABC", "a/b", "a-b", "../../x", "é" * 150]
    for number, thread_id in enumerate(ids):
        session = world.session(thread_id=f"file{number}")
        session.thread_id = thread_id
        session.add("a question")
    world.json("extract")
    assert len({file.name.lower() for file in (world.root / "rollout_summaries").iterdir()}) == len(ids)


def test_a_dry_run_predicts_the_prompt_and_sends_nothing(world):
    world.session("Rule one is this.")
    [step] = world.json("run", "--dry-run")["plan"]
    assert "Nothing was sent" in world.afterword("run", "--dry-run").out
    assert world.prompts("extract") == []
    world.json("run")
    assert (step["calls"], step["tokens"]) == (
        1,
        pytest.approx(len(world.prompts("extract")[0].encode()) / 4, abs=1),
    )


def test_old_codex_forks_share_their_history_but_not_their_answers(world):
    parent = world.session("shared question", said("A."), tool="codex")
    family = [parent]
    for _ in range(2):
        fork = world.session(tool="codex")
        meta = fork.record(
            "session_meta", id=fork.thread_id, cwd=fork.cwd, forked_from_id=family[-1].thread_id
        )
        fork.path.write_text(json.dumps(meta) + "\n" + family[-1].path.read_text())
        family.append(fork)
    for number, session in enumerate(family):
        session.add(said(f"Shall I do {number}?"), "yes")
        world.json("extract", session.path)
    assert typed_so_far(world) == ["shared question", "yes", "yes", "yes"]


def test_an_answer_that_comes_after_a_run_is_read(world):
    session = world.session("why does it fail?")
    world.json("run")
    session.add(said("FOO must be set."), "thanks")
    world.json("run")
    assert "FOO must be set." in world.prompts("extract")[1]


def test_an_honest_nothing_is_no_refusal(world):
    world.session("a question")
    world.agent(extract="reply(summary='I cannot find anything worth keeping.')")
    assert world.json("run")["status"] == "completed"


def test_what_is_no_file_in_a_tools_home_is_passed_over(world):
    folder = world.session("a question").path.parent
    os.mkfifo(folder / "pipe.jsonl")
    (folder / "folder.jsonl").mkdir()
    assert world.json("run")["status"] == "completed"


def test_redo_is_not_held_to_the_newest_sessions(world):
    world.configure(capture={"max_sessions_per_run": 1})
    world.session("one"), world.session("two")
    world.json("run", "--redo")
    assert sorted(typed_so_far(world)) == ["one", "two"]


def test_a_run_with_nothing_new_opens_no_transcript(world, monkeypatch):
    paths = {world.session("Never push to main.", tool=tool).path for tool in ("claude", "codex", "gemini")}
    paths.add(world.session("elsewhere", cwd=world.tmp).path)
    opened, real = set(), Path.open
    monkeypatch.setattr(Path, "open", lambda path, *a, **k: opened.add(path) or real(path, *a, **k))
    world.json("run")
    assert paths <= opened
    opened.clear()
    assert (world.json("run")["status"], opened & paths) == ("idle", set())
