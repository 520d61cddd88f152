"""The database's versions, and which directories are one project."""

import sqlite3
from contextlib import closing

import pytest

from orchestrator.project import Project
from orchestrator.store import database, events, integrity, migrations
from tests.support.world import REPOSITORY, git, make_repository


def test_a_newer_schema_is_refused_and_left_alone(world):
    world.json("status")
    world.sql("PRAGMA user_version = 999")
    before = (world.data / "afterword.db").read_bytes()
    result = world.afterword("run")
    assert (result.code, "newer Afterword" in result.err) == (1, True)
    assert (world.data / "afterword.db").read_bytes() == before


def test_a_migration_is_all_or_nothing(world, monkeypatch):
    world.json("status")
    monkeypatch.setattr(database, "SCHEMA_VERSION", migrations.SCHEMA_VERSION + 1)
    monkeypatch.setattr(migrations, "script", lambda since: "CREATE TABLE half (a);\nNONSENSE;\n")
    with pytest.raises(sqlite3.OperationalError):
        database.Database(world.data / "afterword.db")
    assert world.sql("SELECT * FROM sqlite_master WHERE name = 'half'") == []
    assert world.sql("PRAGMA user_version") == [{"user_version": migrations.SCHEMA_VERSION}]
    assert world.sql("PRAGMA journal_mode") == [{"journal_mode": "wal"}]


def test_a_database_of_version_0_1_is_not_taken_for_a_damaged_one(world):
    path = world.folder / "old.db"
    with closing(sqlite3.connect(path)) as db:
        db.executescript((REPOSITORY / "tests/upgrade/0.1/afterword.sql").read_text())
    assert integrity._reads_whole(path)
    database.Database(path).close()
    assert integrity._reads_whole(path)


def test_the_log_is_bounded(world, monkeypatch):
    monkeypatch.setattr(events, "MAX_EVENTS", 5)
    for number in range(4):
        world.session(f"question {number}")
    world.json("run")
    assert len(world.sql("SELECT * FROM events")) == 5


def test_worktrees_and_links_are_their_repository_and_submodules_are_their_own(world):
    main, library = make_repository(world.project), make_repository(world.folder / "other/shop")
    git(main, "worktree", "add", world.folder / "tree")
    git(main, "submodule", "add", library, "lib")
    git(main / "lib", "worktree", "add", world.folder / "lib-tree")
    (world.folder / "link").symlink_to(main)
    same = [world.folder / "tree", world.folder / "link", main / "removed/since"]
    assert {Project.containing(each) for each in same} == {Project(str(main))}
    assert (
        Project.containing(world.folder / "lib-tree")
        == Project.containing(main / "lib")
        == Project(str(main / "lib"))
    )
    assert Project.containing(library).id != Project.containing(main).id
