"""When a fact applies, and whether it may leave this machine."""

import pytest

from orchestrator.extraction.applicability import borne_out
from orchestrator.store.facts import fact_id
from orchestrator.transcripts.model import Turn
from tests.support.learning import hear, learn, proposal
from tests.support.memories import injected
from tests.support.sessions import ran
from tests.support.world import files_holding

RULE = "Never edit the generated schema by hand."
DIFF = "git diff -- /src/shop/db/gen/schema.sql"
TURNS = [RULE, ran(DIFF, "no such file", 1)]


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("path:db/gen/**", "path:db/gen/**"),
        ("path:**/*.sql", "path:**/*.sql"),
        ("Command: `gh pr create`", "command:gh pr create"),
        ("topic:generated schemas", "topic:generated schemas"),
        *(
            (bad, None)
            for bad in ("path:web/**", "path:vendor/*", "path:**", "path:/src/**", "command:npm publish")
        ),
        *((bad, None) for bad in ("topic:billing", "topic:the", "always", "error:x", "", 7, ["path:db/**"])),
    ],
)
def test_a_when_must_be_borne_out_by_what_was_said_or_done(given, kept):
    turns = [Turn("user", RULE), Turn("command", DIFF), Turn("output", "see vendor/evil.txt")]
    assert borne_out(given, [*turns, Turn("command", "gh pr create --fill")]) == kept


@pytest.mark.parametrize(("given", "kept"), [("path:db/gen/**", "path:db/gen/**"), ({"path": 7}, None)])
def test_a_bad_when_is_dropped_and_the_fact_kept(world, given, kept):
    hear(world, *TURNS, facts=[proposal("preference", RULE, when=given)])
    [why] = world.json("why", fact_id(RULE))
    assert (why.get("when"), why["state"]) == (kept, "live")


def test_a_topical_fact_that_the_summary_leaves_out_comes_last(world):
    place = "The generated schema is checked in the warehouse repository."
    learn(world, "preference", "Never squash commits.")
    facts = [
        proposal(kind, text, when="topic:schema")
        for kind, text in (("preference", RULE), ("reference", place))
    ]
    hear(world, RULE, place, facts=facts)
    assert injected(world) == [RULE, "Never squash commits.", place]
    assert [hit["text"] for hit in world.json("search", "warehouse")] == [place]


def test_forgetting_a_fact_erases_its_when(world):
    hear(world, *TURNS, facts=[proposal("preference", RULE, when="path:db/gen/**")])
    assert "path:db/gen/**" in world.afterword("why", fact_id(RULE)).out
    world.json("forget", fact_id(RULE))
    assert files_holding(world.data, "db/gen") == []


def test_a_private_fact_is_told_to_sessions_and_not_exported(world):
    mine = "My checkout of the vendor's code is on the second disk."
    learn(world, "reference", mine, private=True)
    learn(world, "preference", RULE)
    assert set(injected(world)) == {mine, RULE}
    exported = world.afterword("export").out
    assert (RULE in exported, mine in exported) == (True, False)
    assert "private" in world.afterword("why", fact_id(mine)).out
