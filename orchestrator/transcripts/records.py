"""Streaming the JSON records of a file, whatever its name says, past any damage."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import zstandard

from orchestrator.transcripts.model import Damage, Record

MAX_LINE_BYTES = 32_000_000
MAX_DOCUMENT_BYTES = 256_000_000
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_LIST_OF_MESSAGES = re.compile(r'"(?:messages|items)"\s*:\s*\[')
_BETWEEN_ITEMS = re.compile(r"[\s,]*")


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


def read_records(path: Path, damage: Damage) -> Iterator[Record]:
    try:
        with _open(path) as stream:
            yield from _from_lines(stream, damage)
    except zstandard.ZstdError:
        damage.note("corrupt")


def _from_lines(stream: IO[bytes], damage: Damage) -> Iterator[Record]:
    at_start = True
    while line := stream.readline(MAX_LINE_BYTES):
        if len(line) == MAX_LINE_BYTES and not line.endswith(b"\n"):
            while line and not line.endswith(b"\n"):
                line = stream.readline(1 << 20)
            damage.note("oversized")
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
