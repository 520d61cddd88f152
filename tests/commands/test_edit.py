"""`edit`, and the traits that `remember` gives."""

from unittest import mock

import pytest

from orchestrator.store.facts import Doubt, fact_id
from tests.recall.test_notice import shown
from tests.support.learning import hear, learn, proposal
from tests.support.memories import add, cite, entry, publish
from tests.support.world import files_holding

RULE, NEW, NOTE = "Never push to main.", "Never push to main or to release.", "The staging port is 8080."
ASK = "Open pull requests as drafts."
ID = fact_id(RULE)


def why(world, text):
    return world.json("why", fact_id(text))[0]


def traits(world, text):
    fact = world.facts()[text]
    return fact["applies_when"], bool(fact["pinned"]), bool(fact["private"])


def context(world):
    return world.afterword("context").out


@pytest.fixture(params=["filed", "pending", "remembered", "global"])
def scope(request, world):
    """The rule, in each of the places where one can stand. Returns the flags for `rollback`."""
    if request.param in ("filed", "pending"):
        add(world, RULE, source="user")
    if request.param == "filed":
        publish(world)
    flags = ["--global"] if request.param == "global" else []
    if request.param in ("remembered", "global"):
        world.json("remember", RULE, *flags)
    return flags


def test_traits_change_in_one_revision_and_roll_back_and_forth(world, scope):
    before = len(world.json("history", *scope))
    [edited] = world.json("edit", ID[:4], "--pin", "--private", "--when", "command: git push")
    assert (edited["revision"], edited["global"]) == (before + 1, bool(scope))
    assert traits(world, RULE) == ("command:git push", True, True)
    changes = ["applies when command:git push", "pinned", "private"]
    assert world.json("history", *scope)[0]["changes"] == [f"{cite(RULE)} {each}" for each in changes]
    assert [each["change"] for each in why(world, RULE)["edits"]] == changes
    world.json("edit", ID, "--no-pin", "--no-private", "--no-when")
    assert traits(world, RULE) == (None, False, False)
    world.json("rollback", *scope)
    assert traits(world, RULE) == ("command:git push", True, True)
    world.json("rollback", *scope)
    assert traits(world, RULE) == (None, False, False)
    assert RULE in context(world)
    world.json("rollback", before + 1, *scope)
    assert traits(world, RULE) == ("command:git push", True, True)


def test_a_retired_fact_leaves_and_a_rollback_brings_it_back(world, scope):
    assert world.json("edit", ID, "--retire")[0]["state"] == "deleted"
    assert RULE not in context(world)
    assert ID in world.afterword("history", len(world.json("history", *scope)), *scope).out
    assert "it is retired" in world.afterword("edit", ID, "--pin").err
    assert "preference, retired" in world.afterword("why", ID).out
    assert world.afterword("search", "--all", RULE).out.startswith(f"RETIRED: {RULE}")
    world.json("rollback", *scope)
    assert RULE in context(world)


def test_new_words_keep_the_traits_and_the_evidence(world, scope):
    world.json("edit", ID, "--pin", "--private", "--when", "command:git push")
    assert world.json("edit", ID, "--text", NEW)[0]["id"] == fact_id(NEW)
    assert traits(world, NEW) == ("command:git push", True, True)
    fact = why(world, NEW)
    assert (fact["times_said"], fact["superseded"]) == (2, [{"id": ID, "text": RULE}])
    assert (NEW in context(world), RULE in context(world)) == (True, False)
    world.json("rollback", *scope)
    assert (NEW in context(world), RULE in context(world)) == (False, True)


def test_new_words_stand_where_the_old_stood(world):
    add(world, NOTE, RULE, "The tests need Docker.")
    publish(world)
    before = world.handbook
    world.json("edit", ID, "--text", NEW)
    assert world.handbook == before.replace(entry(RULE), entry(NEW))
    world.json("edit", fact_id(NEW), "--text", RULE)
    assert world.handbook == before
    assert world.json("review", "list") == []


def test_words_that_memory_has_already_make_no_second_entry(world):
    add(world, RULE, NEW, source="user")
    publish(world)
    world.json("edit", ID, "--text", NEW)
    assert (world.handbook.count(NEW), RULE in world.handbook) == (1, False)


