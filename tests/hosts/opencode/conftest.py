import pytest

from tests.support.opencode_cli import OpenCode, OpenCode2


@pytest.fixture
def start(world, real_cli):
    """Puts a version of the real OpenCode on PATH, with a scripted model."""
    started = []

    def start(version):
        (world.bin / "opencode").unlink(missing_ok=True)
        started.append({1: OpenCode, 2: OpenCode2}[version](world))
        return started[-1]

    yield start
    for cli in started:
        cli.server.close()
