"""The records on a remote, which peers on version 0.1 also read and write."""

import hashlib
import json

from tests.support.learning import learn
from tests.support.world import git, make_repository

RULE, MINE = "Run `make lint` before a commit.", "My editor is on the second disk."
# Version 0.1 needs these, and knows no other `version`, `kind` or `source`. It ignores other fields.
REQUIRED = {"version", "type", "id", "author", "machine", "time", "generation", "clock"}
# As version 0.1 wrote them.
OLD_FACT = (
    '{"version":1,"type":"fact","id":"b9faca7adb68","author":"me@example.com","machine":"laptop",'
    '"time":1790000000.5,"generation":0,"clock":1,"text":"Use tabs in Makefiles.","kind":"preference",'
    '"source":"user","protected":true}\n'
)
OLD_FORGETTING = (
    '{"version":1,"type":"forget","id":"b9faca7adb68","author":"me@example.com","machine":"laptop",'
    '"time":1790000060.5,"generation":0,"clock":2}\n'
)


def path_of(record):
    id_ = json.loads(record)["id"]
    return f"records/{id_[:2]}/{id_}-{hashlib.sha256(record.encode()).hexdigest()[:16]}.json"


def first_sync(world):
    """Returns a clone of the branch that it wrote."""
    git(make_repository(world.project), "config", "user.email", "me@example.com")
    git(world.folder, "init", "--bare", "remote.git")
    learn(world, "preference", RULE, when="command:make lint")
    learn(world, "reference", MINE, private=True)
    branch = world.json("sync", world.folder / "remote.git", "--name", "shop", "--private")["branch"]
    git(world.folder, "clone", "--branch", branch, "remote.git", "peer")
    return world.folder / "peer"


def test_when_and_private_are_only_more_fields_in_a_record_of_version_1(world):
    peer = first_sync(world)
    rest = {}
    for file in peer.glob("records/*/*"):
        record = json.loads(file.read_text())
        assert file == peer / path_of(file.read_text())
        assert (record["version"], record["type"], REQUIRED - record.keys()) == (1, "fact", set())
        text = record.pop("text")
        rest[text] = {name: record[name] for name in record.keys() - REQUIRED}
    assert rest == {
        RULE: {"kind": "preference", "source": "user", "protected": True, "when": "command:make lint"},
        MINE: {"source": "user", "private": True},
    }


def test_the_records_of_version_0_1_are_taken_in(world):
    peer = first_sync(world)
    for record, count, state in (
        (OLD_FACT, "received", "pending"),
        (OLD_FORGETTING, "forgotten", "forgotten"),
    ):
        file = peer / path_of(record)
        file.parent.mkdir(exist_ok=True)
        file.write_text(record)
        git(peer, "add", ".")
        git(peer, "commit", "-m", "Sync")
        git(peer, "push")
        synced = world.json("sync")
        assert (synced[count], synced["skipped"]) == (1, {})
        assert world.json("why", "b9faca7adb68")[0]["state"] == state
