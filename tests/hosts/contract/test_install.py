"""For every host with hooks, `install` only adds, `doctor` sees it, and `uninstall` undoes it exactly."""

import json
import shutil
from pathlib import Path

import pytest

from orchestrator.commands.install import installed_hosts
from orchestrator.hook.data_dir import DataDir
from orchestrator.hosts.registry import WITH_HOOKS
from orchestrator.settings.loading import Config
from tests.support.hosts import AGENTS, has_own_hooks_file, hooks_file

every_host = pytest.mark.parametrize("host", WITH_HOOKS)
among_settings = pytest.mark.parametrize(
    "host", [each for each in WITH_HOOKS if not has_own_hooks_file(each)]
)

THEIR_HOOK = {"hooks": [{"type": "command", "command": "say done"}]}
STYLES = {
    "empty": "{}",
    "plain": json.dumps({"autoMemoryEnabled": True, "hooks": {"SessionEnd": [THEIR_HOOK]}}, indent=2) + "\n",
    "one line": json.dumps({"permissions": {"allow": ["Read(x)"]}, "hooks": {"Other": []}}),
    "crlf, tabs and a bom": '\ufeff{\r\n\t"theme": "é"\r\n}\r\n',
    "comments": '// top\n{\n    /* "hooks": { */\n    "url": "a://b", // why\n'
    '    "b": [1] // last\n}\n// end',
    "trailing commas": '{\n  "hooks": {\n    "SessionEnd": [\n      {"hooks": []},\n    ],\n  },\n}\n',
}


def place(world, host, text):
    file = hooks_file(host, world.home)
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(text.encode())
    return file


def is_subsequence(small, large):
    remaining = iter(large)
    return all(character in remaining for character in small)


@among_settings
@pytest.mark.parametrize("text", STYLES.values(), ids=STYLES)
def test_install_only_adds_is_idempotent_and_is_undone_exactly(world, host, text):
    file = place(world, host, text)
    assert world.afterword("install").code == 0
    installed = file.read_bytes().decode()
    assert installed.count("afterword-hook") == len(AGENTS[host].hooks.events)
    assert is_subsequence(text, installed)
    assert "\r" not in text or "\n" not in installed.replace("\r\n", "")
    assert f"{host}: nothing to change" in world.afterword("install").out
    world.afterword("uninstall")
    assert file.read_bytes().decode() == text
    assert list(world.home.rglob("*.*/*")) == [file]


def files_in(folder):
    return sorted(str(path) for path in folder.rglob("*") if path.is_file())


@every_host
@pytest.mark.parametrize("flags", [[], ["--mcp"]], ids=["", "mcp"])
def test_a_dry_run_names_the_files_that_install_makes_and_uninstall_removes(world, host, flags):
    [planned] = world.json("install", host, "--dry-run", *flags)
    assert files_in(world.home) == []
    world.afterword("install", host, *flags)
    assert files_in(world.home) == sorted(planned["changed"]) != []
    world.afterword("uninstall", host)
    assert files_in(world.home) == []
    file = hooks_file(host, world.home)
    assert file.parent.exists() is (file.stem != "afterword")


@among_settings
def test_uninstall_works_with_the_data_folder_gone(world, host):
    file = place(world, host, STYLES["plain"])
    world.afterword("install")
    shutil.rmtree(world.data)
    world.afterword("uninstall")
    assert "afterword" not in file.read_text()
    assert "say done" in file.read_text()
    assert files_in(world.home) == [str(file)]


@every_host
def test_a_second_install_changes_nothing_and_the_hooks_are_found_without_the_record(world, host):
    world.afterword("install", host)
    assert f"{host}: nothing to change" in world.afterword("install", host).out
    shutil.rmtree(world.data)
    assert installed_hosts(Config(world.data / "config.yaml").general, DataDir(str(world.data))) == [host]
    world.afterword("uninstall")
    assert not any("afterword" in Path(file).read_text() for file in files_in(world.home))


@every_host
def test_doctor_finds_the_hooks_and_gets_an_answer_through_them(world, host):
    world.afterword("install", host)
    checks = {each["check"]: each for each in world.json("doctor")["checks"] if each["tool"] == host}
    assert checks["hooks"]["found"] == "installed"
    assert checks["round trip"]["ok"], checks["round trip"]


@every_host
def test_uninstall_leaves_no_script_of_ours_with_the_data_folder_gone(world, host):
    world.afterword("install", host, "--mcp")
    shutil.rmtree(world.data)
    world.afterword("uninstall")
    assert list(world.home.rglob("afterword*")) == []
