"""A session goes only to the host and account that recorded it."""

import json
import os
import shutil
import time
from contextlib import contextmanager
from unittest import mock

import pytest

from orchestrator.agents.launcher import Launcher
from orchestrator.worker.schedule import BackgroundSchedule
from orchestrator.worker.spool import Intake
from tests.support import sessions
from tests.support.moments import once_after

VARIABLES = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME", "gemini": "GEMINI_CLI_HOME"}
WORK, PERSONAL = "Always bill Initech by the hour.", "Always water the ferns on Sunday."
AS_CLAUDE = """
account = os.environ.get("ANTHROPIC_API_KEY", "personal")
def print(text):
    json.dump({"type": "result", "is_error": False, "result": text}, sys.stdout)
"""
TAKE_THE_RULE = "reply(fact(turns[0]['text']))"
NOTE_WHO_READS = (
    AS_CLAUDE + f"append(shared / 'sent', turns[0]['text'] + f' {{account}}\\n'); {TAKE_THE_RULE}"
)
NOTE_WHO_FILES = AS_CLAUDE + "append(shared / 'sent', f'filed {account}\\n'); file_all(); print('Done.')"


class Work:
    """A second profile of a host, beside the personal one in the usual place."""

    def __init__(self, world, host="claude"):
        self.world, self.host, self.folder = world, host, world.folder / "work profile"
        self.home = self.folder if host == "gemini" else self.folder / f".{host}"
        self.variables = {VARIABLES[host]: str(self.home), "ANTHROPIC_API_KEY": "work"}

    def session(self):
        return sessions.WRITERS[self.host](self.folder, self.world.project, time.time() - 600).add(WORK)

    def link_sessions_to_the_usual_home(self):
        (self.world.home / ".claude/projects").mkdir()
        self.home.mkdir(parents=True)
        (self.home / "projects").symlink_to(self.world.home / ".claude/projects")

    @contextmanager
    def shell(self):
        with mock.patch.dict(os.environ, self.variables):
            yield

    def end(self, session):
        with self.shell():
            self.world.fire("SessionEnd", session)

    def end_unserved(self, session):
        """The hook fires, and its worker never starts."""
        record = {"kind": "end", "tool": self.host, "at": time.time(), "session_id": session.thread_id}
        record |= {"path": str(session.path), "cwd": session.cwd, "root": session.cwd}
        spool = self.world.data / "spool/work"
        spool.mkdir(parents=True, exist_ok=True)
        (spool / "one-end.json").write_text(json.dumps(record))


@pytest.fixture
def work(world):
    """Claude is played by a script that notes which account it was launched with."""
    (world.bin / "claude").symlink_to(shutil.which("true"))
    world.agent(extract=NOTE_WHO_READS, name="scripted")
    recipe = world.settings["agents"]["scripted"]["extract"] | {"optional": []}
    world.configure(agents={"claude": {"extract": recipe}}, consolidate={"agent": "builtin"})
    assert world.afterword("install", "claude").code == 0
    return Work(world)


def sent(world):
    file = world.agent_dir / "sent"
    return sorted(file.read_text().splitlines()) if file.exists() else []


@pytest.mark.parametrize("command", [["drain"], ["watch", "--once"]], ids=" ".join)
def test_another_accounts_session_waits_and_says_what_to_do(world, work, command):
    work.end_unserved(work.session())
    world.afterword(*command)
    assert sent(world) == []
    status = world.json("status")
    assert status["reason"] == "auth"
    assert f"CLAUDE_CONFIG_DIR='{work.home}'" in status["jobs"][0]["message"]
    with work.shell():
        world.afterword(*command)
    assert sent(world) == [f"{WORK} work"]


@pytest.mark.parametrize("agent", ["auto", "claude", "claude,scripted"])
def test_run_leaves_another_accounts_job_waiting(world, work, agent):
    work.end_unserved(work.session())
    world.afterword("drain")
    assert world.json("run", "--agent", agent)["status"] == "waiting"
    assert sent(world) == []


def test_a_fail_over_never_reaches_the_wrong_account(world, work):
    world.agent(extract="sys.exit(1)", name="broken")
    work.end_unserved(work.session())
    world.configure(extract={"agent": ["broken", "claude"]})
    world.afterword("drain")
    assert len(world.prompts("extract", "broken")) == 1
    assert sent(world) == []


