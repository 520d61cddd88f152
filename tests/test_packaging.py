"""Installed away from the checkout, Afterword finds its templates and settings and does the main job."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from uv import find_uv_bin

from tests.support.world import REPOSITORY, git, make_repository

# The builds of conda-forge and uv refuse this flag.
WITHOUT_SETSID = """
import os

def posix_spawn(*arguments, real=os.posix_spawn, **options):
    if options.get("setsid"):
        raise NotImplementedError("posix_spawn: setsid unavailable on this platform")
    return real(*arguments, **options)

os.posix_spawn = posix_spawn
"""


def run(*command):
    result = subprocess.run([*map(str, command)], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_wheel_holds_every_template_setting_and_step_of_the_schema(world):
    [wheel] = WheelBuilder(str(REPOSITORY)).build(directory=str(world.tmp), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        packed = {name.removeprefix("orchestrator/_data/") for name in archive.namelist()}
    for folder in ("templates", "config", "orchestrator/store/schema"):
        files = {str(each.relative_to(REPOSITORY)) for each in (REPOSITORY / folder).rglob("*.*")}
        assert (bool(files), files - packed) == (True, set())


def install(world, source):
    """With `uv tool`, from a copy of the checkout that is then deleted. Returns the tool's folder."""
    clone = make_repository(world.folder / "clone")
    for name in ("orchestrator", "templates", "config"):
        shutil.copytree(REPOSITORY / name, clone / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(REPOSITORY / name, clone)
    git(clone, "add", ".")
    git(clone, "commit", "-m", "Everything")
    target = {"clone": clone, "git": f"git+file://{clone}"}.get(source)
    if source == "wheel":
        [target] = WheelBuilder(str(clone)).build(directory=str(world.tmp), versions=["standard"])
    # Tests have no network, so the dependencies are borrowed. That does not bring the checkout along.
    borrowed, excluded = sysconfig.get_path("purelib"), world.tmp / "excluded.txt"
    excluded.write_text(
        "\n".join(tomllib.loads((clone / "pyproject.toml").read_text())["project"]["dependencies"])
    )
    tools = world.folder / "installed here"
    run(
        *("env", f"PYTHONPATH={borrowed}", f"UV_TOOL_DIR={tools}", f"UV_TOOL_BIN_DIR={world.bin}"),
        *(find_uv_bin(), "tool", "install", target, "--python", sys.executable, "--excludes", excluded),
        *("--offline", "--no-config", "--no-build-isolation"),
    )
    [packages] = tools.glob("afterword/lib/python*/site-packages")
    (packages / "dependencies.pth").write_text(borrowed)
    shutil.rmtree(clone)
    return tools / "afterword"


@pytest.mark.slow
@pytest.mark.parametrize("source", ["clone", "wheel", "git"])
def test_an_installed_copy_does_the_main_job_with_its_own_plugins_and_templates(world, source):
    place = install(world, source)
    world.agent()
    run("afterword", "install", "claude", "gemini", "opencode", "pi")
    world.fire("SessionEnd", world.session("Rule one is this."))
    world.settle()

    assert "Rule one is this." in world.handbook
    assert "Rule one is this." in world.injected(source="startup")
    assert "Rule one is this." in Path(run("afterword", "view").strip()).read_text()
    for plugin in (".config/opencode/plugins/afterword.js", ".pi/agent/extensions/afterword.js"):
        assert str(world.bin / "afterword-hook") in (world.home / plugin).read_text()
    shipped = run(place / "bin/python", "-c", "from orchestrator.files import SHIPPED; print(SHIPPED)")
    assert Path(shipped.strip()).is_relative_to(place)
    world.settle()


@pytest.mark.slow
def test_a_worker_starts_on_an_odd_python_and_doctor_names_a_broken_library(world):
    place = install(world, "wheel")
    [packages] = place.glob("lib/python*/site-packages")
    world.agent()
    (packages / "without_setsid.py").write_text(WITHOUT_SETSID)
    (packages / "without_setsid.pth").write_text("import without_setsid")
    (world.project / "yaml.py").write_text("raise SystemExit(3)")
    os.environ["PYTHONPATH"] = str(world.project)
    run("afterword", "install", "claude")
    world.fire("SessionEnd", world.session("Rule two is that."))
    world.settle()
    assert "Rule two is that." in world.handbook

    del os.environ["PYTHONPATH"]
    (packages / "psutil.py").write_text("raise ImportError('psutil is broken')")
    said = world.afterword("doctor").out
    assert "the hook cannot start a worker: ImportError: psutil is broken" in said
