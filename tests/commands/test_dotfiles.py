"""Settings that several machines share, that nobody may write, or that version 0.1 wrote."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from unittest import mock

import pytest

from orchestrator.hosts.edits import entries
from tests.support.memories import add
from tests.support.world import AFTERWORD

pytestmark = pytest.mark.slow

TOOLS = ("claude", "codex", "gemini")


def move_into(home):
    """Programs and data lie below the home folder, and not on PATH. Returns the command."""
    (home / "bin").mkdir(parents=True)
    for name in ("afterword", "afterword-hook"):
        shutil.copy(Path(AFTERWORD).with_name(name), home / "bin")
    os.environ.update(HOME=str(home), AFTERWORD_HOME=str(home / "data"))
    return home / "bin/afterword"


def test_two_homes_write_the_same_settings(world):
    written = []
    for home in (world.folder / "ann", world.folder / "bob"):
        subprocess.run([move_into(home), "install", *TOOLS, "--mcp"], check=True)
        files = [file for file in home.glob(".*/**/*") if file.is_file()] + [home / ".claude.json"]
        written.append({file.relative_to(home): file.read_text() for file in files})
    assert len(written[0]) == 6
    assert written[0] == written[1]


def test_each_cli_follows_paths_that_are_relative_to_the_home(world, cli):
    program, world.data = move_into(world.home), world.home / "data"
    add(world, "The depot is in Leith.")
    world.configure(extract={"agent": "builtin"}, consolidate={"agent": "builtin"})
    world.json("consolidate")
    subprocess.run([program, "install", cli.name, "--mcp"], check=True)
    step, flags = cli.searches_by_mcp("depot")
    cli.script = [cli.runs("~/bin/afterword search depot"), step, cli.says("Seen.")]
    cli.chat("where is it?", *flags, *cli.leave_to_read)
    before, after_shell, after_mcp = (each.text.count("is in Leith.") for each in cli.requests[-3:])
    assert "~/bin/afterword search" in cli.requests[0].text
    assert before < after_shell < after_mcp


@pytest.mark.parametrize("upgrades", [False, True])
def test_a_line_of_version_0_1_works_and_is_removed_with_its_rule(world, upgrades):
    world.data = world.home / "data"
    os.environ["AFTERWORD_HOME"] = str(world.data)
    world.agent()
    line = (
        f"{AFTERWORD}-hook claude --data {world.data} --config {world.data}/config.yaml 2>/dev/null || true"
    )
    hooks = {"SessionEnd": [{"hooks": [{"type": "command", "command": line}]}]}
    file = world.home / ".claude/settings.json"
    file.parent.mkdir()
    file.write_text(
        json.dumps({"hooks": hooks, "permissions": {"allow": [f"Read(/{world.data}/memory/**)"]}})
    )
    world.fire("SessionEnd", world.session("Rule one is this."))
    world.settle()
    assert "Rule one is this." in world.handbook
    if upgrades:
        world.afterword("install")
        assert str(world.home) not in file.read_text()
    world.afterword("uninstall")
    assert "data" not in file.read_text()


@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_a_link_into_a_read_only_folder_is_named(world):
    store, link = world.folder / "store", world.home / ".claude/settings.json"
    store.mkdir()
    (store / "settings.json").write_text("{}")
    link.parent.mkdir()
    link.symlink_to(store / "settings.json")
    command = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", store, store, AFTERWORD, "install", "claude"]
    said = subprocess.run(command, capture_output=True, text=True).stderr
    assert f"it is a link to {store}/settings.json, and the folder {store} is read-only" in said


def test_uninstall_tells_of_an_exported_block(world):
    world.afterword("export", "AGENTS.md")
    assert f"afterword export --stop {world.project}/AGENTS.md" in world.afterword("uninstall").out


def test_an_mcp_entry_with_absolute_paths_is_upgraded_and_keeps_what_the_user_added(world):
    os.environ["AFTERWORD_HOME"] = str(world.home / "data")
    # With no home above them, the paths are written as version 0.1 wrote them.
    with mock.patch.object(entries, "below_home", return_value=None):
        world.afterword("install", *TOOLS, "--mcp")
    files = [world.home / name for name in (".claude.json", ".codex/config.toml", ".gemini/settings.json")]
    for file in files:
        file.write_text(file.read_text().replace('"mcp"', '"mcp", "--mine"'))
    assert world.afterword("install", *TOOLS, "--mcp").code == 0
    for file in files:
        assert "AFTERWORD_HOME=~/data exec" in file.read_text()
        assert "--mine" in file.read_text()
    world.afterword("uninstall")
    assert [file for file in files if file.exists() and "afterword" in file.read_text()] == []
