"""`backup` and `restore`."""

import gzip
import io
import itertools
import json
import os
import shutil
import sqlite3
import tarfile
from contextlib import closing
from unittest.mock import Mock

import pytest

from orchestrator.hook.data_dir import DataDir
from orchestrator.memory import restoring
from orchestrator.recall import notice
from orchestrator.store.archive import MANIFEST, Archive
from orchestrator.store.database import Database
from orchestrator.store.facts import fact_id
from tests.conftest import SOAK
from tests.support.kills import is_killed_at
from tests.support.memories import memory_of
from tests.support.world import REPOSITORY, files_holding, git, make_repository, wait_for

OLD, NEW = "Never push to main.", "Deploy only on Tuesdays."


@pytest.fixture
def file(world):
    """A backup that holds OLD, and settings."""
    world.configure(budget={"runs_per_day": 7})
    world.json("remember", OLD)
    world.json("consolidate", "--agent", "builtin")
    world.json("backup", world.folder / "saved.tar.gz")
    return world.folder / "saved.tar.gz"


def move_to_a_new_home(world):
    """Nothing of the old one is left, and the data and settings go to their usual places."""
    shutil.rmtree(world.home), shutil.rmtree(world.data)
    world.home = world.folder / "new home"
    world.home.mkdir()
    os.environ["HOME"] = str(world.home)
    del os.environ["AFTERWORD_HOME"]
    world.data = DataDir.locate().path


def seen(world, *ids):
    commands = [["list", "--all"], ["history"], ["context"], ["config"], *(["why", id_] for id_ in ids)]
    return [world.afterword(*each, "--json").out.replace(str(world.data), "DATA") for each in commands]


def test_a_backup_taken_while_a_worker_runs_gives_the_same_memory_in_a_new_home(world):
    rules = ["Rule one: squash every branch.", "Rule two: tabs in makefiles."]
    world.agent(consolidate="calls == 2 and signal_and_wait(); file_all()")
    world.json("run", world.session(rules[0]).path)
    world.json("remember", "--global", "Answer in English.")
    worker = world.spawn("run", world.session(rules[1]).path)
    wait_for((world.agent_dir / "running").exists)
    before = seen(world, *map(fact_id, rules))
    assert all(rule in before[0] and rule in before[2] for rule in rules)
    assert world.afterword("backup", file := world.folder / "saved.tar.gz").code == 0
    (world.agent_dir / "go").touch()
    assert worker.wait() == 0
    assert not [name for name in Archive.read(file).members if ".work" in name]

    move_to_a_new_home(world)
    assert "run `afterword install`" in world.afterword("restore", file).out
    assert seen(world, *map(fact_id, rules)) == before
    assert world.sql("SELECT state, token FROM jobs WHERE stage = 'consolidate'") == [
        {"state": "queued", "token": None}
    ]
    with memory_of(world) as memory:
        assert notice.untold(memory) is None
    assert world.json("drain")["status"] == "completed"
    assert rules[1] in world.handbook
    assert len(world.prompts("extract")) == 2


def test_every_place_in_the_data_folder_is_either_saved_or_known_to_be_left_out(world):
    saved = {"afterword.db", "config.yaml", "last-good-config.yaml", "memory", "submitted"}
    rebuilt = {"recall", "sync", "views"}
    of_this_machine = {"afterword-workspace", "backups", "crash.log", "installation.json", "launches"}
    of_this_machine |= {"recovery.lock", "refusals", "restoring", "sessions", "spool"}
    data_dir = DataDir.locate()
    places = [str(getattr(data_dir, name)).partition(f"{world.data}/") for name in dir(data_dir)]
    tops = {below.split("/")[0] for before, _, below in places if not before}
    assert tops == saved | rebuilt | of_this_machine


def test_a_backup_is_private_and_overwrites_nothing_unasked(world, file):
    first = file.read_bytes()
    world.json("remember", NEW)
    refused = world.afterword("backup", file)
    assert (refused.code, "--yes" in refused.err, file.read_bytes()) == (2, True, first)
    for place in (world.data / "afterword.db", world.home):
        assert world.afterword("backup", place, "--yes").code == 2
    assert world.afterword("backup", file, "--yes").code == 0
    assert NEW.encode() in Archive.read(file).members["afterword.db"].content
    assert file.stat().st_mode & 0o777 == 0o600


def test_linked_pages_programs_and_private_marks_come_along(world, file):
    page = (world.root / "MEMORY.md").rename(world.home / "linked.md")
    (world.root / "MEMORY.md").symlink_to(page)
    (world.root / "loop").symlink_to(world.root)
    (world.root / "check.sh").touch(0o700)
    (world.data / "private").mkdir()
    (world.data / "private/mark").touch()
    world.json("backup", file, "--yes")
    move_to_a_new_home(world)
    world.json("restore", file)
    assert OLD in world.handbook
    assert (world.root / "check.sh").stat().st_mode & 0o777 == 0o700
    assert (world.data / "private/mark").exists()


