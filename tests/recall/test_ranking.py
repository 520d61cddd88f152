"""What a session starts with when memory is larger than its room."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.hook.blocks import fitting
from tests.support.hooked import Pane
from tests.support.memories import add, injected, publish

DAY = 86_400
PITFALL = "The e2e suite hangs without Docker; start it first."


def rules(world, number=55, **traits):
    texts = [f"Rule {each:03} {'is rather long ' * 11}and ends here." for each in range(number)]
    add(world, *texts, source="user", **traits)
    return texts


def listed(world, *flags):
    return {each["text"]: each for each in world.json("list", *flags)}


@pytest.mark.parametrize("symptom", [None, "Cannot connect to the Docker daemon"])
def test_55_rules_do_not_crowd_out_a_new_pitfall_or_a_decision(world, symptom):
    texts = rules(world)
    add(world, "We keep sessions in Redis.")
    add(world, PITFALL, kind="pitfall", symptom=symptom)
    publish(world)
    world.afterword("install", "claude")
    told = Pane(world).starts()
    assert {PITFALL, "We keep sessions in Redis."} < set(told)
    assert 35 < len(set(told) & set(texts)) < 55


def test_the_room_is_used_and_list_says_what_got_it(world):
    texts = [f"Fact {each} {'goes on ' * (each % 40)}and ends." for each in range(400)]
    add(world, *texts)
    publish(world)
    context, told = world.afterword("context").out, injected(world)
    free = 9000 - len(context.encode())
    assert 0 <= free < min(len(text) for text in texts if text not in told) + 4
    assert f"Left out here: {400 - len(told)} more" in context
    ways = {text: each["delivery"] for text, each in listed(world).items()}
    assert ways == {text: "start" if text in told else "search" for text in texts}


_LINES = st.lists(
    st.fixed_dictionaries(
        {
            "text": st.text("aé", min_size=1, max_size=60),
            "group": st.sampled_from(["pinned", "rule", "note"]),
            "share": st.sampled_from(["pitfall", "decision", "reference"]),
            "waits": st.booleans(),
        }
    )
)


@settings(max_examples=200, deadline=None)
@given(_LINES, st.integers(0, 600), st.booleans())
def test_nothing_is_left_out_while_it_would_fit(lines, room, has_tool_hooks):
    headings = {"pinned": "Pinned\n", "rule": "The rules\n", "note": "Advice\n"}

    def size(chosen):
        texts = [f"- {each['text']}\n" for each in chosen] + [
            headings[g] for g in {e["group"] for e in chosen}
        ]
        return len("".join(texts).encode())

    chosen = fitting(lines, headings, room, has_tool_hooks=has_tool_hooks)
    assert size(chosen) <= room
    assert all(size([*chosen, each]) > room for each in lines if id(each) not in set(map(id, chosen)))


def test_pinned_entries_come_first_then_rules_by_how_often_and_how_lately(world):
    now = time.time()
    add(world, "Old and said once.", "Old and pinned.", source="user", at=now - 80 * DAY)
    add(world, "Said last week.", "Said often.", source="user", at=now - 7 * DAY)
    add(world, "Advice.")
    add(world, "Said today.", source="user")
    often = world.facts()["Said often."]
    for session in range(9):
        values = (often["project_id"], often["id"], session, f"s{session}", often["said_at"])
        world.sql("INSERT INTO receipts VALUES (?, ?, ?, ?, 'user', ?, '[]', 0)", *values)
    publish(world)
    world.json("edit", world.facts()["Old and pinned."]["id"], "--pin")
    order = [
        "Old and pinned.",
        "Said often.",
        "Said today.",
        "Said last week.",
        "Old and said once.",
        "Advice.",
    ]
    assert injected(world) == order == list(listed(world))
    assert listed(world)["Said often."]["sessions"] == 10


def test_rules_are_called_instructions_and_only_the_rest_advice(world):
    world.json("remember", "Use tabs.")
    world.json("remember", "--global", "Answer in French.")
    world.json("remember", "--by-agent", "The port is 8080.")
    preamble, own, general, advice = world.afterword("context").out.split("\n\n")
    assert "edit ID --retire" in preamble
    assert ("instructions" in own, "Use tabs." in own, "advice" in (preamble + own).lower()) == (
        True,
        True,
        False,
    )
    assert "This project's own outrank them:\n- Answer in French." in general
    assert advice.startswith("Advice") and "The port is 8080." in advice


@pytest.mark.parametrize(("has_hooks", "tool_calls"), [(True, True), (True, False), (False, True)])
def test_an_entry_that_a_call_can_bring_gives_up_its_room_first(world, has_hooks, tool_calls):
    world.configure(recall={"tool_calls": tool_calls})
    rules(world)
    waiting = f"Migrations {'are rather special ' * 12}and never edited."
    add(world, waiting, source="user", applies_when="path:migrations/**")
    world.afterword("install", "claude" if has_hooks else "gemini")
    assert (waiting in Pane(world).starts()) == (not (has_hooks and tool_calls))
    assert listed(world)[waiting]["delivery"] == ("trigger" if tool_calls else "start")


def test_list_says_why_an_entry_is_not_given(world):
    add(world, "Its script is gone.", paths="run.sh")
    add(world, "Nobody needs this.", used_at=time.time() - 100 * DAY)
    add(world, "Taken back.", source="user")
    publish(world)
    add(world, "Just learned.")
    add(world, "Write a changelog entry.", source="user", kind="ask")
    world.json("edit", world.facts()["Taken back."]["id"], "--retire")
    found = {text: (each["delivery"], each["reason"]) for text, each in listed(world, "--all").items()}
    assert found == {
        "Its script is gone.": ("none", "a path that it names is gone: run.sh"),
        "Nobody needs this.": ("search", "it has not been used for 90 days"),
        "Just learned.": ("search", "it is not consolidated yet"),
        "Write a changelog entry.": ("none", "you have not asked for it often enough to make it a habit"),
        "Taken back.": ("none", "it was retired"),
    }
    assert set(found) - set(listed(world)) == {"Write a changelog entry.", "Taken back."}
    assert "Not given (1)\n" in world.afterword("list").out
