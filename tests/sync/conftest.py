import pytest

from orchestrator.sync.exchange import normalized
from tests.support.machines import Machine
from tests.support.world import git


@pytest.fixture
def remote(world):
    git(world.folder, "init", "--bare", "remote.git")
    return world.folder / "remote.git"


@pytest.fixture
def machines(world, remote):
    origins = [
        "git@example.com:acme/shop.git",
        "https://me:pw@example.com/Acme/shop/",
        "ssh://git@example.com:22/acme/shop",
    ]
    assert len(set(map(normalized, origins))) == 1

    def make(*emails):
        made = [Machine(world.folder / f"m{n}", email, origins[n]) for n, email in enumerate(emails)]
        for machine in made:
            machine.json("sync", remote)
        return made

    return make
