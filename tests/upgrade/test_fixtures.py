"""The data folders that the releases wrote open whole, also after a kill during the conversion."""

import itertools
import json
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from orchestrator.project import Project
from orchestrator.store import migrations
from tests.conftest import SOAK
from tests.support.hooked import Pane
from tests.support.hosts import hooks_file
from tests.support.kills import is_killed_at
from tests.support.releases import FIXTURE_PROJECT, FIXTURES, load_fixture
from tests.support.repositories import repository
from tests.support.world import AFTERWORD, REPOSITORY

THERE = ["--project", FIXTURE_PROJECT]


def assert_is_whole(world, version):
    """The commands answer as they did in that version, and the pages are as it left them."""
    for command, expected in json.loads((FIXTURES / version / "expected.json").read_text()).items():
        assert world.json(*command.split(), *THERE) == expected
    stored = FIXTURES / version / "data"
    for page in [*stored.glob("memory/*/MEMORY.md"), *stored.glob("memory/*/learned.md")]:
        assert (world.data / page.relative_to(stored)).read_bytes() == page.read_bytes()
    assert world.json("config", *THERE)["budget"]["runs_per_day"] == 20


def schema_of(script):
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(script)
        return set(db.execute("SELECT sql FROM sqlite_master"))


@pytest.mark.parametrize(("version", "schema"), [("0.1", 1), ("0.2", 3)])
def test_a_released_schema_has_not_changed(version, schema):
    released = schema_of((FIXTURES / version / "afterword.sql").read_text())
    advice = f"Add a new step to the schema. Or, while {version} is not released, run `make fixture`."
    assert schema_of(migrations.script(0, schema)) == released, advice


def test_the_data_and_settings_of_0_1_open_whole(world):
    load_fixture(world, "0.1")
    assert world.json("run", REPOSITORY / "examples/sessions", *THERE)["status"] == "idle"
    assert_is_whole(world, "0.1")
    assert world.json("rollback", *THERE)["restores"] == 4


def test_the_data_and_settings_of_0_2_open_whole(world, monkeypatch):
    written_at = int((FIXTURES / "0.2/written_at").read_text())
    monkeypatch.setattr(time, "time", lambda: written_at + 1)  # Asks lapse, and entries fade.
    load_fixture(world, "0.2")
    assert_is_whole(world, "0.2")
    [project] = world.json("projects")
    assert project["id"].startswith("bread-")  # It has moved since, and another was merged into it.
    world.json("projects", "move", FIXTURE_PROJECT, world.project)
    pane = Pane(world)
    assert pane.starts()[0].startswith("Keep money in integer cents.")  # It is pinned.
    assert "Open pull requests as drafts. (habit: asked for in 2 sessions" in pane.text
    assert (pane.is_stopped("npm install"), pane.is_stopped("pnpm install")) == (True, False)


@pytest.mark.slow
def test_a_hook_line_of_0_1_is_enough_to_go_on(world):
    load_fixture(world, "0.1", root=repository(world.project))
    hook = Path(AFTERWORD).with_name("afterword-hook")
    line = f"{hook} claude --data {world.data} --config {world.data}/config.yaml 2>/dev/null || true"
    hooks_file("claude", world.home).parent.mkdir()
    hooks_file("claude", world.home).write_text(
        json.dumps({"hooks": {"SessionEnd": [{"hooks": [{"type": "command", "command": line}]}]}})
    )
    world.fire("SessionEnd", world.session("From now on, always sign your commits.", start=time.time()))
    world.settle()
    told = world.injected(source="startup")
    world.settle()
    assert ("integer cents" in told, "sign your commits" in told) == (True, True)
    assert [each["id"] for each in world.json("projects")] == [Project(FIXTURE_PROJECT).id]


@pytest.mark.slow
def test_a_conversion_that_is_killed_at_any_step_is_completed_by_the_next_run(world):
    versions = []
    for step in itertools.count(0, 1 if SOAK else 17):
        shutil.rmtree(world.data, ignore_errors=True)
        load_fixture(world, "0.1")
        if not is_killed_at(step, world, "status", *THERE, counts_sql=True):
            break
        versions += world.sql("PRAGMA user_version")[0].values()
        assert_is_whole(world, "0.1")
        assert world.sql("PRAGMA integrity_check") == [{"integrity_check": "ok"}]
    assert versions == sorted(versions)
    assert set(versions) == {1, migrations.SCHEMA_VERSION}
