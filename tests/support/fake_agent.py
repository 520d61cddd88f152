"""A CLI agent whose model is a few lines of Python, which can use every name in this file."""

import json
import os
import re
import sys
import time
from pathlib import Path

script = Path(sys.argv[1])
shared = script.parent
prompt = sys.stdin.read()
with script.with_suffix(".log").open("a") as log:
    log.write(json.dumps(prompt) + "\n")
calls = len(script.with_suffix(".log").read_text().splitlines())
turns = [
    json.loads(line)
    for line in prompt.rpartition("one turn a line")[2].split("\n")
    if line.startswith('{"role"')
]


def read(path):
    return Path(path).read_text() if os.path.exists(path) else ""


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def append(path, text):
    write(path, read(path) + text)


new = dict(re.findall(r"^- \[f:(\w+)\] \w+, from \w+: (.*)$", read("raw_memories.md"), re.M))


def fact(text, *quotes, kind="preference", **more):
    return {"kind": kind, "text": text, "quotes": list(quotes or [text]), **more}


def reply(*facts, summary="Some work was done."):
    """With no facts given, each typed message that starts with "Rule" is one."""
    rules = [
        fact(turn["text"]) for turn in turns if turn["role"] == "user" and turn["text"].startswith("Rule")
    ]
    print(
        json.dumps({"rollout_summary": summary, "rollout_slug": "some-work", "facts": list(facts) or rules})
    )


def file_all():
    entries = "".join(f"- {text} [f:{id_}]\n" for id_, text in new.items())
    write("MEMORY.md", (read("MEMORY.md") or "## Notes\n") + entries)


def signal_and_wait(name="go"):
    """Tell the test that the agent runs, and go on when the test says so."""
    write(shared / "running", str(os.getpid()))
    while not (shared / name).exists():
        time.sleep(0.02)


exec(script.read_text())
