"""`run --since`: old history as one job, beside live learning."""

import json
import os
import re
import signal
import time
from datetime import date

import pytest

from tests.support.terminal import in_a_terminal
from tests.support.world import make_repository, wait_for

DAY = 86_400
WAITS_AT_RULE_2 = """
if turns[0]["text"] == "Rule number 2 holds.":
    signal_and_wait()
reply()
"""


@pytest.fixture(autouse=True)
def agent(world):
    world.agent()


def rule(number):
    return f"Rule number {number} holds."


def old_session(world, text, days, **options):
    at = time.time() - days * DAY
    session = world.session(text, start=at, **options)
    os.utime(session.path, (at, at))
    return session


def history(world, sessions):
    """A session a day, from 55 days ago on."""
    return [old_session(world, rule(number), 55 - number) for number in range(sessions)]


def read(world):
    """The first turn of each prompt."""
    first_turns = (prompt.rpartition("one turn a line")[2] for prompt in world.prompts("extract"))
    return [json.loads(re.search(r'(?m)^\{"role".*', turns)[0])["text"] for turns in first_turns]


def start_until_rule_2(world, *flags):
    world.agent(WAITS_AT_RULE_2)
    process = world.spawn("run", "--since", "60d", *flags)
    wait_for((world.agent_dir / "running").exists)
    return process


def end_live_session(world, text, cwd=None):
    world.fire("SessionEnd", world.session(text, cwd=cwd))


def test_a_span_is_read_whole_with_its_estimate_its_progress_and_what_it_taught(world):
    world.configure(capture={"max_sessions_per_run": 2})
    history(world, 5)
    old_session(world, "Rule from before the span.", 70)
    old_session(world, "Rule of another project.", 40, cwd=make_repository(world.folder / "other"))
    ran = world.afterword("run", "--since", "60d")
    assert (ran.code, read(world)) == (0, [rule(number) for number in range(5)])
    assert re.search(r"5 sessions to read with fake: about [\d,]+ tokens in 8 calls", ran.err)
    assert len(world.prompts("consolidate")) == 3
    assert re.findall(r"Session (\d) of 5", ran.err) == list("12345")
    assert "\x1b" not in ran.err
    assert "Read 5 of 5 sessions, and learned 5 facts:" in ran.out
    assert all(rule(number) in ran.out and rule(number) in world.handbook for number in range(5))
    again = world.json("run", "--since", date.fromtimestamp(time.time() - 60 * DAY))
    assert (again["status"], again["sessions"], again["jobs"]) == ("idle", {"read": 5, "unread": 0}, [])


def test_the_closing_list_tells_a_habit_from_a_rule(world):
    world.agent('reply(fact(turns[0]["text"], kind="ask")) if "draft" in turns[0]["text"] else reply()')
    for days, text in enumerate(("Open a draft pull request.", "Open a draft pull request.", rule(0)), 1):
        old_session(world, text, days)
    listed = re.findall(r"(?m)^- (.*) \[f:", world.afterword("run", "--since", "60d").out)
    assert listed == [rule(0), "Open a draft pull request. (habit)"]


def test_each_session_is_read_knowing_the_earlier_ones_even_if_the_files_were_copied(world):
    world.configure(extract={"concurrency": 4})
    for number, session in enumerate(history(world, 3)):
        os.utime(session.path, (time.time() - number,) * 2)
    world.json("run", "--since", "1d")
    prompts = world.prompts("extract")
    assert read(world) == [rule(0), rule(1), rule(2)]
    assert rule(0) in prompts[1] and rule(1) in prompts[2] and rule(1) not in prompts[0]


def test_a_dry_run_sends_nothing_and_its_estimate_covers_what_the_job_then_spends(world):
    history(world, 3)
    planned = world.json("run", "--since", "9w", "--dry-run")
    assert (len(planned["plan"]), world.prompts("extract"), planned["jobs"]) == (3, [], [])
    done = world.json("run", "--since", "9w")
    assert done["estimate"] == planned["estimate"]
    assert done["spent"]["runs"] == planned["estimate"]["calls"] == 4
    assert done["spent"]["tokens"] <= planned["estimate"]["tokens"]
    assert [fact["text"] for fact in done["learned"]] == [rule(2), rule(1), rule(0)]