def test_an_agent_that_the_user_names_gets_any_accounts_session(world, work):
    work.end_unserved(work.session())
    world.configure(extract={"agent": "scripted"})
    world.afterword("drain")
    assert sent(world) == [f"{WORK} personal"]


def test_a_wait_does_not_hold_up_the_right_worker(world, work):
    work.end_unserved(work.session())
    world.afterword("drain")
    world.afterword("drain")
    assert world.sql("SELECT next_attempt FROM jobs")[0]["next_attempt"] > time.time() + 60
    with work.shell():
        world.fire("SessionStart")
    world.settle()
    assert sent(world) == [f"{WORK} work"]


def test_two_workers_in_one_project_each_read_their_own(world, work):
    ours, theirs = world.session(PERSONAL), work.session()
    work.end(theirs)
    world.fire("SessionEnd", ours)
    world.settle()
    assert sent(world) == [f"{WORK} work", f"{PERSONAL} personal"]


def test_the_worker_alone_leaves_another_accounts_job_that_falls_due(world, work):
    work.end_unserved(work.session())
    world.afterword("drain")
    world.sql("UPDATE jobs SET state = 'queued', reason = NULL, message = NULL")
    world.fire("SessionEnd", world.session(PERSONAL))
    world.settle()
    assert sent(world) == [f"{PERSONAL} personal"]


def test_homes_that_share_their_sessions_by_a_link_are_told_apart_by_the_hook(world, work):
    work.link_sessions_to_the_usual_home()
    work.end_unserved(work.session())
    world.afterword("drain")
    world.afterword("run")
    assert sent(world) == []


@pytest.mark.parametrize("command", [["run"], ["drain"]], ids=" ".join)
def test_a_start_hook_tells_whose_a_session_in_a_shared_folder_is(world, work, command):
    work.link_sessions_to_the_usual_home()
    (work.home / "settings.json").write_text("{}")
    session = work.session()
    written = session.path.read_bytes()
    session.path.unlink()  # A host makes the file only with the first prompt.
    with work.shell():
        world.fire("SessionStart", session)
    world.settle()
    session.path.write_bytes(written)
    world.afterword(*command)
    assert sent(world) == []
    with work.shell():
        world.afterword(*command)
    assert sent(world) == [f"{WORK} work"]


def test_a_start_hook_that_another_tool_has_run_does_not_make_its_session_ours(world, work):
    session = world.session(PERSONAL, tool="codex")
    path = world.folder / "other/projects/shop/one.jsonl"
    path.parent.mkdir(parents=True)
    world.fire("SessionStart", transcript_path=str(session.path.rename(path)))
    world.settle()
    assert "codex" in world.json("run", path)["last_error"]
    assert sent(world) == []


def test_a_start_hook_that_a_fork_has_run_gives_way_once_the_fork_is_a_host(world, work):
    session = work.session()
    (work.home / "settings.json").write_text("{}")
    world.fire("SessionStart", session)
    world.settle()
    world.agent(extract=TAKE_THE_RULE, name="fork")
    world.configure(agents={"fork": {"transcripts": {"home": str(work.home), "globs": ["**/*.jsonl"]}}})
    world.afterword("run")
    assert (sent(world), len(world.prompts("extract", "fork"))) == ([], 1)


@pytest.mark.parametrize(
    ("owner", "step", "is_linked"),
    [
        (Intake, "take_spool", False),
        (Intake, "take_spool", True),
        (Intake, "catch_up", True),
        (BackgroundSchedule, "due_sessions", True),
    ],
)
def test_what_another_worker_hears_from_a_hook_counts_at_once(world, work, owner, step, is_linked):
    if is_linked:
        work.link_sessions_to_the_usual_home()
    world.configure(capture={"min_idle_minutes": 0})
    session = work.session()

    def another_worker_takes_the_hook():
        work.end_unserved(session)
        world.afterword("drain")

    with once_after(owner, step, another_worker_takes_the_hook):
        world.afterword("watch", "--once")
    assert sent(world) == []
    with work.shell():
        world.afterword("drain")
    assert sent(world) == [f"{WORK} work"]


