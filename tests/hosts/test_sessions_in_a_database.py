"""A session need not be a file. This host keeps its sessions as rows of one SQLite database."""

import glob
import json
import sqlite3
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest

from orchestrator.hosts import registry
from orchestrator.hosts.base import Host
from orchestrator.hosts.sessions import Sessions, Status
from orchestrator.transcripts.model import Turn
from orchestrator.transcripts.records import Source

SCHEMA = """
    CREATE TABLE sessions (id TEXT PRIMARY KEY, directory TEXT, updated_at REAL);
    CREATE TABLE messages (id INTEGER PRIMARY KEY, session TEXT, role TEXT, text TEXT, at REAL);
"""


def query(file, sql, *values):
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute(sql, values)]


def rows_of(address, sql):
    file, _, id_ = str(address).rpartition("#")
    return query(file, sql, id_)


@dataclass
class Rows(Source):
    def read(self, wanted):
        yield from rows_of(self.path, "SELECT id AS row_session, directory FROM sessions WHERE id = ?")
        yield from rows_of(self.path, "SELECT * FROM messages WHERE session = ? ORDER BY id")

    def last_records(self, wanted):
        return iter(())

    def modified_at(self):
        return rows_of(self.path, "SELECT updated_at FROM sessions WHERE id = ?")[0]["updated_at"]


class SessionsAsRows(Sessions):
    def __init__(self):
        self.opened = []

    def find(self, pattern):
        for file in glob.iglob(pattern):
            yield from (f"{file}#{row['id']}" for row in query(file, "SELECT id FROM sessions"))

    def stat(self, address):
        size = "SELECT count(*) FROM messages WHERE session = ?1"
        for row in rows_of(address, f"SELECT ({size}) AS size, updated_at FROM sessions WHERE id = ?1"):
            return Status(row["size"], row["updated_at"], repr(row["updated_at"]))
        return None

    def open(self, address):
        self.opened.append(address.rpartition("#")[2])
        return Rows(Path(address))


class RowFormat:
    HOST = "rows"

    def recognises(self, record):
        return "row_session" in record

    def describe(self, record, header):
        header.thread_id, header.cwd = record["row_session"], record["directory"]
        return True

    def directory_of(self, record):
        return None

    def turns(self, source, header):
        messages = (record for record in source.records() if "role" in record)
        return (Turn(each["role"], each["text"], each["at"], str(each["id"])) for each in messages)


class Tool:
    """The CLI that writes the database."""

    def __init__(self, world):
        self.world, self.file, self.sessions = world, world.home / "rows.db", SessionsAsRows()
        with closing(sqlite3.connect(self.file)) as db:
            db.executescript(SCHEMA)

    def say(self, session, text):
        query(self.file, "INSERT INTO messages VALUES (NULL, ?, 'user', ?, ?)", session, text, time.time())
        self.touch(session)

    def touch(self, session):
        query(
            self.file, "REPLACE INTO sessions VALUES (?, ?, ?)", session, str(self.world.project), time.time()
        )

    def end(self, session):
        """Spool what the host's hook would."""
        record = {"kind": "end", "tool": "rows", "at": time.time(), "session_id": session}
        record |= {"path": f"{self.file}#{session}", "cwd": str(self.world.project)}
        spool = self.world.data / "spool/any"
        spool.mkdir(parents=True, exist_ok=True)
        (spool / f"{session}-end.json").write_text(json.dumps(record | {"root": record["cwd"]}))


@pytest.fixture
def tool(world, monkeypatch):
    tool = Tool(world)
    monkeypatch.setitem(registry.HOSTS, "rows", Host("rows", format=RowFormat(), sessions=tool.sessions))
    world.agent(name="rows")
    world.configure(agents={"rows": {"transcripts": {"home": str(world.home), "globs": ["rows.db"]}}})
    return tool


def readings(world):
    return world.prompts("extract", "rows")


def test_each_session_is_found_and_read_by_its_hosts_agent(world, tool):
    tool.say("one", "Rule one is this.")
    tool.say("two", "Rule two is that.")
    assert world.json("run")["status"] == "completed"
    threads = {text: fact["thread_id"] for text, fact in world.facts().items()}
    assert threads == {"Rule one is this.": "one", "Rule two is that.": "two"}
    assert "Rule two is that." in world.handbook


def test_only_the_session_that_changed_is_opened_again(world, tool):
    tool.say("one", "Rule one is this.")
    tool.say("two", "Rule two is that.")
    world.afterword("run")
    tool.sessions.opened.clear()
    tool.say("two", "Rule three is new.")
    world.afterword("run")
    assert set(tool.sessions.opened) == {"two"}
    assert len(readings(world)) == 3
    assert "Rule three is new." in world.handbook


def test_a_session_waits_in_the_queue_until_it_ends(world, tool):
    world.afterword("watch", "--once")
    tool.say("one", "Rule one is this.")
    world.afterword("watch", "--once")
    assert [job["reason"] for job in world.json("status")["jobs"]] == ["deferred"]
    tool.end("one")
    world.afterword("watch", "--once")
    assert "Rule one is this." in world.handbook


def test_a_change_without_a_new_turn_queues_nothing_and_is_looked_at_once(world, tool):
    world.afterword("watch", "--once")
    tool.say("one", "Rule one is this.")
    world.afterword("run")
    tool.touch("one")
    world.afterword("watch", "--once")
    assert world.json("status")["jobs"] == []
    tool.sessions.opened.clear()
    world.afterword("watch", "--once")
    assert world.json("run")["status"] == "idle"
    assert tool.sessions.opened == []
    assert len(readings(world)) == 1


def test_the_job_of_a_deleted_session_is_closed(world, tool):
    world.afterword("watch", "--once")
    tool.say("one", "Rule one is this.")
    world.afterword("watch", "--once")
    query(tool.file, "DELETE FROM sessions")
    assert world.json("run")["jobs"] == []
    assert [event["reason"] for event in world.events("skipped")] == ["transcript_missing"]


def test_a_forgotten_session_keeps_its_unread_turns_out_too(world, tool):
    tool.say("one", "Rule one is this.")
    world.afterword("run")
    tool.say("one", "Rule two is that.")
    assert world.afterword("forget", "--session", "one", "--yes").code == 0
    assert len(world.sql("SELECT * FROM read_turns WHERE reader = 'forgotten'")) == 2
