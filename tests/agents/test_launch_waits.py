"""Failures that pass by themselves are waits: they have a reason and a next attempt, and cost nothing."""

import time
from dataclasses import replace

import pytest

from orchestrator.agents.causes import classify
from orchestrator.settings.schema import Agent, ErrorPatterns
from tests.hosts.test_real_clis import REPLY, assert_input_is_kept, short_session, with_a_pending_fact
from tests.support.memories import add
from tests.support.model_server import Response
from tests.support.real_clis import INPUT_TOKENS, OUTPUT_TOKENS

NOTHING = {"runs": 0, "tokens": 0}


def impatient(cli):
    if cli.name == "codex":
        cli.retry_less()
    elif cli.name == "claude":
        once = {"env": {"CLAUDE_CODE_MAX_RETRIES": "0"}}
        cli.world.configure(agents={"claude": {"extract": once, "consolidate": once}})
    return cli


def assert_waits_for_free(world, cli, reason):
    result = world.afterword("run", "--json")
    assert_input_is_kept(world, cli, result, "waiting", reason, tries=0)
    assert result.json["spent"] == NOTHING


@pytest.mark.parametrize(
    ("name", "status", "message", "reason"),
    [
        ("claude", 529, "Overloaded", "unavailable"),
        ("claude", 521, "Words that nobody has seen", "unavailable"),
        ("claude", 400, "You're out of extra usage.", "quota"),
        ("claude", 402, "Words that nobody has seen", "quota"),
        ("claude", 403, "OAuth token has been revoked", "auth"),
        ("codex", 500, "Words that nobody has seen", "unavailable"),
        ("codex", 529, "Words that nobody has seen", "unavailable"),
        ("codex", 403, "Your workspace is out of credits.", "quota"),
        ("codex", 400, "You hit your spend cap.", "quota"),
        ("codex", 403, "Words that nobody has seen", "auth"),
        ("gemini", 503, "Words that nobody has seen", "unavailable"),
        ("gemini", 403, "Words that nobody has seen", "auth"),
        ("pi", 401, "Words that nobody has seen", "auth"),
    ],
)
def test_an_error_of_the_provider_is_a_wait(world, real_cli, name, status, message, reason):
    cli = impatient(real_cli(name))
    short_session(world, cli)
    cli.script = [cli.refuses(status, message)]
    assert_waits_for_free(world, cli, reason)


def test_codex_at_capacity_is_a_wait(world, real_cli):
    cli = impatient(real_cli("codex"))
    short_session(world, cli)
    cli.script = [Response(503, {"error": {"code": "server_is_overloaded"}})]
    assert_waits_for_free(world, cli, "unavailable")


def test_being_offline_is_a_free_wait_in_write_mode_too(world, cli):
    with_a_pending_fact(world, impatient(cli))
    before = world.json("status")["spent"]
    cli.server.close()

    result = world.json("consolidate")

    assert (result["status"], result["reason"]) == ("waiting", "unavailable"), result["last_error"]
    assert result["spent"] == before


def test_the_steps_before_an_outage_are_charged(world, cli):
    with_a_pending_fact(world, impatient(cli))
    before = world.json("status")["spent"]["tokens"]
    cli.script = [cli.reads("raw_memories.md"), cli.refuses(403, "Revoked")]

    result = world.json("consolidate")

    assert result["reason"] == "auth"
    assert result["spent"]["tokens"] - before >= INPUT_TOKENS + OUTPUT_TOKENS


def test_codex_still_reconnecting_at_the_deadline_is_a_wait(world, real_cli):
    cli = real_cli("codex")
    short_session(world, cli)
    world.configure(extract={"timeout_seconds": 15})
    cli.server.close()
    assert_waits_for_free(world, cli, "unavailable")


def test_claude_gives_up_on_a_stalled_stream_before_our_deadline(world, real_cli):
    cli = impatient(real_cli("claude"))
    short_session(world, cli)
    world.configure(extract={"timeout_seconds": 50})
    cli.script = [cli.stalls()]
    assert_input_is_kept(world, cli, world.afterword("run", "--json"), "waiting", "unavailable", tries=0)


