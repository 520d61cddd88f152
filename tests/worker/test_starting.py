"""From a hook to memory on machines unlike ours. `make test-not-root` runs these too."""

import os
import sqlite3

import psutil
import pytest

from orchestrator.store import database
from tests.support.world import wait_for


def test_a_hook_alone_leads_to_memory_in_a_session_of_its_own(world):
    world.agent(extract="signal_and_wait(); reply()")
    world.afterword("install", "claude")
    world.fire("SessionEnd", world.session("Rule one is this."))
    wait_for((world.agent_dir / "running").exists)
    [worker] = [each for each in world.processes() if "orchestrator.worker.main" in each.cmdline()]
    assert os.getsid(worker.pid) == worker.pid
    assert worker not in psutil.Process().children(recursive=True)
    (world.agent_dir / "go").touch()
    world.settle()
    assert "Rule one is this." in world.handbook


@pytest.mark.parametrize("module", ["sh", "json"])
def test_a_projects_modules_are_not_taken_for_ours(world, module):
    world.configure(extract={"agent": "builtin"}, consolidate={"agent": "builtin"})
    if module == "sh":  # Only the guard of an agent imports it.
        world.agent()
    world.afterword("install", "claude")
    (world.project / f"{module}.py").write_text("raise SystemExit(3)")
    os.environ["PYTHONPATH"] = str(world.project)
    session = world.session("Rule: never push to main." if module == "sh" else "Never push to main.")
    if module == "sh":
        world.afterword("run")
    else:
        world.fire("SessionEnd", session)
        world.settle()
    assert "push to main." in world.handbook


@pytest.mark.parametrize("command", [["status"], ["install", "claude"]])
def test_an_old_sqlite_is_named_and_nothing_is_written(world, monkeypatch, command):
    database.require_capable_sqlite.cache_clear()
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 35, 5))
    assert "SQLite 3.36 or newer is needed" in world.afterword(*command).err
    assert list(world.home.iterdir()) == []


def test_a_sqlite_without_fts5_is_named(world, monkeypatch):
    class WithoutModules(sqlite3.Connection):
        def execute(self, sql, *values):
            return super().execute(sql.replace("fts5", "absent"), *values)

    database.require_capable_sqlite.cache_clear()
    monkeypatch.setattr(sqlite3, "connect", WithoutModules)
    assert "without FTS5" in world.afterword("status").err
