"""Gemini CLI's own memory: a folder for each project, and one section of the user's GEMINI.md."""

from collections.abc import Iterator
from dataclasses import replace

from orchestrator.hosts.gemini.transcript import working_directory
from orchestrator.hosts.stores import NoteSearch, StoredNote, read_note


def read_notes(search: NoteSearch) -> Iterator[StoredNote]:
    home = search.home / ".gemini"
    for folder in sorted(home.glob("tmp/*/memory")):
        yield from search.markdown_notes(folder, working_directory(folder.parent / "chats" / "any"))
    file = home / "GEMINI.md"
    # The rest of that file is instructions, which the user keeps.
    if file.is_file() and (added := read_note(file).partition("## Gemini Added Memories")[2]):
        yield replace(search.note(file, added.partition("\n#")[0], None), is_user_wide=True)
