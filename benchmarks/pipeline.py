"""Start-up, reading, an idle run, consolidation and sync."""

import json
import os
import subprocess
import sys
import time
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.bench import Machine, bare_python, by_turns, exchange, record, report

PYTHON = os.path.basename(sys.executable)


def start_up(folder: Path) -> None:
    machine = Machine(folder)
    machine.store(1000)
    machine.run("afterword", "consolidate")
    steps = {name: partial(machine.run, "afterword", name) for name in ("status", "--help")}
    times = by_turns({"bare": bare_python(machine), **steps}, 20)
    for name in steps:
        report(f"afterword {name} / python -c pass", times[name], times["bare"], 15)


_BARE_LOOP = "import json, sys\nfor line in open(sys.argv[1], 'rb'): json.loads(line)"
_READ = """
import resource, sys
from pathlib import Path
from orchestrator.transcripts.condense import condense
from orchestrator.hosts.reader import open_transcript
for turn in condense(open_transcript(Path(sys.argv[1])).turns()): pass
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
"""


def reading(folder: Path) -> None:
    machine, file = Machine(folder), folder / "large.jsonl"
    with file.open("w") as stream:
        for number in count():
            stream.write(exchange(number, machine.project))
            if stream.tell() > 1e9:
                break
    peaks = []
    steps = {
        "bare": partial(machine.run, PYTHON, "-c", _BARE_LOOP, file),
        "ours": lambda: peaks.append(float(machine.run(PYTHON, "-c", _READ, file))),
    }
    times = by_turns(steps, 2)
    report("reading 1 GB / a json.loads loop", times["ours"], times["bare"], 3)
    report("reading 1 GB, peak memory / 150 MB", max(peaks), 150, 1, "MB")


def idle(folder: Path) -> None:
    empty, full = (
        Machine(folder / "empty"),
        Machine(folder / "full", "capture: {max_sessions_per_run: 10000}"),
    )
    sessions = full.home / ".claude/projects/p"
    sessions.mkdir(parents=True)
    for number in range(10_000):
        (sessions / f"{number}.jsonl").write_text(
            record(number, "user", "hi", full.project, sessionId=str(number))
        )
    full.run("afterword", "run")
    steps = {"empty": partial(empty.run, "afterword", "run"), "full": partial(full.run, "afterword", "run")}
    times = by_turns(steps | {"listing": lambda: [os.stat(file) for file in sessions.glob("*.jsonl")]}, 10)
    report(
        "what 10,000 known sessions add to a run / listing them",
        times["full"] - times["empty"],
        times["listing"],
        5,
    )


_FILER = """
import os, re, sys
files = [os.path.join(folder, name) for folder, _, names in os.walk(".") for name in names]
shown = len(sys.stdin.buffer.read()) + sum(map(os.path.getsize, files))
open(sys.argv[1], "w").write(str(shown))
new = re.findall(r"- (\\[f:\\w+\\]) [^:]+: (.*)", open("raw_memories.md").read())
open("MEMORY.md", "a").write("".join(f"- {text} {cite}\\n" for cite, text in new))
"""


def _with_filer(folder: Path, size: int) -> Machine:
    """A memory of this many facts. The agent `filer` notes the bytes of its prompt and of all its files."""
    argv = [sys.executable, "-S", "-c", _FILER, str(folder / f"{size}.shown")]
    settings = f"agents: {{filer: {{consolidate: {{argv: {json.dumps(argv)}}}}}}}"
    machine = Machine(folder / str(size), settings)
    machine.store(size)
    machine.run("afterword", "consolidate")
    return machine


def _report_shown(name: str, folder: Path, large: int, small: int) -> None:
    shown = [int((folder / f"{size}.shown").read_text()) for size in (large, small)]
    report(name, shown[0], shown[1], 1.5, "bytes")


def shown_to_agent(folder: Path) -> None:
    """One new fact, which has words in common with every old one."""
    for size in (180, 1800):
        machine = _with_filer(folder, size)
        machine.store(1, seed=1)
        machine.run("afterword", "consolidate", "--agent", "filer")
    _report_shown("what one new fact shows the agent, 1,800 / 180 facts", folder, 1800, 180)


def consolidation(folder: Path) -> None:
    """Ten new facts, filed by an agent that takes next to no time of its own."""
    machines, seeds = {size: _with_filer(folder, size) for size in (1000, 10_000)}, count(1)

    def add_facts() -> None:
        for machine in machines.values():
            if json.loads(machine.run("afterword", "status", "--json"))["pending_facts"] == 0:
                machine.store(10, seed=next(seeds))
                machine.run("afterword", "status")  # It renews what sessions are told, as stage 1 would.

    add_facts()
    times = by_turns(
        {
            str(size): partial(each.run, "afterword", "consolidate", "--agent", "filer")
            for size, each in machines.items()
        },
        7,
        add_facts,
    )
    report("one consolidation, 10,000 / 1,000 facts", times["10000"], times["1000"], 1.5)
    _report_shown("its prompt and files", folder, 10_000, 1000)


def sync(folder: Path) -> None:
    steps = {}
    for size in (1000, 10_000):
        remote = folder / f"{size}.git"
        subprocess.run(["git", "init", "--quiet", "--bare", remote], check=True)
        pair = [Machine(folder / f"{size}-{name}") for name in ("laptop", "box")]
        pair[0].store(size)
        for machine, what in zip(pair, ("sending", "receiving"), strict=True):
            (machine.home / ".gitconfig").write_text("[user]\nemail = me@example.com\n")
            start = time.perf_counter()
            result = json.loads(machine.run("afterword", "sync", remote, "--name", "bench", "--json"))
            assert result["sent"] + result["received"] == size
            print(f"first sync, {what} {size:,} facts: {time.perf_counter() - start:.1f} s")
        steps[str(size)] = partial(pair[1].run, "afterword", "sync")
    times = by_turns(steps, 10)
    report("sync with nothing new, 10,000 / 1,000 facts", times["10000"], times["1000"], 2)
