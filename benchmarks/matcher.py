"""python benchmarks/matcher.py FOLDER [--show]: what checks make of every shell command in some transcripts.

A near miss holds the wanted words on one line and in order, and does not match. `--show` prints both kinds.
"""

import re
import statistics
import sys
import time
from pathlib import Path

from orchestrator.hook import shell
from orchestrator.hosts.reader import open_transcript
from orchestrator.hosts.sessions import named_files

WANTED = ("git commit", "git push", "gh pr create", "go test")


def commands_in(folders: list[Path]) -> list[str]:
    turns = (turn for file in named_files(folders) for turn in open_transcript(Path(file)).turns())
    return [turn.text for turn in turns if turn.action == "shell"]


def milliseconds_to_split(command: str) -> float:
    start = time.process_time()
    shell.split(command)
    return (time.process_time() - start) * 1000


def main(*arguments: str) -> None:
    commands = commands_in([Path(each) for each in arguments if each != "--show"])
    times = list(map(milliseconds_to_split, commands))
    print(
        f"{len(commands)} commands, of which {sum(not shell.split(each) for each in commands)} gave nothing"
    )
    print(f"split in {statistics.median(times):.2f} ms (median), and at most {max(times):.1f} ms")
    for wanted in WANTED:
        loosely = re.compile(".*".join(rf"\b{word}\b" for word in wanted.split()))
        matches = [each for each in commands if shell.runs(each, wanted)]
        near_misses = [each for each in commands if loosely.search(each) and each not in matches]
        print(f"{wanted}: {len(matches)} matches, {len(near_misses)} near misses")
        if "--show" in arguments:
            print(*(f"  match {each!r}" for each in dict.fromkeys(matches)), sep="\n")
            print(*(f"  miss  {each!r}" for each in dict.fromkeys(near_misses)), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
