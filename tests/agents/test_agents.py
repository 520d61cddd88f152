"""Choosing an agent, what it is given, and what its launches may cost."""

import json
import os
import sys
import time

import pytest

from tests.support.memories import add


def install(world, name):
    """A tool of that name is on PATH, and its launches go to a fake."""
    world.agent(name=f"as-{name}")
    spec = world.settings["agents"][f"as-{name}"]
    wrap = {
        "claude": "print(json.dumps({'type': 'result', 'is_error': False, 'result': out}))",
        "gemini": "print(json.dumps({'response': out or 'done'}))",
    }
    program = world.bin / name
    program.write_text(
        f"#!{sys.executable}\nimport json, os, subprocess\n"
        f"argv = {spec!r}['consolidate' if os.path.exists('sources.md') else 'extract']['argv']\n"
        f"out = subprocess.run(argv, stdout=-1, text=True).stdout\n{wrap[name]}\n"
    )
    program.chmod(0o700)


def test_auto_sends_a_session_only_to_the_tool_that_recorded_it(world):
    install(world, "claude")
    install(world, "gemini")
    world.session("Rule for claude.", tool="claude")
    world.session("Rule for codex.", tool="codex")
    world.session("Rule for gemini.", tool="gemini")

    result = world.afterword("run", "--json")

    assert (result.code, result.json["status"], result.json["reason"]) == (1, "waiting", "agent_missing")
    for name in ("claude", "gemini"):
        [prompt] = world.prompts("extract", f"as-{name}")
        assert f'"text":"Rule for {name}."' in prompt
    assert [len(world.prompts("consolidate", f"as-{name}")) for name in ("claude", "gemini")] == [0, 1]
    assert "codex is not installed" in world.afterword("status").out


def test_auto_picks_builtin_only_where_no_cli_is_installed_and_says_so(world):
    world.session("Never push to main.")
    result = world.afterword("run")
    assert "builtin rules are used" in result.err
    assert "Never push to main." in world.handbook
    assert world.json("status")["spent"] == {"runs": 0, "tokens": 0}


@pytest.mark.parametrize("failure", ["sys.exit('Not logged in')", "sys.exit(1)", "print('no')"])
def test_a_list_fails_over_in_order(world, failure):
    world.agent(extract=failure, consolidate=failure, name="first")
    world.agent(name="second")
    world.agent(name="third")
    world.session("Rule one is this.")
    assert world.json("run", "--agent", "codex,first,second,third")["live_facts"] == 1
    assert [len(world.prompts("extract", name)) for name in ("first", "second", "third")] == [1, 1, 0]


def test_one_refused_login_spares_the_other_sessions_a_launch(world):
    world.agent(extract="sys.exit('Not logged in')")
    world.configure(extract={"concurrency": 1})
    for number in range(3):
        world.session(f"question {number}")
    assert [job["reason"] for job in world.json("run")["jobs"]] == ["auth"] * 3
    assert len(world.prompts("extract")) == 1


def test_an_agent_gets_its_argv_untouched_and_the_environment_that_was_configured(world):
    world.agent(
        extract="write(shared / 'seen', json.dumps([sys.argv[2:], dict(os.environ), os.listdir()])); reply()"
    )
    words = ["$(touch x); `y` *", "{unknown}", "", "{model}"]
    argv = world.settings["agents"]["fake"]["extract"]["argv"] + words
    world.configure(
        agents={"fake": {"extract": {"argv": argv, "model": "m1", "env": {"A": "1"}, "unset_env": ["MY_*"]}}}
    )
    os.environ.update(MY_KEY="k", KEPT="yes")
    world.session("a question")
    world.json("run")
    arguments, env, folder = json.loads((world.agent_dir / "seen").read_text())
    assert (arguments, folder) == ([*words[:3], "m1"], [])
    assert [env.get(name) for name in ("A", "MY_KEY", "KEPT", "AFTERWORD_INTERNAL")] == [
        "1",
        None,
        "yes",
        "1",
    ]
    assert not os.path.exists(env["TMPDIR"])


