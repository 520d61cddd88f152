"""What is common to reading the memory that hosts keep themselves. Nothing of theirs is written."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from orchestrator.errors import AfterwordError
from orchestrator.settings.schema import Agent
from orchestrator.store.database import connect_read_only
from orchestrator.text.markdown import statements
from orchestrator.text.plain import clean, decode_saved, one_line, parse_time

_MAX_FILE_BYTES = 1_000_000


@dataclass(frozen=True)
class StoredNote:
    """One part of a host's own memory."""

    thread_id: str
    summary: str
    text: str
    updated_at: float | None
    directory: str | None  # None if the store does not say whose it is.
    is_user_wide: bool = False


@dataclass(frozen=True)
class NoteSearch:
    """What a host is given to find its notes, and the folder that each is about."""

    host: str
    agent: Agent
    known_folders: list[str]  # A store's name for a folder loses characters, so it can only be matched.
    directory_of: Callable[[Path], str | None]  # Where a transcript's session ran, if it can be read.

    @property
    def home(self) -> Path:
        assert self.agent.transcripts
        return self.agent.transcripts.folder()

    def folder_named(self, name: str, encode: Callable[[str], str]) -> str | None:
        """The one known folder that the store would give this name."""
        return self.only_folder(lambda path: encode(path).casefold() == name.casefold())

    def only_folder(self, fits: Callable[[str], bool]) -> str | None:
        """The known folder that fits, unless several do."""
        matches = set(filter(fits, self.known_folders))
        return matches.pop() if len(matches) == 1 else None

    def note(self, file: Path, text: str, directory: str | None) -> StoredNote:
        """A note with some text of a file."""
        summary = f"Imported from the file {file.name} of {self.host}'s own memory."
        return StoredNote(f"{self.host}-memory-{file.stem}", summary, text, file.stat().st_mtime, directory)

    def markdown_notes(self, folder: Path, directory: str | None) -> Iterator[StoredNote]:
        """A note for each Markdown file in a folder that states anything."""
        for file in sorted(each for each in folder.glob("*.md") if each.is_file()):
            if text := "".join(f"- {statement}\n" for statement in statements(read_note(file))):
                yield self.note(file, text, directory)


NoteReader = Callable[[NoteSearch], Iterator[StoredNote]]


def read_note(file: Path) -> str:
    if file.stat().st_size > _MAX_FILE_BYTES:
        raise AfterwordError(f"{file} is over 1 MB, far more than a note holds. Nothing was imported.")
    return clean(decode_saved(file.read_bytes()))


def _rows(
    database: Path, table: str, columns: tuple[str, ...], optional: tuple[str, ...] = ()
) -> list[dict[str, object]]:
    """Named columns of one named table: a database like these may hold credentials too."""
    try:
        with closing(connect_read_only(database)) as db:
            present = {row[1] for row in db.execute(f"PRAGMA table_info({table})")}
            if missing := [column for column in columns if column not in present]:
                lack = (
                    f"its table {table} has no column {missing[0]}" if present else f"it has no table {table}"
                )
                raise AfterwordError(
                    f"{database} is of a version that Afterword does not know: {lack}. Nothing was imported."
                )
            chosen = [*columns, *(column for column in optional if column in present)]
            return [dict(row) for row in db.execute(f"SELECT {', '.join(chosen)} FROM {table}")]
    except sqlite3.Error as error:
        raise AfterwordError(f"{database} cannot be read: {error}. Nothing was imported.") from None


def has_memory_table(database: Path) -> bool:
    """Whether a database holds memory. It gets that table only when the feature is first used."""
    return {"name": "stage1_outputs"} in _rows(database, "sqlite_master", ("name",))


def database_notes(database: Path, directories: dict[str, str] | None = None) -> Iterator[StoredNote]:
    """The rows of `stage1_outputs`, a table that several hosts have taken over from Codex."""
    for row in _rows(
        database, "stage1_outputs", ("thread_id", "rollout_summary"), ("raw_memory", "source_updated_at")
    ):
        thread_id = one_line(str(row["thread_id"]))[:200] or "unnamed"
        summary = str(row["rollout_summary"] or "")
        yield StoredNote(
            thread_id,
            summary,
            text=str(row.get("raw_memory") or summary),  # The newer layout keeps only summaries.
            updated_at=parse_time(row.get("source_updated_at")),
            directory=directories.get(thread_id) if directories else None,
        )


def thread_directories(database: Path) -> dict[str, str]:
    """Where each thread ran, by its id."""
    return {
        str(row["id"]): str(row["cwd"]) for row in _rows(database, "threads", ("id", "cwd")) if row["cwd"]
    }
