"""What a hook may leave in the spool."""

import json
import os

import pytest

from orchestrator.worker.spool_records import parse_record

END = {"kind": "end", "tool": "claude", "at": 1, "session_id": "one", "path": "a", "cwd": "/b", "root": "/b"}


def test_a_path_that_is_not_unicode_is_kept():
    path = os.fsdecode(b"/caf\xe9/one.jsonl")
    assert parse_record(END | {"path": path}).path == path


@pytest.mark.parametrize("fault", [{"at": "noon"}, {"kind": "new"}, {"path": None}], ids=str)
def test_a_bad_record_is_logged_and_removed_and_the_next_is_taken(world, fault):
    world.afterword("remember", "A rule.")
    session = world.session("Always use tabs.")
    spool = world.data / "spool/any"
    spool.mkdir(parents=True)
    (spool / "bad.json").write_text(json.dumps(END | fault))
    good = END | {"path": str(session.path), "cwd": session.cwd, "root": session.cwd}
    (spool / "good.json").write_text(json.dumps(good))
    world.afterword("drain")
    assert [event["reason"] for event in world.events("skipped")] == ["bad_event"]
    assert [*spool.glob("*.json"), *spool.glob("*.taken")] == []
    assert "Always use tabs." in world.handbook
