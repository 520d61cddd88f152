"""What the next session tells the user about changes to memory."""

import pytest

from orchestrator.hook import notices, snapshots
from orchestrator.hook.data_dir import DataDir
from orchestrator.store.facts import Doubt
from tests.support.memories import add, cite, publish
from tests.support.world import files_holding

OLD, NEW = "Use testify in Go tests.", "Never use testify in Go tests."
NAMED = f'- "{OLD}" {cite(OLD)} gave way to "{NEW}" {cite(NEW)}'


def shown(world, project=None):
    """The lines that a session which starts now shows the user."""
    world.json("status")
    data_dir, root = DataDir.at(world.data), str(project or world.project)
    return notices.notice(data_dir, root, snapshots.load(data_dir, root)).splitlines()


@pytest.fixture
def reversed_rule(world):
    add(world, OLD, source="user")
    publish(world)
    shown(world)
    add(world, NEW, source="user")
    publish(world, {OLD: NEW})


def test_a_rule_that_left_is_named_with_its_successor(world, reversed_rule):
    assert shown(world) == [
        "Afterword: Memory was updated: 1 fact added, 1 retired. See `afterword history 2`.",
        "These words of yours no longer hold. Say one again to bring it back.",
        NAMED,
    ]


def test_a_later_consolidation_does_not_hide_it(world, reversed_rule):
    world.json("status")
    add(world, "The port is 8080.")
    publish(world)
    lines = shown(world)
    assert lines[0] == "Afterword: Memory was updated: 2 facts added, 1 retired. See `afterword history`."
    assert NAMED in lines


def test_it_is_named_only_once(world, reversed_rule):
    shown(world)
    add(world, "The port is 8080.")
    publish(world)
    assert shown(world) == [
        "Afterword: Memory was updated: 1 fact added, 0 retired. See `afterword history 3`."
    ]


def test_a_rule_that_left_before_it_was_ever_filed_counts_too(world):
    add(world, OLD, NEW, source="user")
    publish(world, {OLD: NEW})
    lines = shown(world)
    assert "1 fact added, 1 retired" in lines[0]
    assert NAMED in lines


def test_each_of_many_rules_is_named(world):
    successors = {f"Old rule {number}.": f"New rule {number}." for number in range(25)}
    citations = add(world, *successors, *successors.values(), source="user")
    publish(world, successors)
    text = "\n".join(shown(world))
    assert [citation for citation in citations if citation not in text] == []


def test_a_fact_that_was_not_the_users_is_counted_but_not_named(world):
    add(world, OLD, NEW)
    publish(world, {OLD: NEW})
    assert shown(world) == [
        "Afterword: Memory was updated: 1 fact added, 1 retired. See `afterword history 1`."
    ]


def test_what_the_user_has_undone_is_not_told(world, reversed_rule):
    world.json("rollback")
    assert shown(world) == []


def test_a_rule_that_was_said_again_is_not_named(world, reversed_rule):
    world.json("remember", OLD)
    assert NAMED not in shown(world)


@pytest.mark.parametrize("text", [OLD, NEW])
def test_forgotten_words_leave_the_notice(world, reversed_rule, text):
    world.json("forget", cite(text))
    assert files_holding(world.data, text) == []


def test_what_waits_in_review_is_counted_once_each_time_that_it_changes(world):
    held_back = Doubt("unrelated_to_quote", "Hello.")
    first, second = add(world, OLD, "The port is 8080.", doubt=held_back)
    world.json("status")
    world.json("review", "reject", first)
    assert shown(world) == ["Afterword: `afterword review` has 1 item for you to decide on."]
    world.json("remember", "Keep commits small.")
    assert shown(world) == []

    (third,) = add(world, NEW, doubt=held_back)
    world.json("status")
    world.json("review", "reject", second, third)
    assert shown(world) == []
