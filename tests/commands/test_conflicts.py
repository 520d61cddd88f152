"""Possible conflicts: where they show, how the user settles them, and when they end."""

import time
from pathlib import Path

import pytest

from orchestrator.store import conflicts
from orchestrator.store.facts import fact_id
from tests.support.memories import add, cite, entry, injected, memory_of, publish, state, typing
from tests.support.world import files_holding

OLD, NEW = "Deploy to Heroku on Fridays.", "Ship to Fly."
NOTED = f'{OLD} (This may conflict with a newer entry: "{NEW}")'


def add_conflict(world, older=OLD, newer=NEW):
    with memory_of(world) as memory:
        conflicts.add(memory.db, memory.project.id, [conflicts.Conflict(fact_id(older), fact_id(newer))])


def waiting(world):
    return [(item["older"]["text"], item["newer"]["text"]) for item in world.json("review")]


def merge(world, *texts):
    """Make one entry of the facts, in the first one's words."""
    with memory_of(world) as memory:
        files = {"MEMORY.md": entry(*texts), "memory_summary.md": entry(*texts)}
        memory.commit(files, cause="consolidate", author="fake")


@pytest.fixture
def conflict(world):
    add(world, OLD, NEW, source="user")
    publish(world)
    add_conflict(world)
    return world.json("review")[0]["id"]


