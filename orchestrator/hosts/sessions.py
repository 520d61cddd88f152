"""Where a host keeps its sessions: finding them, telling whether one has changed, and opening one.

A session is known by its address. That of a file is its path. That of anything else begins with the
path of what holds it, as in `/home/me/.tool/sessions.db#42`.
"""

import glob
import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from orchestrator.errors import UsageError
from orchestrator.hook.data_dir import DataDir
from orchestrator.transcripts.records import Source

_SUFFIXES = (".json", ".jsonl", ".jsonl.zst")
_COMPANIONS = (".meta.json", "logs.json", "projects.json", "settings.json", "sessions-index.json")


class Status(NamedTuple):
    """How a session stands, as far as can be told without opening it."""

    size: int  # In any unit. It falls only if the session is rewritten.
    modified_at: float
    version: str  # With the size, it changes whenever the session does.

    @property
    def stamp(self) -> str:
        return f"{self.size} {self.version}"

    def is_smaller_than(self, stamp: str) -> bool:
        return self.size < int(stamp.split()[0])


class Sessions(Protocol):
    def find(self, pattern: str) -> Iterator[str]:
        """The addresses of the sessions in the files that an absolute glob matches."""

    def stat(self, address: str) -> Status | None:
        """How a session stands, or None if it is gone. Every run asks this of every session."""

    def open(self, address: str) -> Source:
        """The records of a session. Reading them raises OSError if they cannot be had."""

    def release(self, address: str, stamp: str, data_dir: DataDir) -> None:
        """Let go of a session that was read to its end with this stamp. A tool's own are left alone."""
        return


class Files(Sessions):
    """One file for each session."""

    def find(self, pattern: str) -> Iterator[str]:
        return (path for path in glob.iglob(pattern, recursive=True) if path.endswith(_SUFFIXES))

    def stat(self, address: str) -> Status | None:
        try:
            status = os.stat(address)
        except (OSError, ValueError):
            return None
        if not stat.S_ISREG(status.st_mode):  # Opening a pipe would hang.
            return None
        return Status(status.st_size, status.st_mtime, f"{status.st_mtime_ns} {status.st_ino}")

    def open(self, address: str) -> Source:
        return Source(Path(address))


FILES: Sessions = Files()


class ConvertedFiles(Files):
    """Files of any kind, which `convert` makes records of. Another `converter_mark` makes them all new."""

    def __init__(self, convert: Callable[[str, str], Source], converter_mark: str) -> None:
        self._convert, self._mark = convert, converter_mark

    def stat(self, address: str) -> Status | None:
        status = super().stat(address)
        return status and status._replace(version=f"{status.version} {self._mark}")

    def open(self, address: str) -> Source:
        status = self.stat(address)
        return self._convert(address, status.stamp) if status else super().open(address)


def named_files(paths: list[Path]) -> list[str]:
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
