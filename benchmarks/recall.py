"""The hooks and search."""

import os
import time
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.bench import Machine, bare_python, by_turns, report
from orchestrator.hook.wake import try_lock

NEEDLE = "Stripe webhooks need the raw body."


def _fire(machine: Machine, tool: str, event: str, sessions: "count[int]", **more: str) -> str:
    payload = {"hook_event_name": event, "session_id": str(next(sessions)), "cwd": str(machine.project)}
    return machine.run("afterword-hook", tool, "--data", machine.data, stdin=payload | more)


def _wait_for_the_worker(machine: Machine) -> None:
    for lock in machine.data.glob("spool/*/lock"):
        while (held := try_lock(str(lock))) is None:
            time.sleep(0.02)
        os.close(held)
    time.sleep(0.15)


def hooks(folder: Path) -> None:
    """SessionStart and SessionEnd each start a real worker, which is waited for outside the timing."""
    machine = Machine(folder)
    machine.store(10_000)
    machine.run("afterword", "consolidate")
    machine.run("afterword", "install", "claude")
    events = [
        *(("claude", event) for event in ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd")),
        ("gemini", "BeforeAgent"),
    ]
    sessions = count()
    steps = {event: partial(_fire, machine, tool, event, sessions) for tool, event in events}
    assert len(steps["SessionStart"]()) > 4000
    times = by_turns({"bare": bare_python(machine), **steps}, 15, partial(_wait_for_the_worker, machine))
    for event in steps:
        report(f"hook {event}, 10,000 facts / python -c pass", times[event], times["bare"], 2.5)


def many_projects(folder: Path) -> None:
    """Each project is a repository with an origin, a commit and a hundred facts."""
    machines = {number: Machine(folder / str(number)) for number in (1, 200)}
    for number, machine in machines.items():
        for each in range(number):
            machine.project = machine.home / f"project-{each}"
            machine.make_repository()
            machine.store(100)
        machine.run("afterword", "install", "claude")
        machine.run("afterword", "consolidate")
        machine.run("afterword", "drain")
        assert len(list(machine.data.glob("recall/places/*"))) == number
    steps = {
        str(number): partial(_fire, each, "claude", "SessionStart", count())
        for number, each in machines.items()
    }
    assert all("Build " in step() for step in steps.values())

    def wait() -> None:
        for machine in machines.values():
            _wait_for_the_worker(machine)

    wait()
    times = by_turns({"bare": bare_python(machines[1]), **steps}, 60, wait)
    report("hook SessionStart, 200 / 1 projects", times["200"], times["1"], 1.1)
    report("hook SessionStart, 200 projects / python -c pass", times["200"], times["bare"], 2.5)


def search(folder: Path) -> None:
    small, large = (Machine(folder / name, "recall: {per_prompt: true}") for name in ("small", "large"))
    for machine, size in ((small, 100), (large, 100_000)):
        machine.store(size, NEEDLE)
        machine.run("afterword", "install", "claude")
    for kind, query in (("rare words", "stripe webhook"), ("a word in every fact", "build")):
        assert "[f:" in large.run("afterword", "search", query)
        times = by_turns(
            {
                name: partial(each.run, "afterword", "search", query)
                for name, each in (("small", small), ("large", large))
            },
            15,
        )
        report(f"search for {kind}, 100,000 / 100 facts", times["large"], times["small"], 1.5)
    prompt = (
        "the build keeps failing when stripe sends a webhook to staging, can you look at the handler "
        "and the logs?"
    )
    step = partial(_fire, large, "claude", "UserPromptSubmit", count(), prompt=prompt)
    assert NEEDLE in step()
    times = by_turns({"bare": bare_python(large), "hook": step}, 30)
    report("per-prompt hook, 100,000 facts / python -c pass", times["hook"], times["bare"], 4)
