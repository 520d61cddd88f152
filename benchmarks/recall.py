"""The hooks and search."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from itertools import count
from pathlib import Path

from benchmarks.bench import Machine, bare_python, by_turns, report
from orchestrator.hook.wake import try_lock
from orchestrator.project import Project
from orchestrator.store import facts
from orchestrator.store.database import Database

NEEDLE = "Stripe webhooks need the raw body, because the signature is computed over exactly those bytes."
PROMPT = "the build keeps failing when stripe sends a webhook to staging, look at the handler and the logs"


def _fire(machine: Machine, tool: str, event: str, sessions: Iterator[int], **more: object) -> str:
    """Run the line that `install` wrote, through a shell, as the host does."""
    payload = {"hook_event_name": event, "session_id": str(next(sessions)), "cwd": str(machine.project)}
    return machine.run("/bin/sh", "-c", _installed_line(machine, tool), stdin=payload | more)


@cache
def _installed_line(machine: Machine, tool: str) -> str:
    settings = json.loads((machine.home / f".{tool}/settings.json").read_text())
    return str(settings["hooks"]["SessionStart"][0]["hooks"][0]["command"])


def _give_triggers(machine: Machine, number: int) -> None:
    """Give so many facts a path, a command or a symptom, in equal parts."""
    project = Project(str(machine.project))
    with closing(Database(machine.data / "afterword.db")) as db, db.transaction():
        for place, fact in enumerate(facts.standing(db, project.id)[-number:]):
            traits = [
                replace(fact, applies_when=f"path:src/part{place}/**/*.py"),
                replace(fact, applies_when=f"command:make target{place}"),
                replace(fact, kind="pitfall", symptom=f"ImportError: no module named plugin{place}x"),
            ]
            facts.save(db, project.id, traits[place % 3])


def _wait_for_the_worker(machine: Machine) -> None:
    for lock in machine.data.glob("spool/*/lock"):
        while (held := try_lock(str(lock))) is None:
            time.sleep(0.02)
        os.close(held)
    time.sleep(0.15)


def hooks(folder: Path) -> None:
    """Each hook, in the costlier case in which it has something to say. A worker is waited for untimed."""
    machine = Machine(folder)
    machine.store(10_000, NEEDLE)
    _give_triggers(machine, 500)
    machine.run("afterword", "consolidate")
    rule = json.loads(machine.run("afterword", "remember", "Lint before you commit.", "--json"))["id"]
    machine.run("afterword", "enforce", rule, "--command", "git commit", "--after", "make lint", "--yes")
    machine.run("afterword", "install", "claude", "gemini")
    (machine.project / "CLAUDE.md").write_text(
        "".join(f"- Instruction {each} of ours.\n" for each in range(60))
    )
    log = "".join(f"tests/test_part{each}.py .... [ {each}%]\n" for each in range(80))

    def shell(command: str, output: str = "") -> dict[str, object]:
        return {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": {"stdout": output}}

    failing = shell("cd src && make lint test 2>&1 | tail -90", log + "ImportError: no module named plugin2x")
    reading = {"tool_name": "Read", "tool_input": {"file_path": "src/part3/a/b.py"}}
    cases: list[tuple[str, str, dict[str, object], str]] = [  # With what the reply must hold.
        ("SessionStart", "", {}, "Lint before"),
        ("UserPromptSubmit", "", {"prompt": PROMPT}, NEEDLE),
        ("PreToolUse", ", passing", shell("git status && git diff | head"), ""),
        ("PreToolUse", ", stopping", shell("git add -A && git commit -m 'Fix it'"), "deny"),
        ("PostToolUse", ", nothing to say", shell("ls src | head", log), ""),
        ("PostToolUse", ", a path", reading, "Build"),
        ("PostToolUse", ", an error", failing, "Build"),
        ("SubagentStart", "", {"agent_id": "1", "agent_type": "general-purpose"}, "Lint before"),
        ("Stop", "", {}, ""),
        ("SessionEnd", "", {}, ""),
        ("BeforeAgent", ", the first", {"prompt": PROMPT}, "Lint before"),
    ]

    def step(event: str, more: dict[str, object], expected: str, sessions: Iterator[int]) -> None:
        reply = _fire(machine, "gemini" if event == "BeforeAgent" else "claude", event, sessions, **more)
        assert expected in reply if expected else not reply, (event, reply)

    # Each round is a new session. That of the calls has had no start, so that they bring their entries.
    steps: dict[str, Callable[[], object]] = {
        event + case: partial(step, event, more, expected, count(10**6 * ("Tool" in event)))
        for event, case, more, expected in cases
    }
    times = by_turns({"bare": bare_python(machine), **steps}, 25, partial(_wait_for_the_worker, machine))
    for name in steps:
        report(f"hook {name} / python -c pass", times[name], times["bare"], 2.3)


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
    report("hook SessionStart, 200 projects / python -c pass", times["200"], times["bare"], 2.3)


def search(folder: Path) -> None:
    small, large = (Machine(folder / name) for name in ("small", "large"))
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
    step = partial(_fire, large, "claude", "UserPromptSubmit", count(), prompt=PROMPT)
    assert NEEDLE in step()
    times = by_turns({"bare": bare_python(large), "hook": step}, 30)
    report("per-prompt hook, 100,000 facts / python -c pass", times["hook"], times["bare"], 4)
