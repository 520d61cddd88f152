"""The detached worker: what it takes up, when, and that it leaves."""

import json
import os
import subprocess
import time

import pytest

from tests.support.sessions import said
from tests.support.world import git, make_repository, wait_for


@pytest.fixture(autouse=True)
def installed(world):
    world.agent()
    world.afterword("install", "claude", "codex", "gemini")


def end(world, session):
    world.fire("SessionEnd", session)
    world.settle()


def test_an_ended_session_is_learned_with_no_command_at_all(world):
    end(world, world.session("Rule one is this."))
    assert "Rule one is this." in world.handbook
    assert "Rule one is this." in world.injected()
    world.settle()
    log = world.json("log")
    assert [event["event"] for event in log] == ["captured", *["started", "completed"] * 2, "injected"]
    assert "Rule one" not in json.dumps(log)


def test_200_hooks_at_once_give_each_session_one_extraction_and_mix_no_projects(world):
    projects = [make_repository(world.folder / f"project{number}") for number in range(5)]
    for project in projects:
        git(project, "worktree", "add", f"{project}-tree")
    tools = ["claude", "codex", "gemini"]
    sessions = [
        world.session(
            f"Rule {n} of project {n % 5}.", tool=tools[n % 3], cwd=f"{projects[n % 5]}{'-tree' * (n % 2)}"
        )
        for n in range(50)
    ]
    hooks = []
    for session in sessions * 4:
        payload = {"hook_event_name": "SessionEnd", "session_id": session.thread_id, "cwd": session.cwd}
        line = world.hook_command(type(session).__name__.lower())
        hooks.append(
            subprocess.Popen(f'read -r event; printf %s "$event" | {line}', shell=True, stdin=subprocess.PIPE)
        )
        hooks[-1].payload = json.dumps(payload | {"transcript_path": str(session.path)}) + "\n"
    for hook in hooks:
        hook.stdin.write(hook.payload.encode())
        hook.stdin.close()
    assert [hook.wait(120) for hook in hooks] == [0] * 200

    assert world.afterword("drain").code == 0

    assert len(world.prompts("extract")) == 50
    for number, project in enumerate(projects):
        handbook = (world.root_of(project) / "MEMORY.md").read_text()
        assert handbook.count("Rule ") == handbook.count(f"of project {number}.") == 10


def test_work_that_arrives_during_a_run_causes_one_trailing_run(world):
    world.agent(extract="signal_and_wait(); reply()")
    session = world.session("Rule one is this.")
    world.fire("SessionEnd", session)
    wait_for((world.agent_dir / "running").exists)
    for number in range(3):
        world.fire("SessionEnd", session.add(f"Rule number {number}."))
    assert sum("worker.main" in " ".join(process.cmdline()) for process in world.processes()) == 1
    (world.agent_dir / "go").touch()
    world.settle()
    assert (
        len(world.prompts("extract")),
        len(world.prompts("consolidate")),
        world.handbook.count("Rule"),
    ) == (2, 1, 4)


def test_the_scan_finds_idle_sessions_since_install_and_leaves_older_ones(world):
    world.configure(capture={"min_idle_minutes": 0})
    older = world.session("Rule from before.")
    os.utime(older.path, (time.time() - 3600,) * 2)
    world.session("Rule whose hook never fired.", tool="codex", cwd=world.folder / "other")
    world.fire("SessionStart")
    world.settle()
    assert list(world.facts()) == ["Rule whose hook never fired."]


def test_an_open_session_waits_until_any_later_hook_finds_it_due(world):
    world.fire("SessionStart", world.session("Rule one is this."))
    world.settle()
    [job] = world.json("status")["jobs"]
    assert (job["status"], job["reason"], world.prompts("extract")) == ("waiting", "deferred", [])
    [due] = world.data.glob("spool/*/due")
    assert json.loads(due.read_text())["at"] == pytest.approx(time.time() + 1800, abs=60)
    world.fire("UserPromptSubmit", session_id="other")
    assert world.processes() == []
    world.sql("UPDATE jobs SET next_attempt = 1")
    due.write_text('{"at": 1}')
    world.fire("UserPromptSubmit", session_id="other")
    world.settle()
    assert "Rule one is this." in world.handbook


