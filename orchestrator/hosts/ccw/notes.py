"""CCW's memory: a database for each project."""

import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from orchestrator.hosts.stores import NoteSearch, StoredNote, database_notes, has_memory_table

_LONGEST_NAME = 100


def read_notes(search: NoteSearch) -> Iterator[StoredNote]:
    projects = Path(os.environ.get("CCW_DATA_DIR") or Path.home() / ".ccw") / "projects"
    for database in filter(has_memory_table, sorted(projects.glob("**/core-memory/core_memory.db"))):
        name = "-".join(database.parents[1].relative_to(projects).parts)
        directory = search.only_folder(partial(_is_name_of, name))
        yield from (replace(note, directory=directory) for note in database_notes(database))


def _is_name_of(name: str, path: str) -> bool:
    """Whether CCW gives a path this name: its parts joined by dashes, and ending in a hash if long."""

    def dashed(text: str) -> str:
        return re.sub(r'[-/<>:"|?*]+', "-", text).strip("-")

    if dashed(name).casefold() == dashed(path).casefold():
        return True
    ending = re.search(r"(?:^|[-_])([0-9a-f]{8,})$", name)
    hashes = (
        hashlib.sha256(os.fsencode(spelling)).hexdigest() for spelling in (path, path.lower(), dashed(path))
    )
    is_long = len(path) > _LONGEST_NAME
    return bool(ending and is_long and any(each.startswith(ending[1]) for each in hashes))
