"""A Bloom filter of the words in a part of a transcript. It can say that a phrase is not there."""

import re
import zlib
from collections.abc import Iterable

from orchestrator.text.plain import clean, fold

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
# A script without spaces gives each pair of neighbouring characters.
_WORD = re.compile(rf"([^\W_{_UNSPACED}]+)|(?=([{_UNSPACED}]{{2}}))")
_BITS_A_WORD = 10
_WORDS_TO_SPARE_THE_ENDS = 5
_TYPED = 0x5BD1E995  # Sets the hashes of typed words apart.


def words_of(tokens: Iterable[str]) -> set[int]:
    """The hashes of the words in pieces of raw text, as `fold` would leave them."""
    return set(_hashes(fold(clean(" ".join(tokens)))))


def words_to_look_for(needle: str, *, is_whole: bool) -> list[int]:
    """The hashes of a folded phrase's words. Unless `is_whole`, it may begin or end inside a word."""
    hashes = _hashes(needle)
    return hashes[1:-1] if len(hashes) >= _WORDS_TO_SPARE_THE_ENDS and not is_whole else hashes


def as_typed(hashes: Iterable[int]) -> list[int]:
    return [each ^ _TYPED for each in hashes]


def build(hashes: set[int]) -> bytes:
    bits = bytearray(len(hashes) * _BITS_A_WORD // 8 + 1)
    for each in hashes:
        for place in _places(each, len(bits) * 8):
            bits[place >> 3] |= 1 << (place & 7)
    return bytes(bits)


def may_hold(bits: bytes, hashes: Iterable[int]) -> bool:
    return all(
        bits[place >> 3] >> (place & 7) & 1 for each in hashes for place in _places(each, len(bits) * 8)
    )


def _hashes(folded: str) -> list[int]:
    return [zlib.crc32((word or pair).encode()) for word, pair in _WORD.findall(folded)]


def _places(hash_: int, size: int) -> tuple[int, int, int]:
    return hash_ % size, (hash_ * 0x9E3779B1 >> 16) % size, (hash_ * 0x85EBCA6B >> 16) % size
