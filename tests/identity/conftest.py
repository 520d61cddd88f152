import os

import pytest

from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.environment import provider_environment
from orchestrator.hook.wake import try_lock


@pytest.fixture(autouse=True)
def builtin(world):
    world.configure(extract={"agent": "builtin"}, consolidate={"agent": "builtin"})


@pytest.fixture
def start(world):
    """Starts a session in a folder through the installed hook line. No worker runs meanwhile."""
    world.afterword("install", "claude")
    lock = try_lock(DataDir.at(world.data).lock(provider_environment(DataDir.locate())))
    started = []

    def start(folder):
        started.append(folder)
        reply = world.fire("SessionStart", cwd=str(folder), session_id=f"session-{len(started)}")
        return reply.get("hookSpecificOutput", {}).get("additionalContext", ""), reply.get(
            "systemMessage", ""
        )

    yield start
    os.close(lock)
