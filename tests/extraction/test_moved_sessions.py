"""Each turn belongs to the project in which it was said."""

import shutil

import pytest

from orchestrator.worker.spool import Intake
from tests.support.memories import cite
from tests.support.moments import once_after
from tests.support.sessions import said
from tests.support.world import make_repository, wait_for

HERE, THERE, BACK = "Rule: one for the shop.", "Rule: one for the blog.", "Rule: another for the shop."


@pytest.fixture
def blog(world):
    world.agent()
    return make_repository(world.folder / "blog")


def move(session, folder):
    session.cwd = str(folder)
    if type(session).__name__ == "Codex":
        return session.write(session.record("turn_context", cwd=session.cwd))
    return session.write({"type": "relocated", "relocatedCwd": session.cwd})


def moved_session(world, blog, host="claude"):
    return move(world.session(HERE, said("Yes."), tool=host), blog).add(THERE, said("Yes."))


def rules_of(world, folder):
    context = world.json("context", "--project", folder)["context"]
    return [rule for rule in (HERE, THERE, BACK) if rule in context]


@pytest.mark.parametrize("host", ["claude", "codex"])
@pytest.mark.parametrize("comes_back", [False, True])
def test_each_project_gets_its_own_turns_once(world, blog, host, comes_back):
    session = moved_session(world, blog, host)
    if comes_back:
        move(session, world.project).add(BACK, said("Yes."))
    assert world.json("run", session.path)["status"] == "completed"
    assert rules_of(world, world.project) == ([HERE, BACK] if comes_back else [HERE])
    assert THERE in (world.root_of(blog) / "MEMORY.md").read_text()
    assert rules_of(world, blog) == [THERE]
    assert world.json("run", "--all")["status"] == "idle"
    assert len(world.prompts("extract")) == 2


def test_a_run_in_the_later_project_finds_the_session(world, blog):
    moved_session(world, blog)
    world.json("run", "--project", blog)
    assert list(world.facts()) == [THERE]


@pytest.mark.parametrize("by_hook", [False, True])
@pytest.mark.parametrize(("off", "read"), [("blog", HERE), ("shop", THERE)])
def test_turns_said_where_capture_is_off_are_never_sent(world, blog, off, read, by_hook):
    world.configure(projects={str(world.folder / off): {"capture": {"enabled": False}}})
    world.afterword("install", "claude")
    session = moved_session(world, blog)
    if by_hook:
        world.fire("SessionEnd", session)
        world.settle()
    else:
        world.json("run", session.path)
    [prompt] = world.prompts("extract")
    assert [rule for rule in (HERE, THERE) if rule in prompt] == [read]


def test_a_job_that_another_process_has_just_queued_gets_only_its_own_turns(world, blog):
    world.agent(f"sys.exit(1) if {THERE!r} in prompt and not (shared / 'works').exists() else reply()")

    def another_process_leaves_the_later_job():
        session = move(moved_session(world, blog), world.project).add(BACK, said("Yes."))
        world.spawn("run", session.path).communicate()
        world.sql("UPDATE jobs SET state = 'queued' WHERE reason IS NOT NULL")
        (world.agent_dir / "works").touch()

    with once_after(Intake, "catch_up", another_process_leaves_the_later_job):
        world.afterword("watch", "--once")
    assert rules_of(world, world.project) == [HERE, BACK]
    assert rules_of(world, blog) == [THERE]


def test_forcing_a_project_does_not_read_where_capture_is_off(world, blog):
    world.configure(capture={"exclude": [str(blog)]})
    world.json("run", moved_session(world, blog).path, "--project", world.project)
    assert list(world.facts()) == [HERE]


def test_a_plain_subfolder_is_no_other_project(world):
    world.agent()
    (world.project / "src").mkdir()
    world.json("run", moved_session(world, world.project / "src").path)
    assert rules_of(world, world.project) == [HERE, THERE]


def test_a_repository_inside_the_project_does_not_take_its_rules(world):
    world.agent()
    make_repository(world.project)
    world.json("run", moved_session(world, make_repository(world.project / "vendor/lib")).path)
    assert rules_of(world, world.project) == [HERE, THERE]


def test_what_was_read_and_forgotten_for_the_first_project_stays_so(world, blog):
    session = moved_session(world, blog)
    world.json("run", session.path, "--project", world.project)
    world.json("forget", cite(THERE))
    world.json("run", session.path)
    assert rules_of(world, blog) == []
    assert len(world.prompts("extract")) == 1


def test_two_files_with_one_session_id_are_read_in_turn(world):
    world.agent("time.sleep(0.3); reply()")
    folder = world.folder / "copies"
    folder.mkdir()
    for number, rule in enumerate((HERE, BACK)):
        shutil.move(world.session(rule, thread_id="same").path, folder / f"{number}.jsonl")
    assert world.json("run", folder)["status"] == "completed"
    assert rules_of(world, world.project) == [HERE, BACK]


def test_a_projects_first_job_during_a_live_reading_does_not_stop_the_worker(world, blog):
    world.agent("signal_and_wait(); reply()")
    world.configure(capture={"every_n_turns": 1}, extract={"boundary_tokens": 0})
    world.afterword("install", "claude")
    world.fire("Stop", world.session(HERE, said("Yes.")))
    wait_for((world.agent_dir / "running").exists)
    world.afterword("remember", THERE, "--project", blog)
    (world.agent_dir / "go").touch()
    world.settle()
    assert world.json("status")["last_error"] is None
    assert THERE in (world.root_of(blog) / "MEMORY.md").read_text()