def test_a_restore_asks_before_it_replaces_and_can_be_undone(world, file):
    at_backup = seen(world)
    world.json("remember", NEW)
    world.configure(budget={"runs_per_day": 9})
    later = seen(world)
    refused = world.afterword("restore", file)
    assert (refused.code, "--yes" in refused.err, seen(world)) == (2, True, later)
    kept = world.json("restore", file, "--yes")["replaced"]
    assert seen(world) == at_backup != later
    world.json("restore", kept, "--yes")
    assert seen(world) == later


def test_forgettings_pauses_private_marks_and_spending_outlast_a_restore(world):
    secret, session = "Mind the zanzibar deal.", world.session("Rule: the quokka ships on Friday.")
    world.agent()
    world.json("remember", secret), world.json("remember", OLD), world.json("run", session.path)
    world.json("backup", file := world.folder / "saved.tar.gz")
    world.json("run", world.session("Rule: one more thing.").path)
    world.json("forget", fact_id(secret)), world.json("forget", "--session", session.thread_id)
    world.afterword("pause")
    (world.data / "private").mkdir()
    (world.data / "private/mark").touch()
    spent = world.json("status")["spent"]

    restored = world.json("restore", file, "--yes")
    assert restored["still_forgotten"] == 2
    assert files_holding(world.data, "zanzibar") == files_holding(world.data, "quokka") == []
    assert set(world.facts()) == {OLD, ""}
    assert world.sql("SELECT * FROM forgotten_sessions") == [{"thread_id": session.thread_id}]
    assert (world.json("status")["paused"], world.json("status")["spent"]) == (True, spent)
    assert (world.data / "private/mark").exists()
    forgot = world.afterword("forget", fact_id(OLD))
    assert ("backups" in forgot.out, restored["replaced"] in forgot.err) == (True, True)


def test_what_was_forgotten_after_a_merge_stays_so_when_that_is_undone(world, file):
    world.json("remember", NEW, "--project", blog := make_repository(world.folder / "blog"))
    merged = world.json("projects", "merge", blog, world.project)
    world.json("forget", fact_id(NEW))
    assert world.json("restore", merged["backup"], "--yes")["still_forgotten"] == 1
    assert files_holding(world.data, "Tuesdays") == []


def test_a_project_that_was_removed_comes_back_with_its_evidence(world):
    world.json("run", "--agent", "builtin", world.session("From now on, always use tabs.").path)
    [id_] = [fact["id"] for fact in world.facts().values()]
    before = seen(world, id_)
    world.json("backup", file := world.folder / "saved.tar.gz")
    world.json("projects", "remove", world.project, "--yes")
    world.json("restore", file, "--yes")
    assert seen(world, id_) == before


def test_checks_are_those_of_the_backup(world, file):
    assert world.afterword("enforce", fact_id(OLD), "--command", "git push", "--yes").code == 0
    kept = world.json("restore", file, "--yes")["replaced"]
    assert world.sql("SELECT * FROM checks") == []
    world.json("restore", kept, "--yes")
    assert len(world.sql("SELECT * FROM checks")) == 1


def test_the_first_session_in_a_new_home_has_memory_in_a_clone_at_another_path(world):
    git(make_repository(world.project), "remote", "add", "origin", "git@example.com:acme/shop.git")
    world.json("remember", OLD)
    world.json("backup", file := world.folder / "saved.tar.gz")
    move_to_a_new_home(world)
    git(world.home, "clone", world.project, clone := world.home / "store")
    git(clone, "remote", "set-url", "origin", "https://example.com/acme/shop")
    os.chdir(world.home), shutil.rmtree(world.project)
    world.json("restore", file)
    assert world.afterword("install", "claude").code == 0
    assert OLD in world.injected(cwd=str(clone))


def test_a_session_that_starts_after_a_broken_off_restore_gets_the_restored_memory(world, file, monkeypatch):
    world.afterword("install", "claude")
    world.json("remember", NEW)
    with monkeypatch.context() as patch:
        patch.setattr(Database, "replace_with", Mock(side_effect=OSError("It stops here")))
        assert world.afterword("restore", file, "--yes").code == 1
    told = world.injected()
    assert (OLD in told, NEW in told) == (True, False)


def test_a_restore_leaves_a_running_worker_and_its_data_alone(world, file, monkeypatch):
    monkeypatch.setattr(restoring, "_WAIT_SECONDS", 0.2)
    world.agent(consolidate="signal_and_wait(); file_all()")
    world.json("remember", NEW)
    worker = world.spawn("consolidate")
    wait_for((world.agent_dir / "running").exists)
    refused = world.afterword("restore", file, "--yes")
    assert (refused.code, "is at work" in refused.err) == (1, True)
    (world.agent_dir / "go").touch()
    assert (worker.wait(), NEW in world.handbook) == (0, True)
    assert world.afterword("restore", file, "--yes").code == 0
    assert NEW not in world.handbook


def test_settings_for_folders_that_are_not_here_are_named(world, file):
    world.configure(projects={"/home/old/secret": {"capture": {"enabled": False}}})
    world.json("backup", file, "--yes")
    move_to_a_new_home(world)
    assert "/home/old/secret apply to nothing here" in world.afterword("restore", file).err