def test_another_spelling_keeps_the_id(world, scope):
    assert world.json("edit", ID, "--text", "NEVER push to main!")[0]["id"] == ID
    assert "NEVER push to main!" in context(world)
    world.json("rollback", *scope)
    assert RULE in context(world)
    assert why(world, RULE)["text"] == RULE


def test_an_entry_does_not_go_on_in_another_wording_of_the_same_rule(world):
    twin = "Do not ever push to main."
    add(world, twin, RULE, source="user")
    world.agent(consolidate=f"open('MEMORY.md', 'w').write({entry(RULE, twin)!r})")
    world.json("consolidate")
    assert entry(RULE, twin) in world.handbook
    assert twin in world.afterword("edit", ID, "--retire").out
    assert "push to main" not in context(world)


def test_a_fact_in_the_project_and_in_global_memory_changes_in_both(world):
    world.json("remember", RULE)
    world.json("remember", RULE, "--global")
    assert [each["global"] for each in world.json("edit", ID, "--retire")] == [False, True]
    assert RULE not in context(world)


def test_an_edit_that_changes_nothing_makes_no_revision(world):
    world.json("remember", RULE, "--pin")
    assert "Nothing was changed" in world.afterword("edit", ID, "--pin", "--text", RULE).out
    assert (len(world.json("history")), shown(world)) == (1, [])


@pytest.mark.parametrize(
    "when", ["", "always", "path:**", "path:*.*", "path:{*,a}", "path:../x", "path:~/x", "topic:" + "x" * 101]
)
def test_a_bad_when_is_refused_with_the_forms(world, when):
    world.json("remember", RULE)
    for command in (("edit", ID), ("remember", NEW)):
        ran = world.afterword(*command, "--when", when)
        assert ran.code == 2
        assert all(form in ran.err for form in ("path:GLOB", "command:WORDS", "topic:WORDS"))
    assert len(world.json("history")) == 1


@pytest.mark.parametrize(
    "flags", [[], ["--retire", "--pin"], ["--when", "topic:git", "--no-when"], ["--text", " ", "--pin"]]
)
def test_flags_that_make_no_sense_change_nothing(world, flags):
    world.json("remember", RULE)
    assert world.afterword("edit", ID, *flags).code == 2
    assert len(world.json("history")) == 1


def test_extraction_drops_a_glob_that_could_match_everything(world):
    hear(world, f"{RULE} See {{*,a}}/x.", facts=[proposal("preference", RULE, when="path:{*,a}")])
    assert traits(world, RULE)[0] is None


def test_a_fact_that_is_held_back_can_only_be_retired(world):
    add(world, NOTE, doubt=Doubt("from_outside", "8080", "output"))
    for flags in (["--pin"], ["--text", NEW]):
        assert "`afterword review`" in world.afterword("edit", fact_id(NOTE), *flags).err
    world.json("edit", fact_id(NOTE), "--retire")
    assert world.json("review", "list") == []
    world.json("rollback")
    assert [item["type"] for item in world.json("review", "list")] == ["untrusted"]


@pytest.mark.parametrize("kind", ["ask", "habit"])
def test_pinning_an_ask_or_a_habit_makes_it_a_rule(world, kind):
    add(world, ASK, source="user", kind=kind)
    if kind == "habit":
        publish(world)
    assert "made a rule" in world.afterword("edit", fact_id(ASK), "--pin").out
    assert f"- {ASK}\n" in context(world)
    assert world.afterword("export").out == f"## Preferences\n- {ASK}\n"
    world.json("rollback")
    assert (why(world, ASK)["kind"], why(world, ASK)["protected"]) == (kind, False)
    assert f"- {ASK}\n" not in context(world)


def test_a_reworded_habit_is_still_no_permission(world):
    world.configure(extract={"habit_sessions": 1})
    learn(world, "ask", ASK)
    world.json("edit", fact_id(ASK), "--text", "Open each PR as a draft.")
    assert "Open each PR as a draft. (habit: asked for in 1 session; offer it" in context(world)
    assert why(world, "Open each PR as a draft.")["receipts"][0]["quotes"][0]["text"] == ASK


def test_an_ask_is_reworded_only_into_a_rule(world):
    add(world, ASK, source="user", kind="ask")
    assert "--pin" in world.afterword("edit", fact_id(ASK), "--text", NEW).err
    assert world.json("edit", fact_id(ASK), "--text", NEW, "--pin")[0]["kind"] == "preference"
    assert NEW in context(world)


