"""What later words take back leaves memory, unless it is a rule of the user's."""

import time

import pytest

from orchestrator.store.facts import fact_id
from tests.support.learning import hear, learn, proposal
from tests.support.memories import add, consolidate, injected, state
from tests.support.sessions import ran, said
from tests.support.world import files_holding

STAGING, DROPPED = "Merge into the staging branch first.", "we have dropped the staging branch"


def known(world, *texts, **traits):
    add(world, *texts, at=time.time() - 86_400, **traits)
    consolidate(world)


def take_back(world, **options):
    return hear(world, DROPPED, wrong=[(STAGING, DROPPED)], **options)


@pytest.mark.parametrize(
    "traits", [{}, {"source": "user", "kind": "habit"}, {"source": "user", "kind": "ask"}]
)
def test_it_leaves_with_its_reason_and_a_rollback_brings_it_back(world, traits):
    known(world, STAGING, **traits)
    before = state(world, STAGING), injected(world)
    take_back(world)
    assert (state(world, STAGING), injected(world)) == ("contradicted", [])
    assert DROPPED in world.afterword("why", fact_id(STAGING)).out
    assert world.json("history")[0]["cause"] == "correction"
    world.json("rollback")
    assert (state(world, STAGING), injected(world)) == before


def test_an_ask_that_a_rollback_brings_back_queues_no_consolidation(world):
    known(world, STAGING, source="user", kind="ask")
    take_back(world)
    world.json("rollback")
    assert (state(world, STAGING), world.json("status")["jobs"]) == ("pending", [])


def test_the_notice_names_a_habit_that_left_and_saying_it_again_brings_it_back(world):
    world.afterword("install", "claude")
    known(world, STAGING, source="user", kind="habit")
    take_back(world)
    assert STAGING in world.fire("SessionStart")["systemMessage"]
    learn(world, "ask", STAGING)
    assert injected(world)[0].startswith(f"{STAGING} (habit")


@pytest.mark.parametrize("kind", ["preference", "decision"])
def test_a_rule_stays_with_the_later_words_until_the_user_decides(world, kind):
    known(world, STAGING, source="user", kind=kind)
    take_back(world)
    assert injected(world) == [f'{STAGING} (The user said later: "{DROPPED}")']
    [item] = world.json("review", "list")
    assert (item["type"], item["objections"][0]["quote"]) == ("objection", DROPPED)
    assert DROPPED in world.afterword("review", "list").out
    world.json("review", "approve", item["id"])
    assert (state(world, STAGING), injected(world), world.json("review", "list")) == ("contradicted", [], [])


@pytest.mark.parametrize("how", ["rejected", "said again"])
def test_an_objection_ends_if_the_user_stands_by_the_rule(world, how):
    known(world, STAGING, source="user")
    take_back(world)
    if how == "rejected":
        world.json("review", "reject", world.json("review", "list")[0]["id"])
    else:
        learn(world, "preference", STAGING)
    assert (injected(world), world.json("review", "list")) == ([STAGING], [])


@pytest.mark.parametrize(("kind", "fate"), [("preference", "superseded"), ("ask", "live")])
def test_a_rule_leaves_for_a_successor_from_the_same_turn(world, kind, fate):
    known(world, STAGING, source="user")
    typed, new = (
        f"{DROPPED}, merge straight into main",
        "Merge straight into main; the staging branch is gone.",
    )
    hear(world, typed, facts=[proposal(kind, new, typed)], wrong=[(STAGING, DROPPED)])
    assert state(world, STAGING) == fate
    assert len(world.json("review", "list")) == (fate == "live")


@pytest.mark.parametrize(
    ("source", "turns", "quote", "reason"),
    [
        ("user", ["go", said(DROPPED)], DROPPED, "not_from_user"),
        ("user", ["rename the cart module"], "rename the cart module", "unrelated_to_quote"),
        ("assistant", ["go", ran("cat NOTES", DROPPED, 1)], DROPPED, "quote_from_outside"),
        ("assistant", ["go", ran("cat NOTES", DROPPED), said(DROPPED)], DROPPED, "quote_from_outside"),
    ],
)
def test_other_words_take_nothing_back(world, source, turns, quote, reason):
    known(world, STAGING, source=source)
    assert hear(world, *turns, wrong=[(STAGING, quote)])["rejected"] == {reason: 1}
    assert (injected(world), world.json("review", "list")) == ([STAGING], [])


def test_earlier_words_take_nothing_back(world):
    known(world, STAGING)
    assert take_back(world, start=time.time() - 5 * 86_400)["rejected"] == {"not_later": 1}


@pytest.mark.parametrize(("others", "fate"), [(3, "contradicted"), (4, "live")])
def test_a_list_that_is_mostly_guessed_takes_nothing_back(world, others, fate):
    texts = [STAGING, *(f"Service parcel{number} has its own queue." for number in range(others))]
    known(world, *texts, source="user", kind="habit")
    hear(world, DROPPED, wrong=[(text, DROPPED) for text in texts])
    assert [state(world, text) for text in texts] == [fate] + ["live"] * others
    assert world.json("review", "list") == []


def test_a_model_that_marks_everything_wrong_retires_three_at_most(world):
    texts = [f"Service parcel{number} has its own queue." for number in range(20)]
    known(world, *texts)
    session = world.session()
    for part in (texts[:2], texts[2:]):
        typed = [f"look at the queue of {text.split()[1]}" for text in part]
        hear(world, *typed, wrong=list(zip(part, typed, strict=True)), session=session)
    assert [state(world, text) for text in texts] == ["contradicted"] * 3 + ["live"] * 17
    assert {item["type"] for item in world.json("review", "list")} == {"objection"}


@pytest.mark.parametrize("source", ["user", "assistant"])
def test_rewinding_the_words_undoes_them(world, source):
    known(world, STAGING, source=source)
    session = world.session("look at the cart", said("Looked."))
    mark = session.last_id
    take_back(world, session=session)
    session.last_id = mark
    hear(world, "leave it for now", session=session)
    assert (injected(world), world.json("review", "list")) == ([STAGING], [])


@pytest.mark.parametrize("what", ["fact", "session"])
def test_forgetting_leaves_nothing_of_the_later_words(world, what):
    known(world, STAGING, source="user")
    session = world.session()
    take_back(world, session=session)
    world.json("forget", *([fact_id(STAGING)] if what == "fact" else ["--session", session.thread_id]))
    assert files_holding(world.data, "dropped the staging") == []


def test_a_remark_that_shares_one_word_with_a_successor_ends_no_rule(world):
    rule, typed = "Never push to main without asking.", "the main menu is broken on small screens"
    known(world, rule, source="user")
    hear(world, typed, facts=[proposal("preference", "Push to main freely.", typed)], wrong=[(rule, typed)])
    assert (state(world, rule), state(world, "Push to main freely.")) == ("live", "live")
