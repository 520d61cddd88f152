"""Installed away from the checkout, Afterword finds its templates and settings and does the main job."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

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


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_does_the_main_job(world, source):
    clone = make_repository(world.folder / "clone")
    for name in ("orchestrator", "templates", "config"):
        shutil.copytree(REPOSITORY / name, clone / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(REPOSITORY / name, clone)
    git(clone, "add", ".")
    git(clone, "commit", "-m", "Everything")
    place = world.folder / "installed here"
    venv.create(place, symlinks=True)
    # Tests have no network, so the dependencies are borrowed. That does not bring the checkout along.
    [packages] = place.glob("lib/python*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--quiet"]
    target = f"git+file://{clone}"
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", *offline, "--wheel-dir", world.folder, clone)
        [target] = world.folder.glob("*.whl")
    run(place / "bin/python", "-m", "pip", "install", *offline, "--ignore-installed", target)
    shutil.rmtree(clone)
    world.agent()
    world.session("Rule one is this.")

    run(place / "bin/afterword", "run")

    assert "Rule one is this." in world.handbook
    (packages / "without_setsid.py").write_text(WITHOUT_SETSID)
    (packages / "without_setsid.pth").write_text("import without_setsid")
    (world.project / "yaml.py").write_text("raise SystemExit(3)")
    os.environ["PYTHONPATH"] = str(world.project)
    world.configure(consolidate={"min_interval_minutes": 0})
    run(place / "bin/afterword", "install", "claude")
    world.fire("SessionEnd", world.session("Rule two is that."))
    world.settle()
    assert "Rule two is that." in world.handbook

    del os.environ["PYTHONPATH"]
    (packages / "psutil.py").write_text("raise ImportError('psutil is broken')")
    said = world.afterword("doctor").out
    assert "the hook cannot start a worker: ImportError: psutil is broken" in said
    shipped = run(place / "bin/python", "-c", "from orchestrator.files import SHIPPED; print(SHIPPED)")
    assert Path(shipped.strip()).is_relative_to(place)
