"""Whether the cost of reading a session follows what is new in it."""

import json
import shutil
import sys
from itertools import count
from pathlib import Path

from benchmarks.bench import Machine, by_turns, exchange, report

SMALL_BYTES, LARGE_BYTES = 5_000_000, 50_000_000
# It quotes the assistant's last words, so the evidence check has to look for them in all that came before.
_QUOTER = """
import json, sys
turns = [json.loads(line) for line in sys.stdin if line.startswith('{"role"')]
said = [turn["text"].partition(".")[0] for turn in turns if turn["role"] == "assistant"][-1:]
facts = [{"kind": "decision", "text": text, "quotes": [text]} for text in said]
print(json.dumps({"rollout_summary": "Work.", "facts": facts}))
"""


class LongSession:
    def __init__(self, folder: Path, size: int) -> None:
        self.machine = Machine(folder)
        self._numbers = count()
        self._file = self.machine.home / ".claude/projects/p/s.jsonl"
        self._file.parent.mkdir(parents=True)
        self.append()
        while self._file.stat().st_size < size:
            self.append()
        self.forget_everything()

    def append(self) -> None:
        with self._file.open("a") as stream:
            stream.write(exchange(next(self._numbers), self.machine.project))

    def forget_everything(self) -> None:
        shutil.rmtree(self.machine.data)
        self.machine.data.mkdir()
        settings = {
            "extract": {"agent": "quoter"},
            "budget": {"runs_per_day": 10**6, "tokens_per_day": 10**9},
            "agents": {"quoter": {"extract": {"argv": [sys.executable, "-S", "-c", _QUOTER]}}},
        }
        (self.machine.data / "config.yaml").write_text(json.dumps(settings))

    def read(self) -> None:
        state = json.loads(self.machine.run("afterword", "extract", "--json"))
        assert state["status"] == "completed" and state["pending_facts"], state

    def go_on(self) -> None:
        self.append()
        self.read()

    def read_afresh(self) -> None:
        self.forget_everything()
        self.read()


def long_sessions(folder: Path) -> None:
    sessions = {
        "small": LongSession(folder / "s", SMALL_BYTES),
        "large": LongSession(folder / "l", LARGE_BYTES),
    }
    first = by_turns({name: each.read_afresh for name, each in sessions.items()}, 3)
    report("a first reading of 50 MB / of 5 MB", first["large"], first["small"], 12)
    more = by_turns({name: each.go_on for name, each in sessions.items()}, 10)
    report("one more turn in 50 MB / in 5 MB", more["large"], more["small"], 1.5)
