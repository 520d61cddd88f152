"""Lists of names in a sentence."""

from collections.abc import Iterable


def in_words(names: Iterable[str], conjunction: str) -> str:
    """Join names as in "a, b or c"."""
    *first, last = names
    return f"{', '.join(first)} {conjunction} {last}" if first else last
