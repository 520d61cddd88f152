"""Leases, and that no process outlives its run."""

import os
import signal
import time

import psutil
import pytest

from tests.support.memories import add, consolidate
from tests.support.world import files_holding, wait_for

# A plain child, one that ignores TERM, one in its own session, and a daemon with only HOME set.
BROOD = """
import signal, subprocess
sleep = [sys.executable, "-S", "-c", "import time; time.sleep(120)"]
subprocess.Popen(sleep)
subprocess.Popen(sleep, preexec_fn=lambda: signal.signal(signal.SIGTERM, signal.SIG_IGN))
subprocess.Popen(sleep, start_new_session=True)
if os.fork() == 0:
    subprocess.Popen(sleep, start_new_session=True, env={"HOME": os.environ["HOME"]} if DAEMON else None)
    os._exit(0)
os.wait()
"""


def start(world, code="signal_and_wait(); file_all()", daemon=True, **timing):
    add(world, "A fact.")
    world.agent(consolidate=f"DAEMON = {daemon and psutil.LINUX}\n{BROOD}\n{code}")
    world.configure(consolidate=timing)
    worker = world.spawn("consolidate", "--json")
    wait_for((world.agent_dir / "running").exists)
    assert len(world.processes()) == 7
    return worker


def guard_of(worker):
    return psutil.Process(worker.pid).children()[0]


def test_the_whole_tree_ends_after_a_normal_exit(world):
    worker = start(world)
    (world.agent_dir / "go").touch()
    assert worker.wait(30) == 0
    assert world.processes() == []


def test_the_whole_tree_ends_at_the_deadline_even_if_the_worker_is_frozen(world):
    worker = start(world, timeout_seconds=3)
    worker.send_signal(signal.SIGSTOP)
    wait_for(lambda: [process.pid for process in world.processes()] == [worker.pid])
    worker.send_signal(signal.SIGCONT)
    assert '"reason": "timeout"' in worker.communicate(timeout=30)[0]


def test_the_whole_tree_and_the_prompt_go_when_the_worker_is_killed(world):
    start(world).kill()
    wait_for(lambda: not world.processes(), seconds=5)
    assert files_holding(world.data / "launches", "raw_memories.md") == []
    assert world.json("status")["spent"]["runs"] == 1
    assert consolidate(world)["status"] == "completed"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_cancelling_ends_the_tree_keeps_the_input_and_costs_no_try(world, number):
    worker = start(world)
    worker.send_signal(number)
    assert worker.wait(30) == 130
    assert world.processes() == []
    status = world.json("status")
    assert (status["pending_facts"], status["jobs"][0]["tries"]) == (1, 0)


def test_the_worker_ends_the_tree_if_the_guard_is_killed(world):
    worker = start(world, daemon=False)
    guard_of(worker).kill()
    assert worker.wait(30) == 1
    assert world.processes() == []


def test_the_next_run_ends_the_tree_if_worker_and_guard_were_both_killed(world):
    worker = start(world, daemon=False)
    guard = guard_of(worker)
    guard.suspend()
    worker.kill()
    guard.kill()
    worker.wait()
    assert len(world.processes()) >= 5
    assert consolidate(world)["status"] == "completed"
    assert world.processes() == []
    assert list((world.data / "launches").iterdir()) == []


def test_the_heartbeat_keeps_the_lease_and_its_holder_sees_new_input(world):
    worker = start(world, lease_seconds=1.5, heartbeat_seconds=0.1)
    time.sleep(2)
    add(world, "A later fact.")
    second = world.afterword("consolidate", "--json")
    assert (second.code, second.json["status"], world.json("status")["status"]) == (0, "running", "running")
    (world.agent_dir / "go").touch()
    assert worker.wait(30) == 0
    assert "A later fact." in world.handbook
    assert len(world.prompts("consolidate")) == 2


def test_a_frozen_worker_is_taken_over_and_cannot_publish_when_it_wakes(world):
    worker = start(
        world,
        "write('MEMORY.md', f'- Stale. [f:{min(new)}]'); signal_and_wait()",
        lease_seconds=1,
        heartbeat_seconds=0.9,
    )
    freeze_outside_a_transaction(world, worker)
    time.sleep(1.2)
    assert consolidate(world)["status"] == "completed"
    assert [process.pid for process in world.processes()] == [worker.pid]
    worker.send_signal(signal.SIGCONT)
    assert '"reason": "lease_lost"' in worker.communicate(timeout=30)[0]
    assert "Stale" not in world.handbook
    assert world.json("status")["status"] == "completed"


def freeze_outside_a_transaction(world, worker):
    before = world.sql("SELECT lease_until FROM jobs")
    wait_for(lambda: world.sql("SELECT lease_until FROM jobs") != before)
    time.sleep(0.1)
    worker.send_signal(signal.SIGSTOP)


def test_a_lost_lease_ends_the_agent_at_the_next_heartbeat(world):
    worker = start(world, heartbeat_seconds=0.1)
    world.sql("UPDATE jobs SET token = 'theirs'")
    assert '"reason": "lease_lost"' in worker.communicate(timeout=30)[0]
    assert world.processes() == []


def test_racing_workers_read_each_session_once(world):
    world.agent()
    for number in range(6):
        world.session(f"Rule number {number}.")
    assert [worker.wait(90) for worker in [world.spawn("run") for _ in range(4)]] == [0] * 4
    assert len(world.prompts("extract")) == 6
    assert world.handbook.count("Rule number") == 6


def test_a_package_with_our_name_in_the_project_is_not_run(world):
    (world.project / "orchestrator").mkdir()
    (world.project / "orchestrator/__init__.py").write_text("raise SystemExit(9)")
    add(world, "A fact.")
    assert consolidate(world)["status"] == "completed"
    assert os.listdir(world.project / "orchestrator") == ["__init__.py"]
