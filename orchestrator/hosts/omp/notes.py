"""oh-my-pi's own memory: a table of its database, and a file of lessons for each project."""

import re
from collections.abc import Iterator

from orchestrator.hosts.stores import (
    NoteSearch,
    StoredNote,
    database_notes,
    has_memory_table,
    read_note,
    thread_directories,
)


def read_notes(search: NoteSearch) -> Iterator[StoredNote]:
    database = search.home / "agent.db"
    if database.is_file() and has_memory_table(database):
        yield from database_notes(database, thread_directories(database))
    for file in sorted(search.home.glob("memories/*/learned.md")):
        yield search.note(file, read_note(file), search.folder_named(file.parent.name, _folder_name))


def _folder_name(path: str) -> str:
    return f"--{re.sub('[/:]', '-', path.lstrip('/'))}--"
