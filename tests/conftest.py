"""Every test gets a scratch home and a built environment, so none can reach the machine's own agents."""

import gc
import os
import shutil
import sys

import pytest

from orchestrator.hosts.registry import WITH_DRIVER
from tests.support.real_clis import PINNED_BIN, REAL_CLIS, require_pinned_clis
from tests.support.world import World

IN_CI = os.environ.get("CI") == "true"
SOAK = int(os.environ.get("SOAK", 0))  # How many random kills `make soak` asks for.
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
# Linked one by one: the folders that they are in may hold agent CLIs that are not ours to run.
PROGRAMS = (
    "sh",
    "bash",
    "env",
    "git",
    "jq",
    "node",
    "bwrap",
    "cat",
    "sleep",
    "which",
    "uname",
    "sed",
    "true",
    "basename",
)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out what waits for other processes")


def is_left_out(item):
    name = item.callspec.params.get("cli") if hasattr(item, "callspec") else None
    return name in REAL_CLIS and item.originalname in getattr(REAL_CLIS[name], "left_out", ())


def pytest_collection_modifyitems(config, items):
    items[:] = [item for item in items if not is_left_out(item)]
    if config.getoption("quick"):
        slow = {item for item in items if item.get_closest_marker("slow") or "real_cli" in item.fixturenames}
        config.hook.pytest_deselected(items=list(slow))
        items[:] = [item for item in items if item not in slow]


def pytest_collection_finish():
    gc.freeze()  # Or each full collection goes through all the tests and modules.


@pytest.fixture(scope="session")
def system_bin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bin")
    (folder / "python3").symlink_to(os.path.realpath(sys.executable))
    for name in PROGRAMS:
        # Some of the CLIs need a newer Node.js than the system may have, so that is pinned too.
        if found := shutil.which(name, path=PINNED_BIN) or shutil.which(name):
            (folder / name).symlink_to(os.path.realpath(found))
    return folder


@pytest.fixture(autouse=True)
def world(request, tmp_path, system_bin, monkeypatch):
    world = World(tmp_path.resolve())
    if request.config.getoption("quick") and not request.node.get_closest_marker("quick"):
        # A new interpreter costs more than most whole tests do.
        world.agent = world.fire = world.spawn = lambda *_, **__: pytest.skip("it starts a process")
    for name in [name for name in os.environ if not name.startswith("PYTEST_")]:
        monkeypatch.delenv(name)
    built = {"HOME": world.home, "AFTERWORD_HOME": world.data, "TMPDIR": world.tmp, "LANG": "C.UTF-8"}
    os.environ.update({name: str(value) for name, value in built.items()}, PATH=f"{world.bin}:{system_bin}")
    monkeypatch.chdir(world.project)
    monkeypatch.setattr("orchestrator.cli.output.QUIET_SECONDS", 600)  # Or a busy machine changes the output.
    yield world
    survivors = world.end_processes()
    for name in [name for name in os.environ if not name.startswith("PYTEST_")]:
        del os.environ[name]
    assert survivors == []


@pytest.fixture
def real_cli(world):
    """Starts a scripted model for one of the pinned CLIs, and puts that CLI on PATH."""
    require_pinned_clis()
    started = []

    def start(name):
        started.append(REAL_CLIS[name](world))
        return started[-1]

    yield start
    for cli in started:
        cli.server.close()


@pytest.fixture(params=WITH_DRIVER)
def cli(request, real_cli):
    return real_cli(request.param)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if IN_CI and report.skipped and not item.config.getoption("quick"):
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped in CI: {report.longrepr}"
    return report