def test_a_start_has_what_was_typed_in_other_open_sessions_read_at_most_every_ten_minutes(world):
    def start_another():
        world.fire("SessionStart", session_id=str(time.time()))
        world.settle()
        return len(world.prompts("extract"))

    pane = world.session("Rule one is this.")
    world.session("Rule of another project.", cwd=world.folder / "other")
    assert (start_another(), list(world.facts())) == (1, ["Rule one is this."])
    pane.add("Rule two is this.")
    assert start_another() == 1
    world.sql("UPDATE events SET at = at - 601")
    assert start_another() == 2
    pane.add(said("The agent goes on by itself."))
    world.sql("UPDATE events SET at = at - 601")
    assert start_another() == 2


def test_a_second_consolidation_is_deferred_but_the_rule_is_injected_and_drain_does_it(world):
    end(world, world.session("Rule one is this."))
    end(world, world.session("Rule two is that."))
    status = world.json("status")
    assert (status["status"], status["reason"], "Rule two" in world.handbook) == (
        "waiting",
        "deferred",
        False,
    )
    assert "Rule two is that." in world.injected()
    assert [world.json("drain")["status"] for _ in range(2)] == ["completed", "idle"]
    assert "Rule two" in world.handbook


def test_bookkeeping_after_the_end_leaves_no_job(world):
    session = world.session("Rule one is this.")
    end(world, session)
    session.write({"type": "cost-state"})
    end(world, session)
    assert (world.json("status")["jobs"], len(world.events("coalesced"))) == ([], 1)


def test_a_drain_that_times_out_leaves_the_work_running(world):
    world.agent(extract="signal_and_wait(); reply()")
    world.session("Rule one is this.")
    result = world.afterword("drain", "--timeout", "0.2", "--json")
    assert (result.code, result.json["status"]) == (1, "running")
    (world.agent_dir / "go").touch()
    world.settle()
    assert "Rule one is this." in world.handbook


def test_failures_back_off_and_stop_after_three_tries_until_there_is_new_input(world):
    world.agent(extract="sys.exit(1)")
    session = world.session("a question")
    end(world, session)
    end(world, session)
    assert len(world.prompts("extract")) == 1
    assert [world.json("drain")["status"] for _ in range(4)] == ["error"] * 4
    assert (len(world.prompts("extract")), world.json("status")["jobs"][0]["next_attempt"]) == (3, None)
    end(world, session.add("another"))
    assert len(world.prompts("extract")) == 4


def test_a_usage_limit_uses_up_no_tries_and_is_not_hammered(world):
    world.agent(extract="sys.exit('usage limit reached')")
    session = world.session("a question")
    end(world, session)
    end(world, session.add("another"))
    assert (len(world.prompts("extract")), world.json("status")["jobs"][0]["tries"]) == (1, 0)


def test_the_budget_ends_a_recursion_that_every_guard_has_missed(world):
    session = world.session("a question")
    payload = json.dumps(
        {"hook_event_name": "SessionEnd", "transcript_path": str(session.path), "cwd": session.cwd}
    )
    line = json.dumps({"type": "user", "message": {"content": "again"}}) + "\n"
    world.agent(
        extract=f"""
        import subprocess
        append({str(session.path)!r}, {line!r})
        del os.environ["AFTERWORD_INTERNAL"]
        subprocess.run({world.hook_command("claude")!r}, shell=True, input={payload!r}, text=True)
        reply()
        """
    )
    world.configure(budget={"runs_per_day": 3})
    end(world, session)
    assert (len(world.prompts("extract")), world.json("status")["reason"]) == (3, "budget")


def test_skipped_sessions_are_logged_with_their_reason(world):
    world.fire("SessionEnd", world.session("a question", headless=True))
    world.fire("SessionEnd", transcript_path=None)
    world.fire("SessionEnd", transcript_path="/no/such/file")
    assert world.json("drain")["status"] == "idle"
    assert [event["reason"] for event in world.events("skipped")] == ["headless", *["transcript_missing"] * 2]


def test_the_session_of_a_removed_worktree_stays_with_its_repository(world):
    git(make_repository(world.project), "worktree", "add", world.folder / "tree")
    session = world.session("Rule one is this.", cwd=world.folder / "tree")
    world.fire("Stop", session)
    git(world.project, "worktree", "remove", world.folder / "tree")
    end(world, session.add("Rule two is that."))
    assert world.handbook.count("Rule") == 2


