"""Kills, a full disk, wrong clocks and deleted files. `make soak` runs the kills at length."""

import errno
import itertools
import os
import random
import shutil
import sqlite3
import time
from contextlib import suppress
from types import SimpleNamespace
from unittest.mock import Mock

import psutil
import pytest

from orchestrator.files import write_atomically
from orchestrator.store.database import Database
from tests.conftest import SOAK
from tests.support.memories import add, cite, consolidate
from tests.support.world import wait_for

pytestmark = pytest.mark.slow

KILLS_PER_TEST = 25 if SOAK else 6


def assert_is_whole(world):
    assert world.sql("PRAGMA integrity_check") == [{"integrity_check": "ok"}]
    for content in world.outputs().values():
        assert content.endswith((b"]\n", b"by hand.\n"))


@pytest.mark.parametrize("seed", range(SOAK // KILLS_PER_TEST or 2))
def test_random_kills_lose_and_double_nothing(world, seed):
    chance = random.Random(seed)
    world.agent(extract="time.sleep(0.05); reply()", consolidate="file_all(); time.sleep(0.05)")
    world.configure(budget={"runs_per_day": 10_000})
    world.json("status")
    expected, kills = set(), 0
    for round_ in itertools.count():
        if kills >= KILLS_PER_TEST:
            break
        expected.add(rule := f"Rule {round_} of this run.")
        world.session(rule)
        workers = [world.spawn("run") for _ in range(2)]
        time.sleep(chance.uniform(0.3, 1.2))
        if round_ and chance.random() < 0.3:
            expected.add(mine := f"Line {round_}, by hand.")
            # An edit in the instant between the last look and the rename is lost, so that is shut out.
            with Database(world.data / "afterword.db").transaction():
                write_atomically(world.root / "MEMORY.md", f"{world.handbook}- {mine}\n")
        if round_ > 1 and chance.random() < 0.2:
            expected.remove(gone := min(text for text in expected if text in world.facts() and text != rule))
            assert world.afterword("forget", cite(gone)).code == 0
        while any(worker.poll() is None for worker in workers):
            with suppress(psutil.Error, IndexError):
                chance.choice(world.processes()).kill()  # A worker, a guard or an agent.
                kills += 1
            assert_is_whole(world)
            time.sleep(chance.uniform(0, 0.6))

        assert world.json("run")["status"] in ("completed", "idle")
        wait_for(lambda: not world.processes(), seconds=5)
        assert_is_whole(world)
        assert sorted(
            line[2:].partition(" [f:")[0] for line in world.handbook.splitlines() if line[:2] == "- "
        ) == sorted(expected)
        assert {text for text, fact in world.facts().items() if fact["state"] != "retired"} == expected


def test_a_full_disk_at_any_write_loses_nothing(world, monkeypatch):
    world.session("Never push to main.")
    world.json("run")
    shutil.copytree(world.data, world.folder / "before")
    world.session("Always sign your commits.")
    execute, replace = Database.execute, os.replace
    room = 0

    def use_room(error):
        nonlocal room
        if (room := room - 1) < 0:
            raise error

    def execute_until_full(db, sql, *values):
        if sql.startswith(("COMMIT", "INSERT", "UPDATE", "DELETE")):
            use_room(sqlite3.OperationalError("database or disk is full"))
        return execute(db, sql, *values)

    def replace_until_full(*paths):
        use_room(OSError(errno.ENOSPC, "No space left on device, the disk is full"))
        replace(*paths)

    for writes in itertools.count():
        shutil.rmtree(world.data)
        shutil.copytree(world.folder / "before", world.data)
        with monkeypatch.context() as patch:
            patch.setattr(Database, "execute", execute_until_full)
            patch.setattr(os, "replace", replace_until_full)
            room = writes
            result = world.afterword("run")
        if room >= 0:
            break
        assert (result.code, "disk is full" in result.err) == (1, True)
        assert_is_whole(world)
        world.sql("UPDATE jobs SET lease_until = 0")  # In real life the worker would be gone.
        assert world.json("run")["live_facts"] == world.handbook.count("\n- ") == 2
    assert writes > 30


@pytest.mark.parametrize("jump", [-30 * 86400, 86400])
def test_a_clock_that_jumps_or_a_sleep_past_the_lease_loses_no_run(world, monkeypatch, jump):
    add(world, "A fact.")
    real = time.time
    monkeypatch.setattr(time, "time", lambda: real() + jump * (world.agent_dir / "running").exists())
    assert (
        consolidate(world, "write(shared / 'running', ''); time.sleep(0.3); file_all()")["status"]
        == "completed"
    )
    add(world, "Another.")
    assert consolidate(world)["live_facts"] == 2


def test_what_was_done_under_a_clock_that_ran_ahead_holds_up_no_later_work(world, monkeypatch):
    world.agent()
    world.configure(budget={"runs_per_day": 2})
    real, ahead = time.time, 365 * 86400
    monkeypatch.setattr(time, "time", lambda: real() + ahead)
    [citation] = add(world, "A fact.")
    world.json("consolidate")
    for command in (["forget", citation], ["pause"], ["resume"]):
        assert world.afterword(*command).code == 0

    ahead = 0
    world.session("Rule: sign your commits.")
    assert world.json("run")["reason"] == "budget"  # It was read; the earlier launch still counts today.
    ahead = 86400 + 60
    assert world.json("run")["live_facts"] == 1


def test_a_deleted_memory_root_comes_back_whole(world):
    world.session("Never push to main.")
    world.json("run")
    world.json("remember", "Sign your commits.")
    before = {file: file.read_bytes() for file in world.root.rglob("*.md") if file.name != "raw_memories.md"}

    shutil.rmtree(world.root)

    assert world.json("status")["live_facts"] == 1
    assert {file: file.read_bytes() for file in world.root.rglob("*.md")} == before
    assert len(before) == 4


def test_a_memory_root_deleted_under_a_running_agent_loses_nothing(world):
    add(world, "A fact.")
    consolidate(world)
    add(world, "Another.")
    failed = consolidate(world, "file_all(); import shutil; shutil.rmtree(Path.cwd().parent)")
    assert (failed["status"], failed["pending_facts"]) == ("error", 1)
    assert (consolidate(world)["live_facts"], world.handbook.count("\n- ")) == (2, 2)


def test_a_rule_dated_by_a_clock_that_ran_ahead_can_be_reversed(world, monkeypatch):
    with monkeypatch.context() as patch:
        later = time.time() + 365 * 86400
        patch.setattr(time, "time", lambda: later)
        [old] = add(world, "Use npm.", source="user")
        world.json("consolidate")
        world.json("forget", world.json("remember", "Use tabs.")["id"])
    [new] = add(world, "Use pnpm, not npm.", source="user", at=time.time() - 600)
    consolidate(world, f"file_all(); write('retired.md', '- {old} superseded by {new}')")
    world.json("remember", "Use tabs.")
    assert [text in world.afterword("context").out for text in ("Use npm", "pnpm", "tabs")] == [
        False,
        True,
        True,
    ]


def test_nothing_is_launched_on_a_full_disk_and_a_vague_error_names_it(world, monkeypatch):
    world.agent()
    world.session("Rule: sign your commits.")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=100_000))
    assert ("disk is full" in world.afterword("run").err, world.prompts("extract")) == (True, [])
    monkeypatch.setattr(Database, "execute", Mock(side_effect=sqlite3.OperationalError("disk I/O error")))
    assert "disk is full" in world.afterword("status").err