def test_old_history_is_read_on_past_a_session_that_turns_out_to_be_anothers(world, work):
    work.link_sessions_to_the_usual_home()
    world.session(PERSONAL)
    theirs = work.session()
    world.session("Always feed the cat.", start=time.time() - 60)

    def a_hook_tells_its_account():
        world.sql(
            "UPDATE transcript_origins SET home = ? WHERE path = ?",
            *map(bytes, (work.home, theirs.path.resolve())),
        )

    with once_after(Launcher, "call", a_hook_tells_its_account):
        world.afterword("run", "--since", "9d")
    assert sent(world) == ["Always feed the cat. personal", f"{PERSONAL} personal"]


def test_a_hooked_session_in_no_home_waits_for_the_hooks_environment(world, work):
    session = work.session()
    session.path = session.path.rename(world.folder / "odd.jsonl")
    work.end_unserved(session)
    assert world.json("drain")["reason"] == "auth"
    work.end(session.add("And by the minute."))
    world.settle()
    assert sent(world) == [f"{WORK} work"]


def test_a_named_file_of_the_usual_home_waits_in_another_profiles_shell(world, work):
    with work.shell():
        ran = world.afterword("run", world.session(PERSONAL).path)
    assert sent(world) == []
    assert "without CLAUDE_CONFIG_DIR" in ran.out + ran.err


def test_a_named_file_of_a_profile_that_was_never_seen_waits(world, work):
    session = work.session()
    (work.home / ".claude.json").write_text("{}")
    assert world.json("run", session.path)["status"] == "waiting"
    assert sent(world) == []


@pytest.mark.parametrize("place", ["copy.jsonl", "home/projects/shop/copy.jsonl", "old/projects/a/b.jsonl"])
def test_a_named_file_in_no_home_is_told_by_its_format(world, work, place):
    (world.home / ".claude.json").write_text("{}")
    (world.folder / place).parent.mkdir(parents=True, exist_ok=True)
    world.afterword("run", work.session().path.rename(world.folder / place))
    assert sent(world) == [f"{WORK} personal"]


def test_a_job_without_an_origin_as_version_0_1_stored_it_waits_too(world, work):
    work.end_unserved(work.session())
    (work.home / "settings.json").write_text("{}")
    world.afterword("drain")
    world.sql("DELETE FROM transcript_origins")
    assert world.json("drain")["reason"] == "auth"
    assert sent(world) == []


@pytest.fixture
def pending_at_work(world, work):
    """A work session has been read, and its fact is not consolidated yet."""
    world.agent(consolidate=NOTE_WHO_FILES, name="filing")
    recipe = world.settings["agents"]["filing"]["consolidate"] | {"optional": []}
    world.configure(agents={"claude": {"consolidate": recipe}}, consolidate={"agent": "auto"})
    work.session()
    with work.shell():
        world.afterword("extract")
    (world.agent_dir / "sent").unlink()


@pytest.mark.parametrize("command", [["drain"], ["run"], ["consolidate"], ["watch", "--once"]], ids=" ".join)
def test_stage_2_waits_for_the_account_that_recorded_the_facts(world, work, pending_at_work, command):
    world.afterword(*command)
    assert sent(world) == []
    assert f"CLAUDE_CONFIG_DIR='{work.home}'" in world.json("status")["jobs"][0]["message"]
    with work.shell():
        world.afterword(*command)
    assert sent(world) == ["filed work"]


def test_stage_2_is_left_by_one_accounts_worker_and_done_by_the_others(world, work, pending_at_work):
    world.afterword("drain")
    world.sql("UPDATE jobs SET state = 'queued' WHERE stage = 'consolidate'")
    world.fire("SessionStart")
    world.settle()
    assert sent(world) == []
    with work.shell():
        world.fire("SessionStart")
    world.settle()
    assert sent(world) == ["filed work"]


def test_stage_2_waits_with_facts_that_version_0_1_read(world, work, pending_at_work):
    (work.home / "settings.json").write_text("{}")
    world.sql("DELETE FROM transcript_origins")
    assert world.json("drain")["reason"] == "auth"
    assert sent(world) == []


