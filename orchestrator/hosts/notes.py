"""Reading the memory that other tools keep. Nothing of theirs is written or copied."""

import hashlib
import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from orchestrator.errors import AfterwordError, JobError
from orchestrator.extraction.importing import Stage1Output
from orchestrator.hosts.gemini import transcript as gemini
from orchestrator.hosts.reader import open_transcript
from orchestrator.settings.schema import Settings
from orchestrator.store.database import connect_read_only
from orchestrator.text.markdown import statements
from orchestrator.text.plain import clean, decode_saved, one_line, parse_time

_MAX_FILE_BYTES = 1_000_000
_CCW_LONGEST_NAME = 100


@dataclass(frozen=True)
class Found:
    directory: str | None  # None if the store does not say whose it is.
    output: Stage1Output
    is_user_wide: bool = False


@dataclass(frozen=True)
class Source:
    settings: Settings
    guesses: list[str]  # Folder names lose characters, so they are only ever matched against known folders.

    def home(self, host: str) -> Path:
        location = self.settings.agents[host].transcripts
        assert location
        return location.folder()

    def matching(self, name: str, encode: Callable[[str], str]) -> str | None:
        return self.only(lambda path: encode(path).casefold() == name.casefold())

    def only(self, fits: Callable[[str], bool]) -> str | None:
        matches = set(filter(fits, self.guesses))
        return matches.pop() if len(matches) == 1 else None


def _read(file: Path) -> str:
    if file.stat().st_size > _MAX_FILE_BYTES:
        raise AfterwordError(f"{file} is over 1 MB, far more than a note holds. Nothing was imported.")
    return clean(decode_saved(file.read_bytes()))


def _note(host: str, file: Path, text: str) -> Stage1Output:
    return Stage1Output(
        thread_id=f"{host}-memory-{file.stem}",
        rollout_summary=f"Imported from the file {file.name} of {host}'s own memory.",
        raw_memory=text,
        source_updated_at=file.stat().st_mtime,
    )


def _notes(host: str, folder: Path, directory: str | None) -> Iterator[Found]:
    for file in sorted(each for each in folder.glob("*.md") if each.is_file()):
        text = "".join(f"- {statement}\n" for statement in statements(_read(file)))
        if text:
            yield Found(directory, _note(host, file, text))


def _claude(source: Source) -> Iterator[Found]:
    def encode(path: str) -> str:
        return re.sub("[^A-Za-z0-9]", "-", path)

    for folder in sorted(source.home("claude").glob("projects/*/memory")):
        directory = None
        for transcript in folder.parent.glob("*.jsonl"):
            with suppress(JobError):
                directory = directory or open_transcript(transcript).header.cwd
        yield from _notes("claude", folder, directory or source.matching(folder.parent.name, encode))


def _gemini(source: Source) -> Iterator[Found]:
    home = source.home("gemini") / ".gemini"
    for folder in sorted(home.glob("tmp/*/memory")):
        yield from _notes("gemini", folder, gemini.working_directory(folder.parent / "chats" / "any"))
    # The rest of that file is instructions, which the user keeps.
    if (file := home / "GEMINI.md").is_file() and (
        added := _read(file).partition("## Gemini Added Memories")[2]
    ):
        yield Found(None, _note("gemini", file, added.partition("\n#")[0]), is_user_wide=True)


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


def _has_memory(database: Path) -> bool:
    """A tool's general database gets its memory tables only when that feature is first used."""
    return {"name": "stage1_outputs"} in _rows(database, "sqlite_master", ("name",))


def _outputs(database: Path) -> Iterator[Stage1Output]:
    for row in _rows(
        database, "stage1_outputs", ("thread_id", "rollout_summary"), ("raw_memory", "source_updated_at")
    ):
        summary = str(row["rollout_summary"] or "")
        yield Stage1Output(
            thread_id=one_line(str(row["thread_id"]))[:200] or "unnamed",
            rollout_summary=summary,
            raw_memory=str(row.get("raw_memory") or summary),  # Codex's newer layout keeps only summaries.
            source_updated_at=parse_time(row.get("source_updated_at")),
        )


def _directories(database: Path) -> dict[str, str]:
    return {
        str(row["id"]): str(row["cwd"]) for row in _rows(database, "threads", ("id", "cwd")) if row["cwd"]
    }


def _codex(source: Source) -> Iterator[Found]:
    home = source.home("codex")
    folder = Path(os.environ.get("CODEX_SQLITE_HOME") or home)
    states = sorted(folder.glob("state_*.sqlite"))
    stores = sorted(folder.glob("memories_*.sqlite")) or list(filter(_has_memory, states[-1:]))
    directories = _directories(states[-1]) if states else {}
    for file in home.glob("memories*/rollout_summaries/*.md"):
        header = dict(re.findall(r"(?m)^(thread_id|cwd): (.+)$", _read(file)[:2000])[::-1])
        directories.setdefault(header.get("thread_id", ""), header.get("cwd", ""))
    for store in stores:
        yield from (Found(directories.get(output.thread_id), output) for output in _outputs(store))


def _omp(source: Source) -> Iterator[Found]:
    home = source.home("omp")
    if (database := home / "agent.db").is_file() and _has_memory(database):
        directories = _directories(database)
        yield from (Found(directories.get(output.thread_id), output) for output in _outputs(database))
    for file in sorted(home.glob("memories/*/learned.md")):
        directory = source.matching(
            file.parent.name, lambda path: f"--{re.sub('[/:]', '-', path.lstrip('/'))}--"
        )
        yield Found(directory, _note("omp", file, _read(file)))


def _is_ccw_name(name: str, path: str) -> bool:
    """CCW joins a path's parts with single dashes, and ends a name that is too long in a hash."""

    def dashed(text: str) -> str:
        return re.sub(r'[-/<>:"|?*]+', "-", text).strip("-")

    if dashed(name).casefold() == dashed(path).casefold():
        return True
    ending = re.search(r"(?:^|[-_])([0-9a-f]{8,})$", name)
    hashes = (
        hashlib.sha256(os.fsencode(spelling)).hexdigest() for spelling in (path, path.lower(), dashed(path))
    )
    is_long = len(path) > _CCW_LONGEST_NAME
    return bool(ending and is_long and any(each.startswith(ending[1]) for each in hashes))


def _ccw(source: Source) -> Iterator[Found]:
    home = Path(os.environ.get("CCW_DATA_DIR") or Path.home() / ".ccw")
    for database in filter(_has_memory, sorted(home.glob("projects/**/core-memory/core_memory.db"))):
        name = "-".join(database.parents[1].relative_to(home / "projects").parts)
        directory = source.only(partial(_is_ccw_name, name))
        yield from (Found(directory, output) for output in _outputs(database))


STORES: dict[str, Callable[[Source], Iterator[Found]]] = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "omp": _omp,
    "ccw": _ccw,
}
