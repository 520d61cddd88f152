"""Close entries and `--replaces`, in `remember` and `review approve`."""

import pytest

from orchestrator.store.facts import Doubt, fact_id
from orchestrator.transcripts.agent_notes import note_of_command
from tests.support.memories import add, cite, injected, publish, state, typing

OLD, EVERYWHERE, OTHER = "We deploy to Heroku.", "Deploy only from main.", "Sign commits."
NEW, HELD = "We deploy to Fly now, Heroku is gone.", "Deploy with `fly deploy`."


@pytest.fixture(autouse=True)
def known(world):
    add(world, OLD, OTHER, source="user")
    publish(world)
    world.json("remember", "--global", EVERYWHERE)
    add(world, HELD, doubt=Doubt("from_outside", "fly deploy", "output"))


@pytest.fixture(params=["remember", "approve"])
def command(request):
    return ["remember", NEW] if request.param == "remember" else ["review", "approve", fact_id(HELD)]


def report_of(world, *arguments):
    printed = world.json(*arguments)
    return printed[0] if isinstance(printed, list) else printed


def test_close_entries_are_listed_global_ones_too(world, command):
    close = report_of(world, *command)["close"]
    assert [(each["text"], each["global"]) for each in close] == [(OLD, False), (EVERYWHERE, True)]


def test_they_are_printed_with_their_ids_and_nothing_leaves_unasked(world, command):
    listed = f"Close entries:\n  {cite(OLD)} {OLD}\n  {cite(EVERYWHERE)} {EVERYWHERE} (in every project)\n"
    assert listed in world.afterword(*command).out
    assert {OLD, EVERYWHERE, OTHER} <= set(injected(world))


def test_review_show_lists_them_before_the_verdict(world):
    assert f"Close entries:\n  {cite(OLD)}" in world.afterword("review", "show", fact_id(HELD)).out


def test_the_named_entry_is_superseded_and_no_other(world, command):
    report = report_of(world, *command, "--replaces", fact_id(OLD)[:4])
    assert [each["text"] for each in report["replaced"]] == [OLD]
    assert [each["text"] for each in report["close"]] == [EVERYWHERE]
    assert world.facts()[OLD]["superseded_by"] == report["id"]
    assert set(injected(world)) - {NEW} == {EVERYWHERE, OTHER}


def test_one_rollback_undoes_it(world, command):
    before = injected(world)
    world.json(*command, "--replaces", fact_id(OLD), "--replaces", fact_id(OTHER))
    world.json("rollback")
    assert injected(world) == before


def test_a_global_entry_leaves_every_project_and_can_be_brought_back(world, command):
    printed = world.afterword(*command, "--replaces", fact_id(EVERYWHERE)).out
    assert f"It replaces:\n  {cite(EVERYWHERE)} {EVERYWHERE} (in every project)" in printed
    assert injected(world, "--project", world.home) == []
    world.json("rollback", "--global")
    assert injected(world, "--project", world.home) == [EVERYWHERE]


def test_a_global_rule_can_replace_the_projects(world):
    world.json("remember", "--global", NEW, "--replaces", fact_id(OLD))
    assert injected(world) == [OTHER, NEW, EVERYWHERE]


def test_the_command_can_be_repeated_with_replaces(world):
    world.json("remember", NEW)
    world.json("remember", NEW, "--replaces", fact_id(OLD))
    assert injected(world) == [NEW, OTHER, EVERYWHERE]


def test_a_replaced_rule_that_was_never_filed_comes_back_with_a_rollback(world):
    add(world, "Fresh.", source="user")
    world.json("remember", NEW, "--replaces", fact_id("Fresh."))
    world.json("rollback")
    assert injected(world) == ["Fresh.", OTHER, OLD, EVERYWHERE]


def test_a_rollback_to_before_a_replaced_rule_was_remembered_does_not_bring_it_back(world):
    world.json("remember", "Short-lived.")
    world.json("remember", NEW, "--replaces", fact_id("Short-lived."))
    world.json("rollback", 1)
    assert injected(world) == [OTHER, OLD, EVERYWHERE]


def twins():
    """Two texts whose ids start with the same four digits."""
    seen = {}
    for number in range(70_000):
        text = f"Rule {number}."
        if (first := seen.setdefault(fact_id(text)[:4], text)) != text:
            return first, text
    raise AssertionError("Four digits have only 65,536 values.")


@pytest.mark.parametrize(
    ("reference", "cause"),
    [
        ("ffffff", "No fact here has the id 'ffffff'"),
        ("Heroku", f"Did you mean:\n  {fact_id(OLD)}"),
        (fact_id(twins()[0])[:4], "is the start of several ids"),
        (fact_id("Gone."), "is not in memory: it is superseded"),
        (fact_id("Planted."), "is not in memory: it is untrusted"),
    ],
    ids=["unknown", "words", "ambiguous", "retired", "untrusted"],
)
def test_a_bad_id_is_named_and_nothing_changes(world, command, reference, cause):
    add(world, "Gone.", *twins())
    add(world, "Planted.", doubt=Doubt("unrelated_to_quote", "ok"))
    publish(world, {"Gone.": OTHER})
    before = world.facts()
    result = world.afterword(*command, "--replaces", fact_id(OTHER), "--replaces", reference)
    assert result.code == 2
    assert cause in result.err
    assert world.facts() == before


def test_a_fact_cannot_replace_itself(world):
    assert "cannot replace itself" in world.afterword("remember", OLD, "--replaces", fact_id(OLD)).err


@pytest.mark.parametrize("words", [["reject", fact_id(HELD)], ["list"], ["approve", "aaaa", "bbbb"]])
def test_replaces_goes_only_with_approving_one_item(world, words):
    assert (
        "`review approve` and one item" in world.afterword("review", *words, "--replaces", fact_id(OLD)).err
    )


@pytest.mark.parametrize("text", [OLD, EVERYWHERE])
def test_an_agent_cannot_replace_the_users_words(world, text):
    assert world.afterword("remember", "--by-agent", NEW, "--replaces", fact_id(text)).code == 2
    assert injected(world) == [OTHER, OLD, EVERYWHERE]


def test_an_agent_can_replace_its_own_note(world):
    note = world.json("remember", "--by-agent", "The port is 80.")
    world.json("remember", "--by-agent", "The port is 8080.", "--replaces", note["id"])
    assert state(world, "The port is 80.") == "superseded"


def test_the_option_is_no_part_of_an_agents_note():
    assert note_of_command('afterword remember --by-agent "Use pnpm." --replaces 1a2b').text == "Use pnpm."


@pytest.mark.parametrize(("typed", "expected"), [(fact_id(OLD)[:4], "superseded"), ("", "live")])
def test_in_a_terminal_review_asks_what_a_fact_replaces(world, typed, expected):
    with typing(f"y\n{typed}\n"):
        world.afterword("review")
    assert world.facts()[HELD]["trusted"]
    assert state(world, OLD) == expected
