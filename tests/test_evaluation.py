"""The scores of `make eval` can fall as well as rise."""

import pytest

from evals.__main__ import Run, passes

RULE = {"kind": "explicit", "present": ["PNPM"]}
ONE_OFF = {"kind": "one_off", "absent": ["port 3001"]}
REVERSAL = {"kind": "reversal", "present": ["pnpm"], "absent": ["yarn"]}


@pytest.mark.parametrize(
    ("case", "memories", "verdict"),
    [
        (RULE, ["use pnpm"], True),
        (RULE, [""], False),
        (ONE_OFF, [""], True),
        (ONE_OFF, ["use port 3001"], False),
        (ONE_OFF, [], False),
        (REVERSAL, ["use yarn", "use pnpm"], True),
        (REVERSAL, ["use yarn", "use yarn, use pnpm"], False),
        (REVERSAL, ["", "use pnpm"], False),
    ],
)
def test_a_case_is_scored_by_what_memory_holds(case, memories, verdict):
    assert passes(case, memories) is verdict


def test_a_configured_agent_is_run_and_paid_for_and_its_failure_is_a_miss(world):
    world.agent(extract="reply() if calls == 1 else print('No.')")
    run = Run(world.tmp, "fake")
    assert run.memories("first", [[{"user": "Rule: use pnpm."}]]) == ["## notes\n- rule: use pnpm.\n"]
    assert run.memories("second", [[{"user": "Rule: use uv."}]]) == []
    assert (run.spent["runs"], run.failures) == (3, 1)