def test_facts_from_no_session_do_not_take_a_work_projects_memory_elsewhere(world, work, pending_at_work):
    world.sql("UPDATE facts SET thread_id = ''")
    assert world.json("consolidate")["reason"] == "auth"
    assert sent(world) == []


def test_a_dry_run_says_what_would_wait_and_plans_none_of_it(world, work, pending_at_work):
    report = world.json("run", "--dry-run", work.session().path)
    assert report["plan"] == []
    assert sum("another account of claude" in note for note in report["notes"]) == 2


def test_a_folder_that_only_looks_like_a_home_is_read_by_its_hooks_worker(world, work):
    world.fire("SessionEnd", work.session())
    world.settle()
    assert sent(world) == [f"{WORK} personal"]


def test_a_yaml_hosts_recipe_does_not_end_the_builtin_rules_for_other_hosts(world):
    world.agent(name="omp")
    world.afterword("run", world.session(PERSONAL).path)
    assert PERSONAL in world.handbook


@pytest.fixture
def fork(world, work):
    """A session of a YAML host that writes Claude's format."""
    world.agent(extract=TAKE_THE_RULE, name="fork")
    layout = {"home": str(work.home), "globs": ["**/*.jsonl"]}
    world.configure(agents={"fork": {"transcripts": layout}}, consolidate={"agent": "auto"})
    return work.session()


@pytest.mark.parametrize("way", ["found", "named", "borrowed hook"])
def test_a_yaml_hosts_session_goes_to_its_own_recipe_in_both_stages(world, work, fork, way):
    if way == "borrowed hook":
        work.end_unserved(fork)
    world.afterword(*{"found": ["run"], "named": ["run", fork.path], "borrowed hook": ["drain"]}[way])
    assert sent(world) == []
    assert len(world.prompts("consolidate", "fork")) == 1
    assert WORK in world.handbook


def test_a_row_that_version_0_1_put_down_to_the_format_gets_its_host(world, work, fork):
    world.configure(budget={"runs_per_day": 0})
    world.afterword("run")
    world.sql("DELETE FROM transcript_origins")
    world.sql("UPDATE transcripts SET tool = 'claude'")
    world.configure(budget={"runs_per_day": 10})
    world.afterword("drain")
    assert sent(world) == []
    assert len(world.prompts("extract", "fork")) == 1


def test_oh_my_pis_sessions_go_to_its_recipe_and_not_to_pis(world):
    world.agent(name="omp")
    world.agent(name="pi")
    file = world.home / ".omp/agent/sessions/shop/one.jsonl"
    file.parent.mkdir(parents=True)
    header = {"type": "session", "version": 3, "id": "one", "cwd": str(world.project)}
    message = {"role": "user", "content": [{"type": "text", "text": WORK}]}
    turn = {"type": "message", "id": "a", "parentId": None, "message": message}
    file.write_text(f"{json.dumps(header)}\n{json.dumps(turn)}\n")
    world.afterword("run")
    assert len(world.prompts("extract", "omp")) == 1
    assert world.prompts("extract", "pi") == []


@pytest.mark.parametrize("host", VARIABLES)
def test_each_profile_of_a_real_cli_gets_only_its_own_session(world, real_cli, host):
    work = Work(world, host)
    work.folder.mkdir()
    with mock.patch.dict(os.environ), mock.patch.object(world, "home", work.folder):
        at_work = real_cli(host)
        work.variables = os.environ | {VARIABLES[host]: str(work.home)}
    (world.bin / host).unlink()
    at_home = real_cli(host)
    for cli in (at_work, at_home):
        cli.script = [cli.answers({"rollout_summary": "A chat.", "rollout_slug": "chat", "facts": []})]
    world.session(PERSONAL, tool=host)
    work.end_unserved(work.session())
    world.afterword("drain")
    world.afterword("run")
    assert at_work.requests == []
    with work.shell():
        assert world.json("drain")["status"] == "completed"
    assert words_heard_by(at_home) == {PERSONAL}
    assert words_heard_by(at_work) == {WORK}


def words_heard_by(cli):
    return {words for words in (WORK, PERSONAL) for request in cli.requests if words in request.text}
