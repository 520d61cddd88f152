"""Streaming the JSON records of a file, whatever its name says, past any damage."""

import codecs
import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import zstandard

from orchestrator.transcripts.model import Damage, Record

MAX_LINE_BYTES = 32_000_000
MAX_DOCUMENT_BYTES = 256_000_000
_TAIL_BYTES = 256_000
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_LIST_OF_MESSAGES = re.compile(r'"(?:messages|items)"\s*:\s*\[')
_BETWEEN_ITEMS = re.compile(r"[\s,]*")

LineFilter = Callable[[bytes], bool]


@dataclass
class Source:
    """A file of records, and what was wrong with those that have been read."""

    path: Path
    damage: Damage = field(default_factory=Damage)

    def records(self) -> Iterator[Record]:
        return _read_records(self.path, self.damage, None)

    def scan(self, wanted: LineFilter | None = None) -> Iterator[Record]:
        """The records for a look ahead, which counts no damage and may skip lines that are not `wanted`."""
        return _read_records(self.path, Damage(), wanted)

    def last_records(self, wanted: LineFilter) -> Iterator[Record]:
        """Records from the end of the file, the latest first. A compressed file gives none."""
        with self.path.open("rb") as file:
            file.seek(max(0, self.path.stat().st_size - _TAIL_BYTES))
            lines = file.read(_TAIL_BYTES).split(b"\n")
        for line in filter(wanted, reversed(lines)):
            yield from _from_lines(io.BytesIO(line), Damage(), None)


@contextmanager
def _open(path: Path) -> Iterator[IO[bytes]]:
    with path.open("rb", buffering=1 << 18) as file:
        is_compressed = file.read(4) == _ZSTD_MAGIC
        file.seek(0)
        if not is_compressed:
            yield file
            return
        reader = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
        with io.BufferedReader(reader) as decompressed:
            yield decompressed


def _read_records(path: Path, damage: Damage, wanted: LineFilter | None) -> Iterator[Record]:
    try:
        with _open(path) as stream:
            yield from _from_lines(stream, damage, wanted)
    except zstandard.ZstdError:
        damage.note("corrupt")


def _from_lines(stream: IO[bytes], damage: Damage, wanted: LineFilter | None) -> Iterator[Record]:
    at_start = True
    while line := stream.readline(MAX_LINE_BYTES):
        if len(line) == MAX_LINE_BYTES and not line.endswith(b"\n"):
            while line and not line.endswith(b"\n"):
                line = stream.readline(1 << 20)
            damage.note("oversized")
            continue
        if wanted and not at_start and not wanted(line):
            continue
        line = line.removeprefix(codecs.BOM_UTF8)
        if not line or line.isspace():
            continue
        if at_start and line.strip() == b"{":
            rest = stream.read(MAX_DOCUMENT_BYTES)
            if len(rest) == MAX_DOCUMENT_BYTES:
                damage.note("oversized_document")
            else:
                yield from _from_document(_decode(line + rest, damage), damage)
            return
        text = _decode(line, damage)
        try:
            record = json.loads(text)
        except (ValueError, RecursionError):
            record = None
        if isinstance(record, dict):
            yield record
        elif at_start and _LIST_OF_MESSAGES.search(text, 0, 2000):
            yield from _from_document(text, damage)
        else:
            damage.note("corrupt")
        at_start = False


def _decode(data: bytes, damage: Damage) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        damage.note("invalid_utf8")
        return data.decode(errors="replace")


def _from_document(text: str, damage: Damage) -> Iterator[Record]:
    """One record for a whole document. From a torn one, its header and each message that is whole."""
    try:
        yield json.loads(text)
        return
    except (ValueError, RecursionError):
        damage.note("corrupt")
    if not (messages := _LIST_OF_MESSAGES.search(text)):
        return
    try:
        yield json.loads(text[: messages.end()] + "]}")
        position = messages.end()
        while True:
            gap = _BETWEEN_ITEMS.match(text, position)
            message, position = json.JSONDecoder().raw_decode(text, gap.end() if gap else position)
            if isinstance(message, dict):
                yield message
    except (ValueError, RecursionError):
        return
