"""Codex's own memory: a database of its own, or in older versions a table of its state."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from orchestrator.hosts.stores import (
    NoteSearch,
    StoredNote,
    database_notes,
    has_memory_table,
    read_note,
    thread_directories,
)


def read_notes(search: NoteSearch) -> Iterator[StoredNote]:
    folder = Path(os.environ.get("CODEX_SQLITE_HOME") or search.home)
    states = sorted(folder.glob("state_*.sqlite"))
    stores = sorted(folder.glob("memories_*.sqlite")) or list(filter(has_memory_table, states[-1:]))
    directories = thread_directories(states[-1]) if states else {}
    for file in search.home.glob("memories*/rollout_summaries/*.md"):
        lines = re.findall(r"(?m)^(thread_id|cwd): (.+)$", read_note(file)[:2000])
        header = dict(reversed(lines))  # The first line of each kind counts.
        directories.setdefault(header.get("thread_id", ""), header.get("cwd", ""))
    for store in stores:
        yield from database_notes(store, directories)