def test_claude_stays_with_a_slow_model_that_sends_pings(world, real_cli):
    cli = real_cli("claude")
    short_session(world, cli)
    world.configure(extract={"timeout_seconds": 50})
    answer = cli.calls("StructuredOutput", **REPLY)
    events = [*answer.events[:2], *[{"type": "ping"}] * 60, *answer.events[2:]]
    cli.script = [replace(answer, events=events, pause=0.2)]

    assert world.json("extract")["pending_facts"] == 1
    assert len(cli.requests) == 1


@pytest.mark.parametrize("ending", ["time.sleep(60)", "sys.exit('words that nobody has seen')"])
def test_a_launch_that_the_machine_slept_through_is_a_wait(world, monkeypatch, ending):
    world.agent(extract=f"write(shared / 'asleep', ''); {ending}")
    world.configure(extract={"timeout_seconds": 2})
    world.session("a question")
    real = time.time
    monkeypatch.setattr(time, "time", lambda: real() + 3600 * (world.agent_dir / "asleep").exists())

    result = world.json("run")

    assert [(job["reason"], job["tries"]) for job in result["jobs"]] == [("unavailable", 0)]
    assert result["spent"] == NOTHING


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("getaddrinfo EAI_AGAIN api.example.com", "unavailable"),
        ("curl: (6) Could not resolve host: example.com", "unavailable"),
        ("Error code: 502 - {}", "unavailable"),
        ("HTTP/1.1 504", "unavailable"),
        ("status_code=429", "quota"),
        ("Error code: 400 - insufficient_quota", "quota"),
        ("You have exceeded your context window limit", "context_overflow"),
        ("Token budget exceeded: context_length_exceeded", "context_overflow"),
        ("HTTP 429: prompt is too long", "context_overflow"),
        ("Rate limit exceeded. Send fewer tokens a minute, or a shorter prompt.", "quota"),
        ("Your refresh token was revoked", "auth"),
        ("HTTP 401", "auth"),
        ("status 400: The provided model identifier is invalid.", "no_model"),
        ("status 400: max_tokens is too large", None),
        ("SyntaxError on line 503", None),
        ("wrote 500 lines", None),
    ],
)
def test_the_errors_of_any_cli_are_told_apart_by_kind(message, reason):
    assert classify(Agent(), message) == reason


def test_an_overflow_comes_before_a_quota_in_an_agents_own_patterns_too():
    agent = Agent(errors=ErrorPatterns(quota=["EXHAUSTED"], context_overflow=["too many tokens"]))
    assert classify(agent, "EXHAUSTED: too many tokens") == "context_overflow"


def test_a_session_outlasts_a_long_outage_with_ever_longer_waits(world):
    world.agent(extract="sys.exit('HTTP 503')")
    world.session("Rule one is this.")
    world.json("run")
    for lasted, wait in ((0, 120), (600, 600), (86_400, 3600)):
        world.sql("UPDATE jobs SET stuck_since = ?", time.time() - lasted)
        world.json("run")
        [job] = world.sql("SELECT * FROM jobs")
        assert job["next_attempt"] == pytest.approx(time.time() + wait, abs=30)
    world.agent()
    assert world.json("drain")["live_facts"] == 1


def test_two_outages_in_a_row_spare_the_other_sessions_a_launch(world):
    world.agent(extract="sys.exit('HTTP 503')")
    world.configure(extract={"concurrency": 1})
    for number in range(4):
        world.session(f"question {number}")
    assert [job["reason"] for job in world.json("run")["jobs"]] == ["unavailable"] * 4
    assert len(world.prompts("extract")) == 2


def test_a_launch_whose_whole_cost_does_not_fit_the_budget_is_not_started(world, cli):
    add(world, "A fact.")
    world.configure(budget={"tokens_per_day": 10_000})

    result = world.json("consolidate", "--agent", cli.name)

    assert (result["reason"], cli.requests) == ("budget", [])
    assert "Raise budget.tokens_per_day" in result["last_error"]
