"""Keeping parts of a text, word for word but for secrets, with a mark at each cut."""

from collections.abc import Iterable

from orchestrator.text.plain import clean
from orchestrator.text.redaction import redact

CUT = " […] "

# How far past a cut a secret is looked for. It can only be recognised by its start, so the
# look backwards may have to span a whole private key.
_MARGIN_AFTER = 400
_MARGIN_BEFORE = 7000

Part = tuple[int, int]  # Its start and its end.


def clip(text: str, head: int, tail: int) -> str:
    """Keep the two ends. What lies beyond the margins is never scanned."""
    if len(text) <= head + tail + _MARGIN_AFTER:
        text = clean(text).strip()
        if len(text) <= head + tail + len(CUT):
            return redact(text)
    start = clean(text[: head + _MARGIN_AFTER]).lstrip()
    kept = redact(start, 0, head) + CUT
    if tail:
        end = clean(text[-tail - _MARGIN_BEFORE :]).rstrip()
        kept += _redacted_part(end, max(0, len(end) - tail), len(end))
    return kept.rstrip()


def excerpt(text: str, parts: Iterable[Part]) -> str:
    """Keep these parts of a text that is clean. Those that nearly touch are joined."""
    joined: list[Part] = []
    for start, end in sorted(parts):
        if joined and start <= joined[-1][1] + len(CUT):
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    if not joined:
        return ""
    pieces = [_redacted_part(text, start, end).strip() for start, end in joined]
    before = [""] if joined[0][0] > 0 else []
    after = [""] if joined[-1][1] < len(text) else []
    return CUT.join([*before, *pieces, *after]).strip()


def _redacted_part(text: str, start: int, end: int) -> str:
    first = max(0, start - _MARGIN_BEFORE)
    # Only a private key goes on over many lines. Any other secret has its name on its line, or just above.
    if text.find("PRIVATE KEY", first, end + _MARGIN_AFTER) < 0:
        first = max(first, text.rfind("\n", first, start) - _MARGIN_AFTER)
    return redact(text[first : end + _MARGIN_AFTER], start - first, end - first)