def test_one_projects_endpoint_never_gets_another_projects_sessions(world):
    world.agent(
        extract="URL = os.environ.get('ANTHROPIC_BASE_URL');"
        "append(shared / 'sent', f\"{turns[0]['text']} {URL}\\n\"); reply()"
    )
    world.configure(capture={"min_idle_minutes": 0})
    world.session("mine", cwd=world.home)
    os.environ["ANTHROPIC_BASE_URL"] = "client-gateway"
    end(world, world.session("theirs"))
    del os.environ["ANTHROPIC_BASE_URL"]
    world.fire("SessionStart", cwd=str(world.home))
    world.settle()
    assert (world.agent_dir / "sent").read_text() == "theirs client-gateway\nmine None\n"


@pytest.mark.parametrize("scope", [[], ["--all"]], ids=["here", "everywhere"])
def test_what_is_said_during_a_pause_is_never_read_and_recall_goes_on(world, scope):
    session = world.session("Rule one is this.")
    end(world, session)
    world.afterword("pause", *scope)
    session.now = time.time() - 1
    end(world, session.add("Rule in private."))
    end(world, world.session("Rule of another project.", cwd=world.home))
    assert ("Rule one is this." in world.injected(), world.json("status")["paused"]) == (True, True)
    assert world.afterword("resume").code == len(scope)
    world.afterword("resume", *scope)
    session.now = time.time()
    world.fire("SessionEnd", session.add(said("Back."), "Rule two is that."))
    world.json("drain")
    world.json("run")
    assert "in private" not in "".join(world.prompts("extract"))
    assert ("Rule two is that." in world.handbook, "Rule of another project." in world.facts()) == (
        True,
        not scope,
    )


def in_flight(world):
    world.agent(extract="signal_and_wait(); reply()")
    world.fire("SessionEnd", world.session("Rule one is this."))
    wait_for((world.agent_dir / "running").exists)


def test_pausing_cancels_the_run_in_flight_and_keeps_its_input(world):
    in_flight(world)
    world.afterword("pause")
    world.settle()
    assert (world.facts(), len(world.events("cancelled")), world.json("drain")["status"]) == ({}, 1, "idle")
    (world.agent_dir / "go").touch()
    world.afterword("resume")
    assert world.json("drain")["live_facts"] == 1


def test_changing_the_agent_cancels_the_run_in_flight_and_the_new_one_takes_over(world):
    world.agent(name="other")
    in_flight(world)
    world.configure(extract={"agent": "other"})
    world.settle()
    assert (len(world.prompts("extract", "other")), "Rule one is this." in world.handbook) == (1, True)


def test_settings_that_fail_to_load_leave_the_last_good_ones_in_force_and_are_reported(world):
    in_flight(world)
    (world.data / "config.yaml").write_text("extract: {agnt: builtin}")
    time.sleep(0.5)
    (world.agent_dir / "go").touch()
    world.settle()
    end(world, world.session("Rule two is that."))
    assert (len(world.prompts("extract")), world.events("cancelled")) == (2, [])
    assert "extract.agnt is not a setting" in world.fire("SessionStart")["systemMessage"]
    assert "extract.agnt is not a setting" in world.json("status")["last_error"]
    world.configure()
    assert world.json("drain")["last_error"] is None


def test_what_was_spooled_while_the_database_was_broken_is_done_later(world):
    (world.data / "afterword.db").write_text("garbage" * 1000)
    end(world, world.session("Rule one is this."))
    assert "was damaged" in world.fire("SessionStart")["systemMessage"]
    world.settle()
    assert "Rule one is this." in world.handbook


def test_what_was_said_before_a_pause_is_read_after_it(world):
    session = world.session("Rule one is this.")
    world.afterword("pause")
    session.now = time.time() - 1
    end(world, session.add("Rule in private."))
    world.afterword("resume")
    world.json("drain")
    assert list(world.facts()) == ["Rule one is this."]


def test_a_bad_event_or_one_projects_broken_files_stop_no_other_work(world):
    world.afterword("remember", "A rule.", "--project", world.home)
    learned = world.root_of(world.home) / "learned.md"
    learned.unlink()
    learned.mkdir()
    world.fire("SessionEnd", transcript_path="/\ud800")
    end(world, world.session("Rule one is this."))
    assert "Rule one is this." in world.handbook
