"""Every host's own memory is imported alike."""

import pytest

from orchestrator.hosts.registry import WITH_NOTES
from tests.support.stores import STORES
from tests.support.world import files_holding, make_repository

pytestmark = pytest.mark.parametrize("store", WITH_NOTES)


def test_an_empty_home_holds_no_memory(world, store):
    assert world.afterword("import", "--from", store).out == f"No memory of {store} was found.\n"


def snapshot(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_store_is_imported_read_only_redacted_once_and_into_its_own_project(world, store):
    other = make_repository(world.folder / "my.other")
    STORES[store](world, other)
    before = snapshot(world.home)
    assert world.json("import", "--from", store, "--project", world.project)["new_facts"] == 0
    counts = [world.json("import", "--from", store, *more)["projects"] for more in (["--dry-run"], [], [])]
    assert counts == [{str(other): number} for number in (1, 1, 0)]
    assert (snapshot(world.home), files_holding(world.data, "Zq7")) == (before, [])
    world.json("consolidate", "--all")
    world.afterword("install", "claude", "codex")
    got = {
        tool: "DB_PASSWORD=[REDACTED]" in world.injected(tool=tool, cwd=str(other))
        for tool in ("claude", "codex")
    }
    assert got == {tool: tool != store for tool in got}
    world.settle()
