"""Lines that code queues for the next session's notice."""

from contextlib import closing

from orchestrator.project import Project
from orchestrator.store import facts, notices
from orchestrator.store.database import Database
from tests.recall.test_notice import shown
from tests.support.world import files_holding

RULE = "Never deploy the bakery on a Friday, " + "whatever anybody says, " * 10


def database(world):
    return closing(Database(world.data / "afterword.db"))


def queue(world, subject, line, project_id=None, **options):
    world.json("remember", RULE)
    with database(world) as db:
        notices.add(db, project_id or Project.containing(world.project).id, subject, line, **options)


def shown_elsewhere(world):
    (world.folder / "blog").mkdir(exist_ok=True)
    return shown(world, world.folder / "blog")


def test_a_line_is_shown_once_and_only_in_its_project(world):
    queue(world, "a", "First.")
    queue(world, "b", "Second.")
    assert shown_elsewhere(world) == []
    assert shown(world) == ["Afterword: First.", "Second."]
    assert shown(world) == []
    assert files_holding(world.data / "recall", "First.") == []


def test_a_line_for_any_project_is_shown_by_the_first_that_starts(world):
    queue(world, "a", "Anywhere.", "global")
    assert shown_elsewhere(world) == ["Afterword: Anywhere."]
    assert shown(world) == []


def test_it_is_shown_where_recall_is_off(world):
    world.configure(recall={"enabled": False})
    queue(world, "a", "First.")
    assert shown(world) == ["Afterword: First."]


def test_a_subject_has_its_latest_line_and_can_come_again(world):
    queue(world, "a", "Old.")
    queue(world, "a", "New.")
    assert shown(world) == ["Afterword: New."]
    queue(world, "a", "New.")
    assert shown(world) == ["Afterword: New."]


def test_a_subject_can_be_told_once_ever(world):
    queue(world, "a", "Hint.", once=True)
    assert shown(world) == ["Afterword: Hint."]
    queue(world, "a", "Hint.", once=True)
    assert shown(world) == []


def test_a_line_cannot_steer_the_terminal(world):
    queue(world, "a", "\x1b[2JOne\r\nline\x07\u202e.")
    assert shown(world) == ["Afterword: One line."]


def test_many_lines_are_spread_over_sessions_and_the_oldest_that_was_shown_goes_first(world, monkeypatch):
    monkeypatch.setattr(notices, "MAX_ROWS", 13)
    queue(world, "waiting", "Elsewhere.", "other-project")
    for number in range(12):
        queue(world, str(number), f"Line {number}.")
    assert len(shown(world)) == 10
    assert shown(world) == ["Afterword: Line 10.", "Line 11."]
    queue(world, "last", "Last.")
    assert {row["subject"] for row in world.sql("SELECT * FROM notices")} == {
        *("waiting", "last", *map(str, range(1, 12)))
    }


def test_forget_erases_a_line_that_quotes_only_a_part_of_the_fact(world):
    id_ = world.json("remember", RULE)["id"]
    with database(world) as db:
        fact = facts.get(db, Project.containing(world.project).id, id_)
        notices.add(db, "global", "a", f"About {notices.named(fact)}.")
    world.json("status")
    assert files_holding(world.data / "recall", "About ")
    world.json("forget", id_)
    assert files_holding(world.data, "deploy the bakery") == []
    assert shown(world) == []