def test_a_program_that_cannot_be_started_is_a_clear_failure(world):
    (world.bin / "broken").write_text("#!/no/such/interpreter\n")
    (world.bin / "broken").chmod(0o700)
    world.configure(agents={"broken": {"consolidate": {"argv": ["broken"]}}})
    add(world, "A fact.")
    assert "could not be started" in world.json("consolidate", "--agent", "broken")["last_error"]


def test_a_launch_is_in_the_ledger_before_it_starts(world):
    count = "sqlite3.connect('../afterword.db').execute('SELECT count(*) FROM ledger').fetchone()"
    world.agent(extract=f"import sqlite3; assert {count} == (1,); reply()")
    world.session("a question")
    assert world.json("run")["status"] == "completed"
    assert world.sql("SELECT outcome, estimated FROM ledger") == [{"outcome": "ok", "estimated": 1}]


def test_the_budget_stops_launches_until_the_oldest_is_a_day_old(world):
    world.agent()
    world.configure(budget={"runs_per_day": 2}, extract={"concurrency": 4})
    for number in range(4):
        world.session(f"Rule number {number}.")
    result = world.json("run")
    assert (result["status"], result["reason"], len(world.prompts("extract"))) == ("waiting", "budget", 2)
    for job in world.sql("SELECT * FROM jobs WHERE state = 'waiting'"):
        assert (job["tries"], job["next_attempt"]) == (0, pytest.approx(time.time() + 86400, abs=60))
    world.sql("UPDATE ledger SET started_at = started_at - 86401")
    world.json("run")
    assert len(world.prompts("extract")) == 4
    assert world.json("run", "--agent", "builtin")["live_facts"] == 4


@pytest.mark.parametrize("where", ["everywhere", "in the project"])
def test_a_call_that_would_pass_the_token_budget_is_not_made(world, where):
    world.agent()
    budget = {"budget": {"tokens_per_day": 100}}
    world.configure(**(budget if where == "everywhere" else {"projects": {str(world.project): budget}}))
    world.session("a question")
    assert "budget.tokens_per_day" in world.json("run")["last_error"]
    assert world.prompts("extract") == []


def test_a_failure_backs_off_and_a_run_by_hand_tries_at_once(world):
    world.agent(extract="sys.exit('it broke')")
    world.session("a question")
    world.json("run")
    [job] = world.sql("SELECT * FROM jobs")
    assert (job["tries"], job["next_attempt"]) == (1, pytest.approx(time.time() + 120, abs=30))
    assert "it broke" in world.afterword("status").out
    assert "it broke" not in world.afterword("log").out
    world.agent()
    assert world.json("run")["status"] == "completed"


@pytest.mark.parametrize(
    ("message", "reason"), [("rate limit exceeded", "quota"), ("the rate limiter", "agent_failed")]
)
def test_a_write_mode_launch_that_fails_half_way_is_charged(world, message, reason):
    add(world, "A fact.")
    world.agent(consolidate=f"sys.exit({message!r})")
    result = world.json("consolidate")
    assert (result["reason"], result["spent"]["runs"]) == (reason, 1)


def test_a_dry_run_names_about_what_the_budget_will_ask_of_a_consolidation(world):
    add(world, "A fact.")
    world.agent()
    [step] = world.json("run", "--dry-run")["plan"]
    world.configure(budget={"tokens_per_day": int(step["tokens"] * 0.9)})
    assert world.json("consolidate")["reason"] == "budget"
    world.configure(budget={"tokens_per_day": int(step["tokens"] * 1.1)})
    assert world.json("consolidate")["status"] == "completed"


def test_json_mode_never_launches_the_write_mode_command_of_an_agent_that_has_another(world):
    [citation] = add(world, "A fact.")
    world.agent(extract=f"print(json.dumps({{'memory_md': '- A fact. {citation}'}}))")
    world.configure(consolidate={"mode": "json"})
    assert world.json("consolidate")["live_facts"] == 1
    assert world.prompts("consolidate") == []