def test_all_projects_are_read_in_one_order_and_each_is_consolidated_once(world):
    other = make_repository(world.folder / "other")
    for number in range(4):
        old_session(world, rule(number), 50 - number, cwd=other if number % 2 else world.project)
    assert world.json("run", "--since", "60d", "--all")["live_facts"] == 4
    assert (read(world), len(world.prompts("consolidate"))) == ([rule(number) for number in range(4)], 2)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_job_goes_on_where_it_was(world, stop):
    history(world, 4)
    process = start_until_rule_2(world)
    process.send_signal(stop)
    assert process.wait(30) == (130 if stop == signal.SIGINT else -stop)
    world.agent()
    ran = world.afterword("run", "--since", "60d")
    assert read(world) == [rule(number) for number in (0, 1, 2, 2, 3)]
    assert re.findall(r"Session (\d) of 4", ran.err) == ["3", "4"]
    assert (ran.code, world.json("status")["jobs"]) == (0, [])
    assert "Read 4 of 4 sessions, and learned 4 facts:" in ran.out


def test_after_ctrl_c_the_background_consolidates_and_reads_no_old_session(world):
    history(world, 4)
    world.afterword("install", "claude")
    process = start_until_rule_2(world)
    process.send_signal(signal.SIGINT)
    process.wait(30)
    end_live_session(world, "Rule of today.")
    world.settle()
    assert read(world) == [rule(0), rule(1), rule(2), "Rule of today."]
    assert rule(1) in world.handbook and "Rule of today." in world.handbook


def test_live_sessions_are_learned_meanwhile_here_and_in_other_projects(world):
    history(world, 4)
    other = make_repository(world.folder / "other")
    world.afterword("install", "claude")
    process = start_until_rule_2(world, "--json")
    end_live_session(world, "Rule of today.")
    end_live_session(world, "Rule of the other project.", cwd=other)
    wait_for((world.root_of(other) / "MEMORY.md").exists, seconds=90)
    wait_for(lambda: "Rule of today." in world.injected(), seconds=90)
    assert process.poll() is None
    (world.agent_dir / "go").touch()
    done = json.loads(process.communicate(timeout=90)[0])
    assert (done["status"], done["live_facts"], len(done["learned"])) == ("completed", 5, 4)
    world.settle()
    assert len(world.prompts("consolidate")) == 2  # One for each project.


def test_a_consolidation_that_is_under_way_is_waited_for_and_not_fed(world):
    world.agent(consolidate="signal_and_wait(); file_all()")
    history(world, 2)
    world.afterword("install", "claude")
    end_live_session(world, "Rule of today.")
    wait_for((world.agent_dir / "running").exists, seconds=90)
    process = world.spawn("run", "--since", "60d")
    assert any("Waiting for another worker" in line for line in process.stderr)
    assert read(world) == ["Rule of today."]
    (world.agent_dir / "go").touch()
    assert process.wait(90) == 0
    assert rule(1) in world.handbook


@pytest.mark.parametrize("where", ["everywhere", "in the project"])
def test_a_fifth_of_the_launches_is_left_and_live_sessions_get_it(world, where):
    budget = {"budget": {"runs_per_day": 5}}
    world.configure(**(budget if where == "everywhere" else {"projects": {str(world.project): budget}}))
    history(world, 6)
    world.afterword("install", "claude")
    ran = world.afterword("run", "--since", "60d", "--json")
    assert (ran.code, ran.json["reason"], ran.json["sessions"]) == (1, "budget", {"read": 3, "unread": 3})
    assert (ran.json["spent"]["runs"], ran.json["live_facts"], ran.json["jobs"]) == (4, 3, [])
    assert "allows only 4 calls" in ran.err and "add --max-tokens" in ran.err
    end_live_session(world, "Rule of today.")
    world.settle()
    assert read(world)[3:] == ["Rule of today."]
    world.sql("UPDATE ledger SET started_at = started_at - 86401")
    assert world.json("run", "--since", "60d")["sessions"] == {"read": 7, "unread": 0}


def test_a_fifth_of_the_tokens_is_left_and_no_smaller_session_jumps_the_queue(world):
    world.configure(consolidate={"agent": "builtin"})
    old_session(world, rule(0), 50)
    old_session(world, "A long question. " * 20, 49).add(*(f"Step {n} of many. " * 20 for n in range(50)))
    old_session(world, rule(2), 48)
    first, second, _ = (step["tokens"] for step in world.json("run", "--since", "60d", "--dry-run")["plan"])
    world.configure(budget={"tokens_per_day": first + second + 2500})  # All of it would do for these two.
    done = world.json("run", "--since", "60d")
    assert (done["reason"], read(world)) == ("budget", [rule(0)])
    world.configure(budget={"tokens_per_day": 100_000})
    assert world.json("run", "--since", "60d")["sessions"] == {"read": 3, "unread": 0}


