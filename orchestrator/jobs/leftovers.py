"""Removing what a launch left on disk, even when the worker that started it is gone."""

import glob
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from orchestrator.files import remove, write_atomically

_LIST = "leftovers.json"


class Leftover(TypedDict):
    """In each folder that matches `folders` and whose file `label` reads `owner`, the `patterns`."""

    folders: str
    label: str
    owner: str
    patterns: list[str]


def announce(scratch: Path, leftovers: list[Leftover]) -> None:
    """List what a launch is about to leave outside its scratch folder."""
    write_atomically(scratch / _LIST, json.dumps(leftovers))


def clean_up(scratch: Path) -> None:
    """Remove what was announced, and the scratch folder."""
    with suppress(OSError, ValueError):
        for leftover in json.loads((scratch / _LIST).read_text()):
            for folder in glob.glob(leftover["folders"]):
                _clean_folder(Path(folder), leftover)
    remove(scratch)


def _clean_folder(folder: Path, leftover: Leftover) -> None:
    with suppress(OSError):
        if os.fsdecode((folder / leftover["label"]).read_bytes()).strip() == leftover["owner"]:
            for pattern in leftover["patterns"]:
                for path in list(folder.glob(pattern)):
                    remove(path)
