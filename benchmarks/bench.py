"""A scratch machine for a benchmark, and timing by turns."""

import json
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from orchestrator.project import Project
from orchestrator.store import claims, facts, projects
from orchestrator.store.database import Database

BIN = Path(sys.executable).parent
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


class Machine:
    """A home, a project and an environment with no agent CLI on its PATH."""

    def __init__(self, folder: Path, settings: str = "") -> None:
        self.home, self.data, self.project = (folder.resolve() / name for name in ("home", "data", "project"))
        for each in (self.home, self.data, self.project):
            each.mkdir(parents=True)
        (self.data / "config.yaml").write_text(
            "extract: {agent: builtin}\nconsolidate: {agent: builtin}\n" + settings
        )
        (self.home / "git").symlink_to(shutil.which("git") or "git")
        self.env = {
            "HOME": str(self.home),
            "AFTERWORD_HOME": str(self.data),
            "PATH": str(self.home),
            "LANG": "C.UTF-8",
        }

    def run(self, *argv: object, stdin: object = None) -> str:
        program = BIN / str(argv[0])
        done = subprocess.run(
            [program, *map(str, argv[1:])],
            input=json.dumps(stdin),
            cwd=self.project,
            env=self.env,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def make_repository(self) -> None:
        """Make the project one, with a commit and an origin of its own."""
        self.project.mkdir(exist_ok=True)
        for arguments in (
            ("init",),
            (
                "-c",
                "user.name=B",
                "-c",
                "user.email=b@example.com",
                "commit",
                "--allow-empty",
                "-m",
                self.project.name,
            ),
            ("remote", "add", "origin", f"https://example.com/{self.project.name}"),
        ):
            subprocess.run(
                ["git", *arguments], cwd=self.project, env=self.env, capture_output=True, check=True
            )

    def store(self, count: int, *also: str, seed: int = 0) -> None:
        """Pending facts of ten made-up words, of which a few are very common, as in real text."""
        chance = random.Random(seed)
        words = ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(20_000)]
        texts = [
            "Build "
            + " ".join(words[int(len(words) ** chance.random()) - 1] for _ in range(8))
            + f" {seed}-{number}."
            for number in range(count - len(also))
        ]
        project = Project(str(self.project))
        with closing(Database(self.data / "afterword.db")) as db, db.transaction():
            projects.register(db, project)
            for text in (*also, *texts):
                fact = facts.Fact(facts.fact_id(text), "decision", text, "assistant", time.time())
                claims.record(db, project.id, facts.Claim(fact, 0))


def processor_time() -> float:
    """The seconds of CPU time that this process's ended children have used."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def by_turns(
    steps: dict[str, Callable[[], object]],
    rounds: int,
    between: Callable[[], object] = lambda: None,
    clock: Callable[[], float] = time.perf_counter,
) -> dict[str, float]:
    """Median seconds. Each round runs every step once, so that a busy moment hits them all alike."""
    times: dict[str, list[float]] = {name: [] for name in steps}
    for _ in range(rounds + 1):
        for name, step in steps.items():
            start = clock()
            step()
            times[name].append(clock() - start)
            between()
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def report(name: str, measured: float, base: float, target: float, unit: str = "s") -> None:
    verdict = "met" if measured <= target * base else "MISSED"
    details = f"target {target:g}x, {verdict}; {measured:.4g} / {base:.4g} {unit}"
    print(f"{name:<58} {measured / base:6.2f}x  ({details})", flush=True)


def bare_python(machine: Machine) -> Callable[[], object]:
    return lambda: machine.run(os.path.basename(sys.executable), "-c", "pass")


def record(number: int, kind: str, content: object, cwd: Path, **more: object) -> str:
    about = {
        "type": kind,
        "uuid": f"{number}-{kind}",
        "sessionId": "s",
        "cwd": str(cwd),
        "timestamp": "2026-01-01T10:00:00.000Z",
    }
    usage = {f"count_{each}": each for each in range(12)}
    return json.dumps(about | {"message": {"role": kind, "content": content, "usage": usage}} | more) + "\n"


def exchange(number: int, cwd: Path) -> str:
    """Much like real ones: ten calls to each prompt, with outputs of 0.2 to 40 kB that are stored twice."""
    lines = [record(number * 100, "user", f"please look at problem {number} and fix it", cwd)]
    for call, lines_of_output in enumerate((4, 20, 100, 8, 800, 40, 200, 12, 60, 300), number * 100 + 1):
        output = f"    total = compute(items[{call}], rate)  # line of code\n" * lines_of_output
        use = {
            "type": "tool_use",
            "id": str(call),
            "name": "Bash" if call % 2 else "Read",
            "input": {"command": f"make check-{call}"},
        }
        result = {
            "type": "tool_result",
            "tool_use_id": str(call),
            "content": output,
            "is_error": call % 100 == 9,
        }
        lines += [
            record(call, "assistant", [use], cwd),
            record(call, "user", [result], cwd, toolUseResult={"stdout": output}),
        ]
    return "".join(lines) + record(
        number * 100,
        "assistant",
        [{"type": "text", "text": f"Problem {number} is solved for good. " + "It is fixed now. " * 28}],
        cwd,
    )
