"""Cleaning, comparing and measuring text that came from outside."""

import errno
import hashlib
import re
import unicodedata
from datetime import UTC, datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathlib import Path

    from bs4 import UnicodeDammit

BYTES_PER_TOKEN = 4
CITATION = re.compile(r"\[f:([0-9a-f]{8,})\]")

_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\))")
# Controls, and invisible characters that can hide or reorder words. Joiners stay: scripts need them.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\U000e0000-\U000e007f]"
)
_QUOTATION_MARKS = re.compile("['\"`‘’‚‛“”„‟«»‹›「」『』]")
_URL = re.compile(r"(?:\b[a-z][a-z0-9+]{1,15}://|\bwww\.)[^\s<>\"'`\u3000-\u303f\uff00-\uffef]+", re.I | re.A)
_BACKTICKED = re.compile(r"`+([^`]+)`+")


class NotUnicodeError(OSError):
    """An OSError, since all that reads files is ready for one that cannot be read."""

    def __init__(self, file: "Path") -> None:
        cause = "This is not Unicode text, so it was not read, and is left as it is. Save it as UTF-8"
        super().__init__(errno.EILSEQ, cause, str(file))

    def __str__(self) -> str:
        return f"{self.filename}: {self.strerror}"


def clean(text: str) -> str:
    """Make text safe to store and print: no escape sequences, controls or lone surrogates."""
    text = _ESCAPE_SEQUENCE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    return _INVISIBLE.sub("", text).encode("utf-8", "replace").decode()


def ascii_lower(text: str) -> str:
    """Lower case that is quick to search, and in which each character keeps its place."""
    return text.encode("ascii", "replace").lower().decode()


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def fold(text: str) -> str:
    """The form in which texts are compared: blind to white space, case and quotation marks."""
    return " ".join(_QUOTATION_MARKS.sub("", unicodedata.normalize("NFC", text)).casefold().split())


def urls(text: str) -> list[str]:
    return [url.rstrip(".,;:!?)]}*") for url in _URL.findall(text)]


def backticked(text: str) -> list[str]:
    return [span.strip() for span in _BACKTICKED.findall(text) if span.strip()]


def literals(text: str) -> list[str]:
    """The parts of a text that a model must have copied and not composed."""
    return urls(text) + backticked(text)


def occurs(needle: str, folded: str) -> bool:
    """Whether folded text holds a folded needle: example.com holds no example.co, `rm ./x` no `rm .`."""
    if needle not in folded:
        return False
    if _URL.fullmatch(needle):
        return re.search(re.escape(needle) + r"(?![\w-]|\.\w)", folded, re.A) is not None
    if re.search(r" [./~*]+$", needle):
        return re.search(re.escape(needle) + r"(?![\w/]|\.\w)", folded) is not None
    return True


def holds_literal(text: str, literal: str, folded: str | None = None) -> bool:
    flags = re.findall(r"(?<!\S)-[A-Za-z]+", literal)  # Their case is their meaning.
    return occurs(fold(literal), folded or fold(text)) and all(flag in text for flag in flags)


def digest(text: str) -> int:
    """A hash that fits an SQLite integer."""
    return int.from_bytes(
        hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=8).digest(), signed=True
    )


def size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))


def estimate_tokens(text: str) -> int:
    return -(-size(text) // BYTES_PER_TOKEN)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def slug(text: str, limit: int = 60) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower())[:limit].strip("-")


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def _decoded(data: bytes) -> "UnicodeDammit":
    from bs4 import UnicodeDammit  # Slow to import, and most commands decode nothing.

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])


def decode_saved(data: bytes) -> str:
    """Decode a file as editors save it: by a byte-order mark, as UTF-8 or else as Windows-1252."""
    return _decoded(data).unicode_markup or ""


def saved_encoding(data: bytes) -> str:
    """The encoding in which `decode_saved` reads the data."""
    return (data and _decoded(data).original_encoding) or "utf-8"


def decode_unicode(data: bytes, file: "Path") -> str:
    """Decode an edit to memory. Code pages cannot be told apart, and a wrong guess garbles them."""
    decoded = _decoded(data)
    if data and (decoded.contains_replacement_characters or "utf" not in str(decoded.original_encoding)):
        raise NotUnicodeError(file)
    return decoded.unicode_markup or ""


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def parse_time(value: object) -> float | None:
    """Unix seconds from ISO 8601, or from Unix seconds or milliseconds; None if it is neither."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    try:
        if isinstance(value, str) and not value.strip().replace(".", "", 1).isdigit():
            moment = datetime.fromisoformat(value.strip())
            seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        else:
            seconds = float(value) / (1000 if float(value) > 1e11 else 1)
    except (ValueError, OverflowError):
        return None
    return seconds if 0 <= seconds < 1e11 else None
