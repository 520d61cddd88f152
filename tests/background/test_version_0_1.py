"""What a process of version 0.1 does to the new code when it outlives an upgrade.

The command lines and records are written out as that version has them. Never change them.
"""

import fcntl
import json
import os
import subprocess
import sys
import time

import pytest

from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.environment import provider_environment
from tests.support.world import wait_for

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def installed(world):
    world.agent()
    world.afterword("install", "claude")


def start(world, module, last, **options):
    places = [str(world.data), str(world.data / "config.yaml")]
    argv = [sys.executable, "-P", "-E", "-m", f"orchestrator.background.{module}", *places, str(last)]
    return subprocess.run(argv, capture_output=True, **options).returncode


def spool(world, session, kind, suffix="json", **more):
    """Write a record into the spool of this environment, and return that folder."""
    folder = world.data / "spool" / provider_environment(DataDir.locate())
    folder.mkdir(parents=True, exist_ok=True)
    record = {"kind": kind, "tool": "claude", "at": time.time(), "session_id": session.thread_id}
    record |= {"path": str(session.path), "cwd": session.cwd, "root": session.cwd, **more}
    (folder / f"0123456789abcdef-{kind}.{suffix}").write_text(json.dumps(record))
    return folder


def test_the_worker_that_it_wakes_takes_over_the_lock_and_reads_the_session(world):
    folder = spool(world, world.session("Rule one is this."), "end")
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert start(world, "process", lock.fileno(), pass_fds=[lock.fileno()]) == 0
    assert "Rule one is this." in world.handbook


def test_its_drain_takes_every_kind_of_record_and_one_that_a_dead_worker_had_taken(world):
    session = world.session("Rule one is this.")
    for kind in ("start", "turn", "turns"):
        spool(world, session, kind)
    spool(world, session, "injected", bytes=12, source="prompt", matched=["0123456789ab"])
    folder = spool(world, session, "end", suffix="taken")
    failure = {"kind": "failed", "tool": "claude", "at": time.time(), "reason": "Disk full"}
    (folder / "0123456789abcdef-failed.json").write_text(json.dumps(failure))
    assert start(world, "process", "now") == 0
    assert "Rule one is this." in world.handbook
    assert world.events("skipped") == []
    assert [event["bytes"] for event in world.events("injected")] == [12]
    assert [event["reason"] for event in world.events("failed")] == ["Disk full"]


def test_its_drain_learns_of_a_fault_by_the_exit_code(world):
    world.sql("PRAGMA user_version = 999")
    assert start(world, "process", "now") == 1
    assert "newer Afterword" in json.loads((world.data / "recall/problem.json").read_text())["line"]


def test_its_worker_stopping_at_the_upgrade_alarms_nobody_and_the_next_does_its_work(world):
    spool(world, world.session("Rule one is this."), "end")
    line = "Background work has stopped: internal error (UndefinedError)."
    (world.data / "recall/problem.json").write_text(json.dumps({"line": line}))
    assert world.json("status")["last_error"] is None
    assert "systemMessage" not in world.fire("SessionStart", source="startup")
    world.settle()
    assert "Rule one is this." in world.handbook


def test_its_hook_has_an_edit_taken_in(world):
    world.afterword("run", world.session("Rule one is this.").path)
    (world.root / "MEMORY.md").write_text(world.handbook + "- Deploy on Tuesdays.\n")
    assert start(world, "refresh", world.project) == 0
    assert "Deploy on Tuesdays." in world.facts()


def start_guard(world, script):
    (world.tmp / "stdin").write_text("the prompt")
    marker = {"AFTERWORD_RUN": "token"}
    orders = {"argv": ["/bin/sh", "-c", script], "cwd": str(world.project), "env": os.environ | marker}
    orders |= {"timeout": 60, "scratch": str(world.tmp), "worker": os.getpid()}
    argv = [sys.executable, "-P", "-m", "orchestrator.agents.guard"]
    guard = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | marker)
    guard.stdin.write(json.dumps(orders).encode() + b"\n")
    guard.stdin.flush()
    return guard


def test_the_guard_follows_its_orders_and_answers_in_its_words(world):
    with start_guard(world, "cat; exit 3") as guard:
        assert json.loads(guard.stdout.read()) == {"end": "exited", "code": 3}
    assert (world.tmp / "stdout").read_text() == "the prompt"


def test_the_guard_ends_the_agent_when_it_hangs_up(world):
    with start_guard(world, ": > running; sleep 60") as guard:
        wait_for((world.project / "running").exists)
        guard.stdin.close()
        assert json.loads(guard.stdout.read())["end"] == "stopped"
    assert world.processes() == []
