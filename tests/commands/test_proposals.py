"""A rule that was said for all projects."""

import pytest

from orchestrator.store.facts import fact_id
from tests.recall.test_notice import shown
from tests.support.learning import learn

RULE = "In all my projects, write commit messages in English."
ID = fact_id(RULE)


@pytest.fixture
def blog(world):
    learn(world, "preference", RULE, scope="global")
    (world.folder / "blog").mkdir()
    return world.folder / "blog"


def test_the_next_notice_in_any_project_names_it_once(world, blog):
    [line] = shown(world, blog)
    assert f'"{RULE}" [f:{ID}]' in line
    assert f"`afterword review approve {ID}`" in line
    assert RULE not in "".join(shown(world))


def test_it_is_approved_from_another_project(world, blog):
    [item] = world.json("review", "list", "--project", blog)
    assert (item["type"], item["project"]) == ("global", str(world.project))
    assert item["receipts"][0]["quotes"][0]["text"] == RULE
    assert f"said in {world.project}" in world.afterword("review", "list", "--project", blog).out
    world.json("review", "approve", ID, "--project", blog)
    assert RULE in world.afterword("context", "--project", blog).out
    assert world.json("review", "list") == []
    assert shown(world, blog) == []


def test_rejected_from_another_project_it_stays_where_it_was_said(world, blog):
    world.json("review", "reject", ID, "--project", blog)
    assert world.json("review", "list") == world.json("review", "list", "--project", blog) == []
    assert RULE in world.afterword("context").out
    assert RULE not in world.afterword("context", "--project", blog).out


def test_one_that_has_left_is_not_named(world, blog):
    world.json("rollback", 0)
    assert shown(world, blog) == []


def test_once_approved_it_is_listed_once_as_sessions_get_it(world, blog):
    world.json("review", "approve", ID)
    listed = world.afterword("list").out
    assert (listed.count(RULE), world.afterword("context").out.count(RULE)) == (1, 1)
    assert "(1)\n" in listed and ", global: " in listed
