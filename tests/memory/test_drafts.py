"""A write that is killed leaves a draft, which must not keep words that are erased later."""

import itertools

import pytest

from tests.support.kills import is_killed_at
from tests.support.memories import cite
from tests.support.world import files_holding

pytestmark = pytest.mark.slow

SECRET = "Never mention the walrus budget."


@pytest.mark.parametrize("command", [("forget", cite(SECRET)), ("projects", "remove", ".", "--yes")])
def test_no_draft_keeps_what_is_erased(world, command):
    world.json("remember", SECRET)
    for step in itertools.count():
        if not is_killed_at(step, world, "remember", f"Rule {step} holds."):
            break
        world.json("status")
    assert len({file.parent for file in files_holding(world.data, "walrus") if file.suffix == ".tmp"}) > 1
    world.json(*command)
    assert files_holding(world.data, "walrus") == []