def test_a_ceiling_goes_past_the_budget_and_leaves_all_of_it_to_live_sessions(world):
    world.configure(budget={"runs_per_day": 2}, consolidate={"min_interval_minutes": 0})
    history(world, 4)
    world.afterword("install", "claude")
    done = world.json("run", "--since", "60d", "--max-tokens", 200_000)
    assert (done["status"], done["live_facts"], done["spent"]["runs"]) == ("completed", 4, 0)
    assert f"{done['spent']['outside_budget']:,} outside the budget" in world.afterword("status").out
    end_live_session(world, "Rule of today.")
    world.settle()
    assert "Rule of today." in world.handbook


def test_a_job_stops_at_its_ceiling_and_does_not_hold_up_consolidation(world):
    history(world, 8)
    world.afterword("install", "claude")
    done = world.json("run", "--since", "60d", "--max-tokens", 5000)
    assert (done["reason"], done["estimate"]["fits"], done["live_facts"]) == ("budget", False, 0)
    assert 0 < done["spent"]["outside_budget"] <= 5000
    assert 0 < done["sessions"]["read"] == len(read(world)) < 8
    end_live_session(world, "Rule of today.")
    world.settle()
    assert rule(0) in world.handbook and "Rule of today." in world.handbook


@pytest.mark.parametrize(("answer", "code", "sessions"), [(b"y\n", 0, 4), (b"\n", 1, 3)])
def test_a_terminal_asks_before_going_past_the_budget_and_shows_a_bar(world, answer, code, sessions):
    world.configure(budget={"runs_per_day": 5})
    history(world, 4)
    ended, shown = in_a_terminal(answer, "run", "--since", "60d")
    assert re.search(r"Spend up to [\d,]+0,000 tokens outside the budget\?", shown)
    assert re.search(r"━.*2 of 4", shown)
    assert (ended, len(read(world))) == (code, sessions)


def test_a_failing_session_costs_only_itself_and_is_not_left_to_the_background(world):
    world.agent('print("no") if turns[0]["text"] == "Rule number 1 holds." else reply()')
    history(world, 3)
    done = world.json("run", "--since", "60d")
    assert (done["reason"], done["sessions"], done["jobs"]) == ("bad_reply", {"read": 2, "unread": 1}, [])
    world.agent()
    assert world.json("run", "--since", "60d")["live_facts"] == 3


def test_a_spent_quota_stops_the_job_at_that_session(world):
    world.agent('sys.exit("429 usage limit reached") if calls == 2 else reply()')
    history(world, 4)
    ran = world.afterword("run", "--since", "60d", "--json")
    assert (ran.json["reason"], ran.json["sessions"]) == ("quota", {"read": 1, "unread": 3})
    assert re.findall(r"Session (\d) of 4", ran.err) == ["1", "2"]


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_a_plain_run_says_what_it_left_out_and_its_advice_reads_that(world, flags):
    world.configure(capture={"max_sessions_per_run": 1})
    history(world, 2)
    old_session(world, rule(2), 2)
    old_session(world, rule(3), 1)
    old_session(world, "A script ran this.", 45, headless=True)
    junk = old_session(world, "Soon overwritten.", 45).path
    junk.write_text('{"not": "a transcript"}\n')
    os.utime(junk, (time.time() - 99 * DAY,) * 2)
    ran = world.afterword("run", *flags)
    assert ran.code == 0
    assert "Skipped 2 sessions: older than" in ran.err and "Skipped 1 session: past" in ran.err
    advice = re.search(r"`afterword (run --since [\d-]+)`", ran.err)[1]
    assert world.json(*advice.split())["live_facts"] == 4
    assert world.json("run")["skipped"] == {}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *((["--since", value], "Give days (60d)") for value in ("60", "0d", "-5d", "2m", "", "2026-13-45")),
        (["--since", "9999-01-01"], "is in the future"),
        (["--since", "60d", "--max-tokens", "0"], "above 0"),
        (["--since", "60d", "--max-tokens", "lots"], "--max-tokens"),
        (["--max-tokens", "5000"], "goes with --since"),
        (["--since", "60d", "."], "cannot go with paths"),
    ],
)
def test_a_bad_value_is_named_and_nothing_is_sent(world, arguments, message):
    history(world, 1)
    ran = world.afterword("run", *arguments)
    assert (ran.code, message in ran.err, world.prompts("extract")) == (2, True, [])


@pytest.mark.parametrize("since", ["0001-01-01", "999999999w"])
def test_a_span_may_reach_back_any_distance(world, since):
    history(world, 1)
    assert world.json("run", "--since", since, "--dry-run")["estimate"]["sessions"] == 1