@pytest.mark.parametrize("verdict", ["dropped: stale", f"superseded by {cite('The staging port is 9090.')}"])
def test_no_agent_takes_a_pinned_fact_out(world, verdict):
    add(world, NOTE)
    publish(world)
    world.json("edit", fact_id(NOTE), "--pin")
    add(world, "The staging port is 9090.")
    world.agent(consolidate=f"file_all(); open('retired.md', 'w').write('- {cite(NOTE)} {verdict}')")
    assert world.json("consolidate")["status"] == "completed"
    assert world.afterword("remember", NEW, "--by-agent", "--replaces", fact_id(NOTE)).code == 2
    assert entry(NOTE) in world.handbook


def test_later_words_against_a_pinned_fact_wait_for_the_user(world):
    add(world, NOTE, at=1)
    world.json("edit", fact_id(NOTE), "--pin")
    words = "the staging port is gone now"
    hear(world, words, wrong=[(NOTE, words)])
    assert [item["type"] for item in world.json("review", "list")] == ["objection"]


def test_the_next_notice_names_what_was_edited_outside_a_terminal(world):
    world.json("remember", RULE)
    world.json("edit", ID, "--text", NEW)
    world.json("edit", fact_id(NEW), "--retire")
    reworded, retired = shown(world)
    assert f'"{RULE}" {cite(RULE)}: reworded. It now reads "{NEW}"' in reworded
    assert f'"{NEW}" {cite(NEW)}: retired. `afterword rollback 2` goes back' in retired


def test_an_edit_in_a_terminal_brings_no_notice(world):
    world.json("remember", RULE)
    with mock.patch("orchestrator.cli.control.is_interactive", return_value=True):
        world.json("edit", ID, "--retire")
    assert shown(world) == []


def test_forget_erases_what_edits_recorded(world):
    world.json("remember", RULE, "--when", "topic:zanzibar release")
    world.json("edit", ID, "--text", RULE.upper(), "--when", "topic:timbuktu")
    world.json("forget", ID)
    world.json("rollback", 1)
    for words in (RULE, RULE.upper(), "zanzibar", "timbuktu"):
        assert files_holding(world.data, words) == []


def test_remember_gives_traits_to_a_new_fact_and_to_a_known_one(world):
    world.json("remember", RULE, "--when", f"path:{world.project}/src/**", "--private")
    assert traits(world, RULE) == ("path:/src/**", False, True)
    world.json("remember", RULE, "--pin")
    assert traits(world, RULE) == ("path:/src/**", True, True)
    world.json("rollback")
    assert traits(world, RULE) == ("path:/src/**", False, True)


def test_an_agent_can_neither_pin_nor_narrow_the_users_rule(world):
    world.json("remember", RULE)
    assert "cannot pin" in world.afterword("remember", NOTE, "--by-agent", "--pin").err
    assert world.afterword("remember", RULE, "--by-agent", "--when", "topic:never").code == 2
    assert traits(world, RULE) == (None, False, False)
    world.json("remember", NOTE, "--by-agent", "--when", "topic:staging", "--private")
    assert traits(world, NOTE) == ("topic:staging", False, True)


def test_a_private_fact_that_was_rolled_back_is_private_when_it_returns(world):
    world.json("remember", RULE, "--private")
    world.json("rollback")
    world.json("remember", RULE)
    assert traits(world, RULE) == (None, False, True)


def test_new_words_get_the_check_only_with_consent(world):
    world.json("remember", RULE)
    world.json("enforce", ID, "--command", "git push", "--yes")
    check = why(world, RULE)["check"]
    advice = world.afterword("edit", ID, "--text", NEW).out
    assert "check" not in why(world, NEW)
    world.json(*advice.split("`afterword ")[1].partition("`")[0].split(), "--yes")
    assert why(world, NEW)["check"] == check
    world.json("rollback")
    assert why(world, RULE)["check"] == check


def test_a_pinned_fact_does_not_fade(world):
    add(world, NOTE, "The tests need Docker.")
    publish(world)
    world.sql("UPDATE facts SET used_at = 1")
    world.json("edit", fact_id(NOTE), "--pin")
    assert (NOTE in context(world), "Docker" in context(world)) == (True, False)
