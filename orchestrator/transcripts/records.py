"""Streaming the JSON records of a file, whatever its name says, past any damage."""

import codecs
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

import zstandard

from orchestrator.transcripts.model import Damage, Record

MAX_LINE_BYTES = 32_000_000
MAX_DOCUMENT_BYTES = 256_000_000
_TAIL_BYTES = 256_000
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_LIST_OF_MESSAGES = re.compile(r'"(?:messages|items)"\s*:\s*\[')
_BARE_LIST = re.compile(r"\s*\[\s*[{\]]")
_BETWEEN_ITEMS = re.compile(r"[\s,]*")

_FINGERPRINT_BYTES = 4096
LineFilter = Callable[[bytes], bool]
ReaderState = dict[str, Any]  # As JSON. It holds ids and hashes, never words.


@dataclass(frozen=True)
class Restart:
    """A place in a file from which its format can be read without the records before."""

    offset: int
    state: ReaderState


@dataclass
class Source:
    """One pass over the records of a session, or of a part of its file.

    A session that is no file overrides `read`, `last_records` and `modified_at`. Its `path` only names it.
    """

    path: Path
    start: Restart | None = field(default=None, kw_only=True)
    end: int | None = field(default=None, kw_only=True)
    content: bytes | None = field(default=None, kw_only=True, repr=False)  # It is read in the file's place.
    damage: Damage = field(default_factory=Damage, init=False)
    offset: int | None = field(default=None, init=False)  # Of the record at hand, in a file of plain lines.
    offered: Restart | None = field(default=None, init=False)

    def records(self) -> Iterator[Record]:
        return self.read(None)

    def scan(self, wanted: LineFilter | None = None) -> Iterator[Record]:
        """The records for a look ahead, which counts no damage and may skip lines that are not `wanted`."""
        return replace(self).read(wanted)

    def offer_restart(self, state: ReaderState) -> None:
        """Say that a reading could start at the record at hand. Call it before that record's first turn."""
        if self.offset is not None:
            self.offered = Restart(self.offset, state)

    def read(self, wanted: LineFilter | None) -> Iterator[Record]:
        try:
            with self._file() as file, _unpacked(file) as stream:
                is_plain = stream is file and self.content is None
                offset = stream.seek(self.start.offset) if self.start else 0
                for offset_in_file, record in _from_lines(stream, self.damage, wanted, offset):
                    if self.end is not None and (offset_in_file or 0) >= self.end:
                        return
                    self.offset = offset_in_file if is_plain else None
                    yield record
        except zstandard.ZstdError:
            self.damage.note("corrupt")

    def last_records(self, wanted: LineFilter) -> Iterator[Record]:
        """Records from the end of the file, the latest first. A compressed file gives none."""
        with self._file() as file:
            file.seek(max(0, file.seek(0, io.SEEK_END) - _TAIL_BYTES))
            lines = file.read(_TAIL_BYTES).split(b"\n")
        for line in filter(wanted, reversed(lines)):
            yield from (record for _, record in _from_lines(io.BytesIO(line), Damage(), None, 0))

    def _file(self) -> IO[bytes]:
        return self.path.open("rb", buffering=1 << 18) if self.content is None else io.BytesIO(self.content)

    def modified_at(self) -> float:
        return self.path.stat().st_mtime

    def fingerprint(self, offset: int) -> int:
        """A hash of the bytes before an offset, which shows whether the file was rewritten since."""
        with self.path.open("rb") as file:
            file.seek(max(0, offset - _FINGERPRINT_BYTES))
            return zlib.crc32(file.read(min(offset, _FINGERPRINT_BYTES)))


@contextmanager
def _unpacked(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """The content as UTF-8. That is the file itself, unless it is compressed or in UTF-16."""
    opening = file.read(4)
    file.seek(0)
    if opening == _ZSTD_MAGIC:
        reader = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
        with io.BufferedReader(reader) as decompressed:
            yield decompressed
    elif opening.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        yield io.BytesIO(file.read(MAX_DOCUMENT_BYTES).decode("utf-16", "replace").encode())
    else:
        yield file


def _from_lines(
    stream: IO[bytes], damage: Damage, wanted: LineFilter | None, end: int
) -> Iterator[tuple[int | None, Record]]:
    """Each record with its offset, if it is a line of its own. The stream stands at `end`."""
    at_start = end == 0
    while line := stream.readline(MAX_LINE_BYTES):
        offset, end = end, end + len(line)
        if len(line) == MAX_LINE_BYTES and not line.endswith(b"\n"):
            while line and not line.endswith(b"\n"):
                line = stream.readline(1 << 20)
                end += len(line)
            damage.note("oversized")
            continue
        if wanted and not at_start and not wanted(line):
            continue
        line = line.removeprefix(codecs.BOM_UTF8)
        if not line or line.isspace():
            continue
        if at_start and _opens_a_document(line):
            rest = stream.read(MAX_DOCUMENT_BYTES)
            if len(rest) == MAX_DOCUMENT_BYTES:
                damage.note("oversized_document")
            else:
                yield from ((None, each) for each in _from_document(_decode(line + rest, damage), damage))
            return
        text = _decode(line, damage)
        try:
            record = json.loads(text)
        except (ValueError, RecursionError):
            record = None
        if isinstance(record, dict):
            yield offset, record
        elif at_start and (_BARE_LIST.match(text) or _LIST_OF_MESSAGES.search(text, 0, 2000)):
            yield from ((None, each) for each in _from_document(text, damage))
        else:
            damage.note("corrupt")
        at_start = False


def _opens_a_document(line: bytes) -> bool:
    """Whether a first line is that of one JSON value over many lines."""
    line = line.strip()
    return line.startswith((b"{", b"[")) and line.endswith((b"{", b"[", b","))


def _decode(data: bytes, damage: Damage) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        damage.note("invalid_utf8")
        return data.decode(errors="replace")


def _from_document(text: str, damage: Damage) -> Iterator[Record]:
    """One record for a whole document. From a torn one, its header and each message that is whole."""
    if is_bare := text.lstrip().startswith("["):
        text = f'{{"messages": {text}}}'
    try:
        yield json.loads(text)
        return
    except (ValueError, RecursionError):
        damage.note("corrupt")
    if not (messages := _LIST_OF_MESSAGES.search(text)):
        return
    try:
        if not is_bare:  # It has no header, and may be another format's first line after a stray bracket.
            yield json.loads(text[: messages.end()] + "]}")
        position = messages.end()
        while True:
            gap = _BETWEEN_ITEMS.match(text, position)
            message, position = json.JSONDecoder().raw_decode(text, gap.end() if gap else position)
            if isinstance(message, dict):
                yield message
    except (ValueError, RecursionError):
        return
