"""When snapshots are rebuilt, and what a session is told from one of version 0.1."""

import json
from pathlib import Path

import pytest

from orchestrator.commands.opening import opened
from orchestrator.hook import injection, snapshots
from orchestrator.hook.data_dir import DataDir
from orchestrator.memory import control
from orchestrator.project import Project
from orchestrator.recall.refresh import refresh
from orchestrator.settings.loading import Config


def told(world, folder):
    """What a hook would inject now, with nothing rebuilt first."""
    snapshot = snapshots.load(DataDir.at(world.data), str(folder))
    return injection.opening_text(snapshot, (str(folder), str(folder)))


@pytest.fixture
def other(world):
    folder = world.folder / "other"
    folder.mkdir()
    world.json("remember", "A rule here.")
    world.json("remember", "A rule there.", "--project", folder)
    return folder


@pytest.mark.parametrize("is_urgent", [False, True])
def test_a_global_change_reaches_other_projects_unless_a_session_is_waiting(world, other, is_urgent):
    data_dir = DataDir.at(world.data)
    config = Config(data_dir.config_file)
    with opened(data_dir, world.project, lambda: config) as memory:
        control.remember(memory.shared, "A rule everywhere.")
        refresh(memory, lambda: config, is_urgent=is_urgent)
        assert "A rule everywhere." in told(world, world.project)
        assert told(world, other).count("A rule everywhere.") == (0 if is_urgent else 1)


def test_a_change_of_settings_reaches_other_projects(world, other):
    world.configure(recall={"enabled": False})
    world.json("status")
    assert told(world, other) == ""


def test_the_settings_are_not_loaded_while_nothing_has_changed(world, other):
    with opened(DataDir.at(world.data), other, lambda: pytest.fail("They were loaded.")):
        assert "A rule there." in told(world, other)


@pytest.fixture
def snapshot_of_0_1(world):
    world.json("remember", "A rule here.")
    file = Path(DataDir.at(world.data).recall(str(world.project)))
    content = {
        "frames": {"whole": "<all>\n\0</all>\n", "partial": "<some>\nLeft out: \1 more.\n\0</some>\n"},
        "entries": [{"text": "An old rule.", "ids": ["0123456789ab"], "native": None, "paths": []}],
        "left_out": 2,
        "max_bytes": 8000,
        "built_from": [1, 0, 20000, "afterword"],
        "root": str(world.project),
        "id": Project(str(world.project)).id,
        "enabled": True,
    }
    file.write_text(json.dumps(content))
    return file


def test_a_snapshot_of_version_0_1_still_injects(world, snapshot_of_0_1):
    assert told(world, world.project) == "<some>\nLeft out: 2 more.\n- An old rule.\n</some>\n"


def test_the_next_command_rebuilds_a_snapshot_of_version_0_1_without_placeholders(world, snapshot_of_0_1):
    world.json("status")
    assert "A rule here." in told(world, world.project)
    assert "\\u000" not in snapshot_of_0_1.read_text()
