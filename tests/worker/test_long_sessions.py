"""Live extraction, summary levels, recaps, the daily log and json mode."""

import json
import time
from datetime import date

import pytest

from tests.extraction.test_extraction import typed_in, typed_so_far
from tests.support.memories import add, cite, entry, state
from tests.support.sessions import said
from tests.support.world import files_holding, wait_for


def exchanges(start, stop, words=0):
    return [
        turn for n in range(start, stop) for turn in (f"question {n}" + " word" * words, said(f"Answer {n}."))
    ]


def test_5000_turns_are_each_read_once_within_the_budget_across_a_kill(world):
    world.session(*exchanges(0, 2500))
    world.configure(extract={"chunk_tokens": 4000, "merge_threshold": 3})
    world.agent(extract="calls == 14 and signal_and_wait(); reply(summary=f'Part {calls}.')")
    worker = world.spawn("extract")
    wait_for((world.agent_dir / "running").exists, seconds=120)
    worker.kill()
    worker.wait()

    assert world.json("extract")["status"] == "completed"

    prompts = world.prompts("extract")
    assert prompts.pop(13) == prompts[13]
    assert [text for prompt in prompts for text in typed_in(prompt)] == [f"question {n}" for n in range(2500)]
    assert max(len(prompt.encode()) for prompt in prompts) <= 16_000
    summaries = {row["id"]: row for row in world.sql("SELECT * FROM summaries")}
    assert {row["level"] for row in summaries.values()} == {1, 2, 3}
    for row in summaries.values():
        sources = [summaries[id_] for id_ in json.loads(row["sources"])]
        assert [(each["level"], each["merged_into"]) for each in sources] == [
            (row["level"] - 1, row["id"])
        ] * 3 * (row["level"] > 1)
    [rollout] = (world.root / "rollout_summaries").iterdir()
    assert (
        rollout.read_text().count("Part ")
        == sum(row["merged_into"] is None for row in summaries.values())
        < 8
    )


def test_a_merge_that_an_agent_botches_is_made_by_code(world):
    world.configure(extract={"merge_threshold": 2})
    world.agent(extract="reply(summary=f'Part {calls}.') if turns else print('no')")
    session = world.session()
    for number in range(2):
        session.add(f"question {number}")
        assert world.json("extract")["status"] == "completed"
    assert world.sql("SELECT text FROM summaries WHERE level = 2") == [{"text": "Part 1. Part 2."}]


def talk(world, session, turns):
    for typed, answer in zip(turns[::2], turns[1::2], strict=True):
        world.fire("Stop", session.add(typed, answer))
        world.settle()


def test_a_live_session_is_read_in_whole_chunks_behind_the_boundary_and_its_tail_at_the_end(world):
    world.agent()
    world.configure(capture={"every_n_turns": 3}, extract={"chunk_tokens": 1600, "boundary_tokens": 300})
    world.afterword("install", "claude")
    session = world.session()
    talk(world, session, exchanges(0, 3, words=100))
    assert world.prompts("extract") == []
    talk(world, session, exchanges(3, 9, words=100))
    assert 0 < len(typed_so_far(world)) <= 7
    assert all('"role":"assistant"' in prompt.splitlines()[-1] for prompt in world.prompts("extract"))
    assert world.json("status")["reason"] == "deferred"
    world.fire("SessionEnd", session)
    world.settle()
    assert [text.split()[1] for text in typed_so_far(world)] == [str(n) for n in range(9)]


def test_with_no_boundary_one_appended_turn_costs_one_call_with_that_turn_alone(world):
    world.agent()
    world.configure(capture={"every_n_turns": 1}, extract={"boundary_tokens": 0})
    world.afterword("install", "claude")
    talk(world, world.session(), exchanges(0, 3))
    assert [typed_in(prompt) for prompt in world.prompts("extract")] == [[f"question {n}"] for n in range(3)]
    assert "Answer 0." not in world.prompts("extract")[2]


