"""The small JSON files through which hooks and workers talk.

This calls the C core of `json` directly. The package imports `re`, which takes a third of a hook's time.
"""

from __future__ import annotations

import _json
import os
import time
import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]


class _Decoding:
    """The defaults of `json.JSONDecoder`, which the scanner reads."""

    strict = True
    parse_int, parse_float, parse_constant = int, float, float

    def __getattr__(self, hook: str) -> None:
        """No hook is set, whichever this Python asks for. 3.15 has added `array_hook`."""


_scan: Any = _json.make_scanner(_Decoding())  # type: ignore[arg-type]
_encode: Any = _json.make_encoder(
    None, str, _json.encode_basestring_ascii, None, ": ", ", ", False, False, True
)


def parse(data: bytes | bytearray) -> Json:
    """Empty if it is no JSON object."""
    try:
        content = _scan(data.decode(errors="replace").lstrip("\ufeff \t\r\n"), 0)[0]
    except (StopIteration, ValueError, SystemError):  # The last is how Python 3.11 fails without the package.
        return {}
    return content if isinstance(content, dict) else {}


def as_text(content: Json) -> str:
    return "".join(_encode(content, 0))


def key(text: str) -> str:
    """A file name for any text. zlib, because importing hashlib takes a tenth of a hook's time."""
    data = text.encode("utf-8", "replace")
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"


def stamp(path: str) -> list[int]:
    """Changes whenever the file is saved. Empty if it is missing."""
    try:
        status = os.stat(path)
    except OSError:
        return []
    return [status.st_mtime_ns, status.st_size]


def read(path: str) -> Json:
    """Empty if the file is missing or broken."""
    return parse(read_bytes(path))


def read_bytes(path: str) -> bytes:
    """Empty if the file is missing."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""


def write(path: str, content: Json) -> None:
    folder, name = os.path.split(path)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    draft = f"{folder}/.{name}.{os.getpid()}.{time.monotonic_ns()}"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(as_text(content).encode())
        os.replace(draft, path)
    except OSError:
        if os.path.exists(draft):
            os.unlink(draft)
        raise
