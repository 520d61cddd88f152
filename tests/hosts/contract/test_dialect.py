"""Through every host's own events, a session is given memory once, and its end is queued."""

import os

import pytest

from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.dialects import DIALECTS
from orchestrator.hook.environment import provider_environment
from orchestrator.hook.wake import try_lock
from orchestrator.hosts.registry import WITH_HOOKS
from tests.hook.test_hooks import learn, spooled
from tests.support.hosts import AGENTS

pytestmark = pytest.mark.slow


@pytest.fixture(params=WITH_HOOKS, autouse=True)
def host(request, world):
    """A host with our hooks. The worker's lock is held, so that these tests see the hook alone."""
    learn(world, "First rule.")
    world.afterword("install", request.param)
    lock = try_lock(DataDir(str(world.data)).lock(provider_environment(DataDir.locate())))
    yield request.param
    os.close(lock)


def event(host, kind):
    """The host's name for the installed event of this kind."""
    return next(name for name in AGENTS[host].hooks.events if DIALECTS[host].events[name] == kind)


def given(world, host, session, source):
    """All that a session is given from its start up to its first prompt."""
    at_start = world.injected(event(host, "start"), session, source=source)
    return at_start + world.injected(event(host, "prompt"), session)


def test_memory_is_given_once_and_again_only_after_it_was_lost(world, host):
    session = world.session("hello", tool=host)
    sources = ("startup", "resume", DIALECTS[host].compacted_source, "resume")
    assert [given(world, host, session, each).count("First rule.") for each in sources] == [1, 0, 1, 0]
    assert "First rule." in given(world, host, world.session(tool=host), "clear")


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [("MEMORY.md", "First", "Edited"), ("../global/learned.md", "Everywhere", "Always")],
    ids=["project", "global"],
)
def test_an_edit_reaches_the_very_next_session_while_the_worker_is_busy(world, host, file, old, new):
    world.json("remember", "--global", "Everywhere.")
    page = world.root / file
    page.write_text(page.read_text().replace(old, new))
    text = given(world, host, world.session("hello", tool=host), "startup")
    assert new in text
    assert old not in text


def test_capturing_says_nothing_and_an_event_that_fires_thrice_is_spooled_once(world, host):
    session = world.session("hello", tool=host)
    assert [world.fire(event(host, kind), session) for kind in ("turn", "end", "end", "end")] == [{}] * 4
    assert spooled(world) == ["end", "turn"]