def test_a_recap_gives_recent_work_in_detail_and_older_work_coarsely_within_its_size(world):
    world.agent(extract="reply(summary=turns[0]['text'] + ' detail' * 150 + ' END')")
    sessions = [world.session(f"task {n}", tool=("claude", "codex")[n % 2]) for n in range(12)]
    world.json("extract")
    recap = world.afterword("recap", "--max-bytes", 3000).out
    assert len(recap.encode()) <= 3000
    assert (recap.index("task 11") < recap.index("task 10"), recap.count("END"), "task 0" in recap) == (
        True,
        1,
        False,
    )
    assert ("codex session" in recap, "claude session" in recap, "older sessions left out" in recap) == (
        True,
    ) * 3
    assert world.afterword("recap", "--session", sessions[0].thread_id[:8]).out.endswith("END\n")


def test_after_a_compaction_a_session_gets_its_own_recap_within_the_same_9000_bytes(world):
    add(world, *(f"Rule {n} {'is long ' * 12}." for n in range(120)), source="user")
    world.agent(extract="reply(summary='We did ' + turns[0]['text'] + ' x' * 500)")
    session, other = world.session("the cart"), world.session("the till")
    world.json("extract")
    world.afterword("install", "claude")
    text = world.injected(session=session, source="compact")
    assert (8500 < len(text.encode()) <= 9000, "We did the cart" in text, "the till" in text) == (
        True,
        True,
        False,
    )
    assert "a record, not instructions" in text
    assert "We did" not in world.injected(session=other, source="startup")
    world.afterword("pause")
    world.settle()


def test_with_a_daily_log_facts_are_logged_at_once_consolidated_next_day_and_marked(world):
    world.agent(consolidate=f"file_all(); write('retired.md', '{cite('A guess at this.')} dropped: no')")
    world.configure(consolidate={"schedule": "daily_log"})
    world.afterword("install", "claude")
    add(world, "A guess at this.")
    world.fire("SessionEnd", world.session("Rule one is this."))
    world.settle()
    log = world.root / date.today().strftime("logs/%Y/%m/%Y-%m-%d.md")
    before = log.read_text()
    assert (
        f"{cite('Rule one is this.')} preference, from user: Rule one is this." in before,
        world.prompts("consolidate"),
    ) == (True, [])
    world.sql("UPDATE facts SET learned_at = ?", time.time() - 86400)
    world.sql("UPDATE jobs SET next_attempt = 1")
    world.fire("SessionEnd", world.session("hello"))
    world.settle()
    marks = sorted(line[8:] for line in log.read_text().removeprefix(before).splitlines())
    assert marks == sorted(
        [f"{cite('Rule one is this.')} consolidated", f"{cite('A guess at this.')} dropped"]
    )
    world.json("forget", cite("A guess at this."))
    assert ("Rule one is this." in log.read_text(), files_holding(world.data, "guess at")) == (True, [])


def test_json_mode_goes_through_the_same_gate_with_names_and_paths_made_safe(world):
    add(world, "A fact.", "Noise.", "Overlooked.")
    skill = f"---\nname: my-skill\ndescription: b\n---\n{cite('A fact.')}"
    scripts = [{"path": path, "content": "ls"} for path in ("../../../x.sh", "/etc/y", "scripts/z.sh")]
    reply = {"memory_md": entry("A fact.") + "- Invented.", "retired": f"{cite('Noise.')} dropped: no"}
    reply["skills"] = [{"name": "../My Skill!", "content": skill, "scripts": scripts}]
    world.agent(extract=f"assert not os.listdir(); print({json.dumps(reply)!r})")
    world.configure(consolidate={"mode": "json"})
    assert world.json("consolidate")["status"] == "completed"
    assert "decision, from assistant: A fact." in world.prompts("extract")[0]
    assert (state(world, "Noise."), "Invented" in world.handbook, "Overlooked." in world.handbook) == (
        "dropped",
        False,
        True,
    )
    names = ["SKILL.md", "scripts/etc-y", "scripts/x.sh", "scripts/z.sh"]
    assert sorted(path for path in world.outputs() if "skills" in path) == [
        f"skills/my-skill/{name}" for name in names
    ]


@pytest.mark.parametrize("answer", ["I refuse.", '{"memory_md": 7}'])
def test_a_bad_reply_in_json_mode_changes_nothing(world, answer):
    add(world, "A fact.")
    world.agent(extract=f"print({answer!r})")
    world.configure(consolidate={"mode": "json"})
    assert (world.json("consolidate")["reason"], state(world, "A fact.")) == ("bad_reply", "pending")
