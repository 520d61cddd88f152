"""The file that `backup` writes and `restore` reads: a gzipped tar of plain files, led by a manifest."""

import gzip
import io
import json
import tarfile
import zlib
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from orchestrator.errors import AfterwordError
from orchestrator.store.migrations import SCHEMA_VERSION

FORMAT = 1
MANIFEST = "afterword-backup.json"
DATABASE, SETTINGS, LAST_GOOD_SETTINGS = "afterword.db", "config.yaml", "last-good-config.yaml"
MEMORY, PRIVATE, SUBMITTED = FOLDERS = ("memory", "private", "submitted")
_MAX_BYTES = 2_000_000_000  # An archive is held in memory, and SQLite hands over no larger database.
_GZIP_MARK = b"\x1f\x8b"
NEWER = "a newer Afterword wrote it, so upgrade this one first"
_FOREIGN = "it is not a backup of Afterword"


class Member(NamedTuple):
    content: bytes
    is_program: bool = False


class Refused(AfterwordError):
    def __init__(self, file: Path, cause: str) -> None:
        super().__init__(f"{file} cannot be restored: {cause}. Nothing was changed.")


@dataclass(frozen=True)
class Archive:
    made_at: datetime
    members: dict[str, Member]  # By their paths in a data folder.

    def packed(self) -> bytes:
        made_at = int(self.made_at.timestamp())
        manifest = json.dumps({"format": FORMAT, "schema": SCHEMA_VERSION, "made_at": made_at})
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=6) as tar:
            for name, member in {MANIFEST: Member(manifest.encode()), **self.members}.items():
                header = tarfile.TarInfo(name)
                header.size, header.mtime = len(member.content), made_at
                header.mode = 0o700 if member.is_program else 0o600
                tar.addfile(header, io.BytesIO(member.content))
        return packed.getvalue()

    @classmethod
    def read(cls, file: Path) -> "Archive":
        """Raises `Refused` unless all of the file is sound."""
        with file.open("rb") as packed:
            if not packed.peek().startswith(_GZIP_MARK):
                raise Refused(file, _FOREIGN)
            try:
                content = gzip.GzipFile(fileobj=packed).read(_MAX_BYTES)
            except EOFError:
                raise Refused(file, "it is cut short") from None
            except (gzip.BadGzipFile, zlib.error):
                raise Refused(file, "it is damaged") from None
        if len(content) == _MAX_BYTES:
            raise Refused(file, "it holds more than 2 GB")
        try:
            with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as tar:
                return cls._of(file, tar)
        except (tarfile.TarError, ValueError, LookupError, TypeError, OverflowError, OSError):
            raise Refused(file, _FOREIGN) from None

    @classmethod
    def _of(cls, file: Path, tar: tarfile.TarFile) -> "Archive":
        manifest = json.loads(_member(file, tar, tar.getmember(MANIFEST)).content)
        if manifest["format"] > FORMAT or manifest["schema"] > SCHEMA_VERSION:
            raise Refused(file, NEWER)
        members = {}
        for header in tar:
            top, *below = parts = header.name.split("/")
            if {"", ".", ".."} & set(parts):
                raise Refused(file, f"its path {header.name!r} leads outside the data folder")
            if top not in (FOLDERS if below else (MANIFEST, DATABASE, SETTINGS, LAST_GOOD_SETTINGS)):
                raise Refused(file, f"it holds {header.name!r}, which is no part of a backup")
            members[header.name] = _member(file, tar, header)
        del members[MANIFEST]
        if DATABASE not in members:
            raise Refused(file, "it holds no database")
        return cls(datetime.fromtimestamp(manifest["made_at"], UTC), members)


def _member(file: Path, tar: tarfile.TarFile, header: tarfile.TarInfo) -> Member:
    if not header.isfile() or header.issparse() or not (stream := tar.extractfile(header)):
        raise Refused(file, f"{header.name!r} in it is a link, or otherwise no plain file")
    return Member(stream.read(), is_program=bool(header.mode & 0o100))
