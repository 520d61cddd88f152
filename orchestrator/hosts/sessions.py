"""Finding transcript files."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path

from orchestrator.errors import UsageError
from orchestrator.settings.schema import Settings

_SUFFIXES = (".json", ".jsonl", ".jsonl.zst")
_COMPANIONS = (".meta.json", "logs.json", "projects.json", "settings.json", "sessions-index.json")


def in_host_homes(settings: Settings, only: str | None = None) -> Iterator[str]:
    for name, agent in settings.agents.items():
        if agent.transcripts and only in (None, name):
            home = str(agent.transcripts.folder())
            for pattern in agent.transcripts.globs:
                found = glob.iglob(os.path.join(glob.escape(home), pattern), recursive=True)
                yield from (path for path in found if path.endswith(_SUFFIXES))


def named(paths: list[Path]) -> list[str]:
    """The files that the user named, and the transcripts in the folders."""
    files: list[Path] = []
    for path in paths:
        if path.is_dir():
            found = (file for file in path.rglob("*") if file.name.endswith(_SUFFIXES) and file.is_file())
            files += sorted(file for file in found if not file.name.endswith(_COMPANIONS))
        elif path.is_file():
            files.append(path)
        else:
            raise UsageError(
                f"{path} is not a file or a folder. Name a transcript, or leave it out to find them."
            )
    return list(dict.fromkeys(os.path.realpath(file) for file in files))
