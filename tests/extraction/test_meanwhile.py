"""What happens between the choice of a session and the reading of its last part counts."""

import os
from unittest import mock

import pytest

from orchestrator.agents.launcher import Launcher
from orchestrator.extraction.eligibility import Eligibility
from orchestrator.worker.by_hand import ScheduleByHand
from orchestrator.worker.schedule import BackgroundSchedule
from orchestrator.worker.spool import Intake
from tests.support.moments import once_after
from tests.support.sessions import said
from tests.support.world import make_repository

COMMANDS = [["run"], ["run", "--since", "9d"], ["watch", "--once"]]
STEPS = [turn for number in range(6) for turn in (f"Step {number}. " + "Go on. " * 300, said("Done."))]


@pytest.fixture(autouse=True)
def hooked(world):
    world.agent()
    world.configure(extract={"chunk_tokens": 2000}, capture={"min_idle_minutes": 0})
    (make_repository(world.project) / "payroll").mkdir()
    world.afterword("install", "claude")


@pytest.fixture
def long_session(world):
    return world.session(*STEPS, cwd=world.project / "payroll")


def resume_in_private(world, session):
    with mock.patch.dict(os.environ, AFTERWORD_PRIVATE="1"):
        world.fire("UserPromptSubmit", session)


CHANGES = {
    "private": resume_in_private,
    "capture off": lambda world, session: world.configure(capture={"enabled": False}),
    "folder excluded": lambda world, session: world.configure(capture={"exclude": [session.cwd]}),
}


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
@pytest.mark.parametrize("change", CHANGES)
def test_no_further_part_is_sent_once_the_user_keeps_a_session_out(world, long_session, command, change):
    with once_after(Launcher, "call", lambda: CHANGES[change](world, long_session)):
        world.afterword(*command)
    assert len(world.prompts("extract")) == 1


def test_excluding_a_folder_that_the_session_moved_into_counts_too(world):
    session = world.session(*STEPS[:2])
    session.cwd = str(world.project / "payroll")
    session.add(*STEPS[2:])
    with once_after(Launcher, "call", lambda: world.configure(capture={"exclude": [session.cwd]})):
        world.afterword("watch", "--once")
    assert len(world.prompts("extract")) == 1
    assert world.json("status")["jobs"] == []


def test_an_upgrade_under_a_worker_does_not_make_it_start_over_and_over(world):
    link = world.folder / "current"
    world.configure(projects={str(link): {"capture": {"enabled": False}}})
    world.session("Rule one is this.")
    with (
        mock.patch("orchestrator.extraction.recheck.settings_mark", return_value="with new defaults"),
        mock.patch.object(BackgroundSchedule, "goes_on_after_cancellation", return_value=False),
        once_after(Intake, "take_spool", lambda: link.symlink_to(world.project)),
    ):
        world.afterword("watch", "--once")
    assert world.events("cancelled") == []


@pytest.mark.parametrize("settings", ["budget: {runs_per_day: 99}", "capture: ["])
def test_other_changes_of_the_settings_do_not_stop_a_run(world, long_session, settings):
    with once_after(Launcher, "call", lambda: (world.data / "config.yaml").write_text(settings)):
        assert world.json("extract")["status"] == "completed"
    assert "Step 5." in "".join(world.prompts("extract")[1:])


def test_a_session_that_turns_private_before_its_turn_is_not_sent(world, long_session):
    with once_after(ScheduleByHand, "due_sessions", lambda: resume_in_private(world, long_session)):
        assert world.afterword("run").code == 130
    assert world.prompts("extract") == []
    assert world.json("run")["status"] == "idle"


def test_input_that_arrives_while_a_job_is_found_to_be_done_is_read(world):
    session = world.session("Rule one is this.")
    world.afterword("run")
    world.sql("UPDATE jobs SET state = 'queued' WHERE stage = 'extract'")

    def another_worker_takes_the_end():
        session.add("Rule two is that.")
        world.configure(budget={"runs_per_day": 0})
        world.fire("SessionEnd", session)
        world.settle()
        world.sql("UPDATE jobs SET state = 'queued' WHERE stage = 'extract'")
        world.configure(budget={"runs_per_day": 99})

    with (
        mock.patch.object(Intake, "catch_up"),
        once_after(Eligibility, "is_unchanged_since_read", another_worker_takes_the_end),
    ):
        world.afterword("watch", "--once")
    assert "Rule two is that." in world.facts()
