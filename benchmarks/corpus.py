"""How far a folder of transcripts condenses: python benchmarks/corpus.py FOLDER..."""

import sys
from pathlib import Path

from orchestrator.errors import JobError
from orchestrator.hosts import sessions
from orchestrator.hosts.reader import open_transcript
from orchestrator.text.plain import size
from orchestrator.text.templates import json_line
from orchestrator.transcripts.condense import condense, shown


def main(folders: list[str]) -> None:
    files = raw = condensed = 0
    for path in map(Path, sessions.named_files([Path(folder) for folder in folders])):
        try:
            condensed += sum(
                size(json_line(shown(turn))) + 1 for turn in condense(open_transcript(path).turns())
            )
        except JobError as error:
            print(error)
            continue
        files, raw = files + 1, raw + path.stat().st_size
    print(f"{files} files, {raw:,} bytes, condensed to {condensed:,} ({condensed / raw:.1%})")


if __name__ == "__main__":
    main(sys.argv[1:])