def test_review_lists_both_facts_with_their_ids(world, conflict):
    assert [line.split() for line in world.afterword("review").out.splitlines()[:2]] == [
        f"{conflict} conflict older {cite(OLD)} {OLD}".split(),
        f"newer {cite(NEW)} {NEW}".split(),
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_a_rule_that_negates_a_part_of_another_is_one_whichever_came_first(world, order):
    rules = ("Use pnpm, never npm.", "Use npm.")[::order]
    for rule in rules:
        add(world, rule, source="user")
        world.json("consolidate", "--agent", "builtin")
    assert waiting(world) == [rules]


def test_status_counts_it(world, conflict):
    assert "1 item, counting 1 possible conflict;" in world.afterword("status").out
    assert world.json("status")["conflicts"] == 1


def test_the_page_shows_it(world, conflict):
    page = Path(world.afterword("view").out.strip()).read_text()
    assert f'{OLD}<br><span class="meta">and, newer:</span> {NEW}' in page


def test_sessions_get_both_and_are_told_which_is_newer(world, conflict):
    assert injected(world) == [NEW, NOTED]


def test_only_the_users_words_cast_doubt_on_the_users(world):
    add(world, OLD, source="user")
    world.json("remember", "--by-agent", NEW)
    add_conflict(world)
    assert injected(world) == [
        OLD,
        f'{NEW} (This may conflict with the user\'s older words, which outrank it: "{OLD}")',
    ]


def test_an_entry_in_several_conflicts_is_told_with_the_latest(world, conflict):
    add(world, "Ship by hand.", source="user")
    add_conflict(world, OLD, "Ship by hand.")
    assert injected(world)[-1] == f'{OLD} (This may conflict with a newer entry: "Ship by hand.")'


def test_many_conflicts_do_not_crowd_out_the_rules(world):
    rules, remark = [f"Keep module {number} free of side effects." for number in range(60)], "Ports. " * 28
    add(world, *rules, remark.strip(), source="user")
    publish(world)
    for rule in rules:
        add_conflict(world, rule, remark.strip())
    assert [line.partition(" (This may")[0] for line in injected(world)][1:] == rules[::-1]
    assert len(waiting(world)) == 60


def test_a_conflict_in_global_memory_is_told_in_a_project(world):
    world.json("remember", "Sign commits.")
    world.json("remember", "--global", NEW)
    world.json("remember", "--global", OLD, "--replaces", fact_id(NEW))
    world.json("remember", "--global", NEW)
    assert injected(world) == ["Sign commits.", NEW, NOTED]
    world.json("review", "approve", "--global", world.json("review", "--global")[0]["id"])
    assert injected(world) == ["Sign commits.", NEW, OLD]


def test_saying_the_older_again_makes_it_the_newer(world, conflict):
    add(world, OLD, source="user")
    add_conflict(world, NEW, OLD)
    assert waiting(world) == [(NEW, OLD)]
    assert world.json("review")[0]["id"] == conflict


@pytest.mark.parametrize("verdict", ["approve", "reject"])
def test_keeping_both_settles_it_for_good(world, conflict, verdict):
    assert world.afterword("review", verdict, conflict).out == f"Settled {conflict}. Both stay.\n"
    add_conflict(world)
    add_conflict(world, NEW, OLD)
    assert waiting(world) == []
    assert injected(world) == [NEW, OLD]


@pytest.mark.parametrize(("kept", "leaving"), [(OLD, NEW), (NEW, OLD)])
def test_keeping_one_supersedes_the_other(world, conflict, kept, leaving):
    [report] = world.json("review", "approve", conflict, "--replaces", fact_id(leaving)[:6])
    assert [each["text"] for each in report["replaced"]] == [leaving]
    assert injected(world) == [kept]
    assert world.facts()[leaving]["superseded_by"] == fact_id(kept)
    assert waiting(world) == []


@pytest.mark.parametrize("leaving", [[OLD, NEW], ["A third rule."]])
def test_only_one_of_its_own_facts_can_leave(world, conflict, leaving):
    add(world, "A third rule.", source="user")
    result = world.afterword(
        "review", "approve", conflict, *(f"--replaces={fact_id(text)}" for text in leaving)
    )
    assert result.code == 2
    assert f"either {fact_id(OLD)} or {fact_id(NEW)}" in result.err
    assert waiting(world) == [(OLD, NEW)]


@pytest.mark.parametrize("choice", [[], ["--replaces", fact_id(OLD)]], ids=["both", "one"])
def test_settling_is_a_revision_that_can_be_undone_and_redone(world, conflict, choice):
    world.json("review", "approve", conflict, *choice)
    assert world.json("history")[0]["cause"] == "review"
    world.json("rollback")
    assert injected(world) == [NEW, NOTED]
    world.json("rollback", 2)
    assert waiting(world) == []


def test_a_verdict_holds_just_where_its_revision_is_in_effect(world, conflict):
    world.json("review", "approve", conflict)
    world.json("remember", "Another rule.")
    world.json("rollback")
    assert waiting(world) == []
    world.json("rollback")
    world.json("remember", "A third rule.")
    world.json("rollback")
    assert waiting(world) == [(OLD, NEW)]


@pytest.mark.parametrize("text", [OLD, NEW])
def test_it_ends_when_either_fact_leaves(world, conflict, text):
    (world.root / "MEMORY.md").write_text(world.handbook.replace(entry(text), ""))
    assert waiting(world) == []
    assert injected(world) == list({OLD, NEW} - {text})


def test_it_ends_when_the_two_become_one_entry(world, conflict):
    merge(world, NEW, OLD)
    assert waiting(world) == []


@pytest.mark.parametrize("is_settled", [False, True])
@pytest.mark.parametrize("text", [OLD, NEW])
def test_forget_leaves_no_trace_of_it(world, conflict, text, is_settled):
    if is_settled:
        world.json("review", "approve", conflict)
    world.json("forget", cite(text))
    assert world.sql("SELECT * FROM conflicts") == []
    assert files_holding(world.data, text) == []


@pytest.mark.parametrize(
    ("typed", "left"), [("o", [OLD]), ("new", [NEW]), ("yes\nn\nb", [NEW, OLD]), ("", [NEW, NOTED])]
)
def test_in_a_terminal_it_asks_which_to_keep(world, conflict, typed, left):
    with typing(f"{typed}\n"):
        assert "Which do you keep? older, newer, both" in world.afterword("review").out
    assert injected(world) == left


def test_in_a_terminal_it_names_the_fact_that_left(world, conflict):
    with typing("newer\n"):
        assert f"Retired:\n  {cite(OLD)} {OLD}\n" in world.afterword("review").out


@pytest.mark.parametrize("is_in_a_session", [False, True])
def test_a_rule_that_is_said_again_comes_back_as_newer_than_its_successor(world, is_in_a_session):
    add(world, "Sign commits.", OLD, "Deploy to Render.", NEW, source="user", at=time.time() - 60)
    publish(world, {OLD: "Deploy to Render.", "Deploy to Render.": NEW})
    if is_in_a_session:
        add(world, OLD, source="user")
    else:
        world.json("remember", OLD)
    assert sorted(injected(world)) == [
        OLD,
        f'{NEW} (This may conflict with a newer entry: "{OLD}")',
        "Sign commits.",
    ]
    assert waiting(world) == [(NEW, OLD)]


def test_retiring_a_fact_that_was_in_no_file_yet_can_be_undone_and_redone(world):
    add(world, OLD, NEW, source="user")
    publish(world, {OLD: NEW})
    add(world, OLD, source="user")
    world.json("review", "approve", world.json("review")[0]["id"], "--replaces", fact_id(OLD))
    states = [state(world, OLD)]
    for target in (1, 2, 1):
        world.json("rollback", target)
        states.append(state(world, OLD))
    assert states == ["superseded", "pending", "superseded", "pending"]


def test_a_rule_that_lost_its_words_in_a_merge_has_them_back_once_it_is_said_again(world):
    add(world, OLD, "Sign commits.", NEW, source="user")
    publish(world)
    merge(world, NEW, OLD, "Sign commits.")
    add(world, OLD, source="user")
    assert injected(world) == [OLD, NEW]
