"""What the user took back is not learned, or is retired when that is seen."""

import json

import pytest

from tests.support.memories import cite, state
from tests.support.sessions import ran, said

TAKEN_BACK, KEPT = "Rule: push straight to main.", "Rule: open a pull request."


class ClaudeRewind:
    def __init__(self, world):
        self.session = world.session("look at the cart", said("Looked."))
        self._mark = self.session.last_id

    def rewind(self):
        self.session.last_id = self._mark


class GeminiRewind:
    def __init__(self, world):
        self.session = world.session("look at the cart", said("Looked."), tool="gemini")
        self._lines = len(self.session.path.read_text().splitlines())

    def rewind(self):
        first_gone = json.loads(self.session.path.read_text().splitlines()[self._lines])
        self.session.write({"$rewindTo": first_gone["id"]})


class CodexEvent:
    def __init__(self, world):
        self.session = world.session("look at the cart", said("Looked."), tool="codex")

    def rewind(self):
        self.session.write(self.session.record("event_msg", type="thread_rolled_back", num_turns=2))


class CodexNewFile:
    def __init__(self, world):
        self.session = world.session("look at the cart", said("Looked."), tool="codex")
        self._kept = len(self.session.path.read_text().splitlines())

    def rewind(self):
        session = self.session
        records = [json.loads(line) for line in session.path.read_text().splitlines()]
        session.path.write_text("")
        session.write(*(record | {"ordinal": number} for number, record in enumerate(records)))
        next_day = session.path.parent.with_name("03")
        next_day.mkdir()
        session.path = next_day / f"rollout-2026-01-03T10-00-00-{session.thread_id}_second.jsonl"
        [header] = session.header()
        header["payload"]["history_base"] = {
            "thread_id": session.thread_id,
            "end_ordinal_exclusive": self._kept,
        }
        session.write(header)


@pytest.fixture(params=[ClaudeRewind, GeminiRewind, CodexEvent, CodexNewFile])
def host(request, world):
    world.agent()
    host = request.param(world)
    host.session.add(TAKEN_BACK, ran("git push"), said("Pushed."), "and tag it", said("Tagged."))
    return host


def test_rewound_turns_are_not_sent(world, host):
    host.rewind()
    host.session.add(KEPT, said("Yes."))
    world.json("run")
    sent = "".join(world.prompts("extract"))
    assert sent.count('"text":"look at the cart"') == 1
    for words in (TAKEN_BACK, "git push", "Pushed.", "and tag it"):
        assert words not in sent
    assert list(world.facts()) == [KEPT]


def test_a_fact_whose_turn_is_rewound_later_is_retired(world, host):
    world.json("run")
    assert TAKEN_BACK in world.handbook
    host.rewind()
    host.session.add(KEPT, said("Yes."))
    world.json("run")
    assert state(world, TAKEN_BACK) == "rewound"
    assert TAKEN_BACK not in world.handbook
    assert KEPT in world.json("context")["context"]


def test_a_rule_typed_again_after_the_rewind_stays(world, host):
    world.json("run")
    host.rewind()
    host.session.add(TAKEN_BACK, said("Yes."))
    world.json("run")
    assert state(world, TAKEN_BACK) == "live"


def test_a_rule_that_another_session_gave_too_stays(world, host):
    world.session(TAKEN_BACK, said("Yes."))
    world.json("run")
    host.rewind()
    host.session.add(KEPT)
    world.json("run")
    assert state(world, TAKEN_BACK) == "live"
    assert world.json("why", TAKEN_BACK)[0]["times_said"] == 1


def test_a_rewind_with_nothing_after_it_is_seen_by_the_hook(world):
    world.agent()
    world.afterword("install", "gemini")
    host = GeminiRewind(world)
    host.session.add(TAKEN_BACK, said("Yes."))
    world.json("run")
    host.rewind()
    world.fire("SessionEnd", host.session)
    world.settle()
    assert state(world, TAKEN_BACK) == "rewound"


def test_the_rule_that_a_rewound_one_superseded_comes_back(world):
    old = "Rule: never push straight to main."
    world.agent()
    world.session(old)
    world.json("run")
    host = ClaudeRewind(world)
    host.session.add(TAKEN_BACK, said("Yes."))
    world.agent(
        consolidate=f"file_all(); write('retired.md', '- {cite(old)} superseded by {cite(TAKEN_BACK)}')"
    )
    world.json("run")
    assert state(world, old) == "superseded"
    host.rewind()
    host.session.add("something else", said("Yes."))
    world.agent()
    world.json("run")
    assert state(world, old) == "live"


def typed(world, session):
    return [turn["text"] for turn in world.json("read", session.path)["turns"] if turn["role"] == "user"]


def test_claudes_first_prompt_can_be_rewound(world):
    session = world.session("first try", said("Yes."))
    session.last_id = None
    assert typed(world, session.add("second try")) == ["second try"]


def test_two_terminals_on_one_claude_session_both_count(world):
    session = world.session("start", said("Yes."))
    fork = session.last_id
    left = session.add("left", said("Yes.")).last_id
    session.last_id = fork
    session.add("right", said("Yes."))
    session.last_id = left
    assert typed(world, session.add("left again")) == ["start", "left", "right", "left again"]


def test_a_command_on_a_side_branch_and_a_compaction_take_nothing_back(world):
    session = world.session("start", said("Yes."))
    fork = session.last_id
    main = session.add("go on", said("Yes.")).last_id
    session.last_id = fork
    session.add("<command-name>/exit</command-name>")
    session.write({"type": "system", "uuid": "cut", "parentUuid": None, "logicalParentUuid": main})
    session.last_id = "cut"
    assert typed(world, session.add("after it")) == ["start", "go on", "after it"]
