"""Claude Code's own memory: a folder of Markdown files beside each project's transcripts."""

import re
from collections.abc import Iterator

from orchestrator.hosts.stores import NoteSearch, StoredNote


def read_notes(search: NoteSearch) -> Iterator[StoredNote]:
    for folder in sorted(search.home.glob("projects/*/memory")):
        recorded = filter(None, map(search.directory_of, folder.parent.glob("*.jsonl")))
        directory = next(recorded, None) or search.folder_named(folder.parent.name, _folder_name)
        yield from search.markdown_notes(folder, directory)


def _folder_name(path: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", path)