def repacked(file, changes):
    """The archive with other members: content, a header without any, or None to leave one out."""
    with tarfile.open(file) as tar:
        members = {each.name: tar.extractfile(each).read() for each in tar} | changes
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, content in members.items():
            header = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                header.type, header.linkname = content
                tar.addfile(header)
            elif content is not None:
                header.size = len(content)
                tar.addfile(header, io.BytesIO(content))
    return packed.getvalue()


def test_a_bad_archive_is_refused_whole_with_its_cause(world, file):
    good, database = file.read_bytes(), Archive.read(file).members["afterword.db"].content
    outside, manifest = world.folder / "outside", {"format": 1, "schema": 1, "made_at": 0}
    changed = [
        ("not a backup", {MANIFEST: None}),
        ("not a backup", {MANIFEST: b"[]"}),
        ("not a backup", {MANIFEST: json.dumps(manifest | {"made_at": 1e18}).encode()}),
        ("newer", {MANIFEST: json.dumps(manifest | {"format": 2}).encode()}),
        ("newer", {MANIFEST: json.dumps(manifest | {"schema": 99}).encode()}),
        ("newer", {"afterword.db": database[:63] + b"\x63" + database[64:]}),
        ("leads outside", {"memory/../../../outside": b"x"}),
        ("leads outside", {str(outside): b"x"}),
        ("is a link", {"memory/link": (tarfile.SYMTYPE, str(world.folder)), "memory/link/outside": b"x"}),
        ("is a link", {"memory/link": (tarfile.LNKTYPE, "afterword.db")}),
        ("no part of a backup", {"installation.json": b"{}"}),
        ("same name", {"memory/a": b"x", "memory/a/b": b"x"}),
        ("no database", {"afterword.db": None}),
        ("database is damaged", {"afterword.db": database[: len(database) // 2]}),
        ("database is damaged", {"afterword.db": b""}),
    ]
    cases = [
        *(("cut short", good[:end]) for end in (5, len(good) // 2, -1)),
        ("is damaged", good[:-8] + bytes(4) + good[-4:]),
        *(("not a backup", content) for content in (b"", b"notes", gzip.compress(b"notes"), database)),
        *((cause, repacked(file, changes)) for cause, changes in changed),
    ]
    world.json("remember", NEW)
    before = seen(world)
    for cause, content in cases:
        file.write_bytes(content)
        refused = world.afterword("restore", file, "--yes")
        assert (refused.code, cause in refused.err, str(file) in refused.err) == (1, True, True), refused.err
    assert seen(world) == before
    assert not any(place.exists() for place in (outside, world.data / "restoring", world.data / "backups"))


def test_a_backup_with_an_older_database_is_migrated(world, file):
    with closing(sqlite3.connect(world.tmp / "old.db")) as db:
        db.executescript((REPOSITORY / "tests/upgrade/0.1/afterword.sql").read_text())
    pages = {name: None for name in Archive.read(file).members if name.startswith("memory/")}
    file.write_bytes(repacked(file, pages | {"afterword.db": (world.tmp / "old.db").read_bytes()}))
    assert world.json("restore", file, "--yes")["projects"] == ["/home/dev/bakery"]


def test_a_backup_replaces_a_damaged_database(world, file):
    at_backup = seen(world)
    (world.data / "afterword.db").write_bytes(b"damaged " * 1000)
    assert "Run the command again" in world.afterword("restore", file, "--yes").err
    assert world.afterword("restore", file, "--yes").code == 0
    assert seen(world) == at_backup


@pytest.mark.slow
def test_a_kill_during_a_restore_leaves_the_old_state_or_the_new_one(world, file):
    def state():
        return *seen(world), world.outputs(), (world.root / "learned.md").read_text()

    new = state()
    world.json("remember", NEW)
    world.json("consolidate", "--agent", "builtin")
    world.configure(budget={"runs_per_day": 9})
    old, outcomes = state(), []
    shutil.copytree(world.data, world.tmp / "old")
    for step in itertools.count(0, 1 if SOAK else 4):
        if not is_killed_at(step, world, "restore", file, "--yes"):
            break
        outcomes.append([old, new].index(state()))
        assert not (world.data / "restoring").exists()
        shutil.rmtree(world.data), shutil.copytree(world.tmp / "old", world.data)
    assert outcomes == sorted(outcomes)
    assert min(outcomes.count(0), outcomes.count(1)) >= 2


@pytest.mark.parametrize("how", ["everywhere", "folder", "pattern", "moved"])
def test_capture_that_is_off_stays_off_after_a_restore(world, file, how):
    client = make_repository(world.folder / "client")
    setting = ("capture.exclude", f"['{client}']") if how == "pattern" else ("capture.enabled", "false")
    world.json("config", "set", *setting, *(("--project", client) if how in ("folder", "moved") else ()))
    if how == "moved":
        client = client.rename(world.folder / "moved")
        world.json("status", "--project", client)
    world.session("From now on, never name the client.", cwd=client)
    assert "Capture stays off" in world.json("restore", file, "--yes")["warnings"][0]
    assert world.json("run", "--agent", "builtin", "--project", client)["input_count"] == 0
    assert world.json("config")["budget"]["runs_per_day"] == 7
