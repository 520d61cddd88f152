"""Cancellation and the result of `drain` do not depend on what the event log still holds."""

from contextlib import closing

from orchestrator.hook.data_dir import DataDir
from orchestrator.project import Project
from orchestrator.store import cancellations, events
from orchestrator.store.database import Database
from orchestrator.worker import drain


def flood_the_log(db):
    with db.transaction():
        for _ in range(events.MAX_EVENTS + 1):
            events.add(db, None, "injected", {})


def test_a_forgetting_calls_off_earlier_work_after_the_log_has_dropped_it(world):
    world.afterword("remember", "Deploy on Tuesdays.")
    project_id = Project.containing(world.project).id
    with closing(Database(world.data / "afterword.db")) as db:
        before = cancellations.mark(db)
        world.afterword("forget", world.facts()["Deploy on Tuesdays."]["id"], "--yes")
        flood_the_log(db)
        assert world.events("forgotten") == []
        assert cancellations.has_forgotten(db, before, project_id)
        assert not cancellations.has_forgotten(db, before, "another project")
        assert not cancellations.has_forgotten(db, cancellations.mark(db), project_id)


def test_drain_reports_work_that_the_log_dropped_before_drain_could_look(world, monkeypatch):
    world.agent()
    world.afterword("remember", "Deploy on Tuesdays.")
    ends_within = drain.Errand.ends_within
    with closing(Database(world.data / "afterword.db")) as db:

        def ends_and_is_followed_by_a_flood(worker, _seconds):
            has_ended = ends_within(worker, 120)
            flood_the_log(db)
            return has_ended

        monkeypatch.setattr(drain.Errand, "ends_within", ends_and_is_followed_by_a_flood)
        outcome = drain.drain(DataDir.locate(), db, Project.containing(world.project), None, print)
    assert world.events("completed") == []
    assert outcome.status == "completed"
