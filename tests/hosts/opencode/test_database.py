"""Reading OpenCode's database: the tables of sessions only, and nothing lost while it cannot be read."""

import os
import sqlite3
import time
import tracemalloc
from contextlib import closing, contextmanager

import pytest

from orchestrator.hosts.opencode.database import SessionRows, opened, session_ids
from orchestrator.hosts.reader import open_transcript
from tests.support.opencode_sessions import OpenCode, OpenCode2
from tests.support.sessions import ran
from tests.support.world import files_holding

RULE, LATER = "Rule one: never push to main.", "Rule two: never use tabs."
SECRET = "the-dummy-login"


@pytest.fixture
def session(world):
    session = world.session(RULE, tool="opencode")
    session.sql("CREATE TABLE credential (value)")
    session.insert("credential", SECRET)
    return session


def test_reading_leaves_the_file_as_it_was_and_takes_no_login(world, session):
    before = session.file.read_bytes()
    world.agent()
    assert world.json("run")["status"] == "completed"
    assert RULE in world.handbook
    assert (session.file.read_bytes(), list(session.file.parent.iterdir())) == (before, [session.file])
    assert files_holding(world.folder, SECRET) == [session.file]


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT * FROM credential",
        "SELECT (SELECT value FROM credential) FROM session",
        "DELETE FROM message",
        "VACUUM INTO 'copy.db'",
    ],
)
def test_nothing_but_a_select_from_the_tables_of_sessions_runs(world, session, statement):
    with pytest.raises(OSError, match=r"prohibited|authoriz"), opened(str(session.file)) as db:
        db.execute(statement)


def test_what_a_running_opencode_has_only_in_its_log_is_read_and_it_is_not_held_up(world, session):
    with closing(sqlite3.connect(session.file)) as running:
        running.execute("SELECT * FROM session").fetchall()
        session.add(*[LATER] * 30)
        turns = open_transcript(SessionRows().open(str(session.path))).turns()
        assert [next(turns).text, next(turns).text] == [RULE, LATER]
        assert running.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone() == (0, 0, 0)


@contextmanager
def locked(session):
    with closing(sqlite3.connect(session.file, isolation_level=None)) as db:
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        db.execute("UPDATE credential SET value = value || ''")
        yield


@contextmanager
def migrating(session):
    session.sql("ALTER TABLE message RENAME TO old_message")
    yield
    session.sql("ALTER TABLE old_message RENAME TO message")


@contextmanager
def damaged(session):
    whole = session.file.read_bytes()
    session.file.write_bytes(b"rubbish" + whole[7:])
    yield
    session.file.write_bytes(whole)


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [(locked, "has locked its database"), (migrating, "no such table: message"), (damaged, "not a database")],
)
def test_a_database_that_cannot_be_read_is_named_and_its_job_waits(world, trouble, cause):
    world.agent()
    world.afterword("watch", "--once")
    session = world.session(RULE, tool="opencode", start=time.time())
    session.sql("CREATE TABLE credential (value)")
    session.insert("credential", SECRET)
    world.afterword("watch", "--once")
    with trouble(session):
        assert cause in world.json("drain")["last_error"]
        result = world.afterword("run")
        assert (result.code, cause in result.out + result.err) == (1, True)
        assert [(job["reason"], job["tries"]) for job in world.json("status")["jobs"]] == [("unavailable", 0)]
        assert world.sql("SELECT * FROM read_turns") == []
    assert world.json("drain")["status"] == "completed"
    assert RULE in world.handbook


def test_a_lock_is_not_waited_for(session):
    started = time.monotonic()
    with locked(session), pytest.raises(OSError, match="has locked"):
        session_ids(str(session.file))
    assert time.monotonic() - started < 3


def test_tables_of_an_unknown_version_are_one_error_and_doctor_names_it(world, session):
    world.session(LATER, tool="opencode")
    session.sql("ALTER TABLE session RENAME TO session_v3")
    assert "upgrade Afterword" in world.json("run")["last_error"]
    assert len(world.events("failed")) == 1
    world.afterword("install", "opencode")
    [found] = [each for each in world.json("doctor")["checks"] if each["check"] == "sessions"]
    assert "upgrade Afterword" in found["fix"]


def test_sessions_are_found_where_the_variable_moves_them(world):
    world.agent()
    OpenCode2(world.folder / "moved [x]", world.project, time.time() - 3600).add(RULE)
    os.environ["XDG_DATA_HOME"] = str(world.folder / "moved [x]/.local/share")
    assert world.json("extract")["pending_facts"] == 1


def test_the_copy_that_version_2_makes_is_not_read_again_and_either_version_may_go_on(world):
    world.agent()
    began = time.time() - 3600
    old = OpenCode(world.home, world.project, began).add(RULE)
    world.afterword("extract")
    copy = OpenCode2(world.home, world.project, began, old.thread_id).add(RULE)
    copy.set("time_updated", copy.now + 1)
    world.afterword("extract")
    assert len(world.prompts("extract")) == 1
    copy.add(LATER)
    assert world.json("extract")["pending_facts"] == 2
    old.now = copy.now
    old.add("Rule three: never guess.")
    assert world.json("extract")["pending_facts"] == 3
    assert len(world.sql("SELECT * FROM receipts")) == 3


def test_a_long_session_is_streamed(world):
    session = world.session(*[ran("cat big", "x" * 100_000)] * 100, "the end", tool="opencode")
    tracemalloc.start()
    try:
        for turn in open_transcript(SessionRows().open(str(session.path))).turns():
            last = turn.text
        assert last == "the end"
        assert tracemalloc.get_traced_memory()[1] < session.file.stat().st_size / 3
    finally:
        tracemalloc.stop()
