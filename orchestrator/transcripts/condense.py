"""Shrinking a conversation to what memory can use, with secrets taken out."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from orchestrator.text.plain import clean, size
from orchestrator.text.redaction import redact
from orchestrator.transcripts.model import Turn

CUT = " […] "
PASTE_BYTES = 8000

# Characters kept of the head and of the tail.
_LAST_WORD = (1100, 700)  # What the user answers or corrects.
_COMMENTARY = (350, 0)
_SHELL = (200, 0)
_TELLING_SHELL = (500, 0)  # One that failed, or came soon after a failure.
_OTHER_CALL = (100, 0)
_FAILURE = (250, 400)
_RECOVERY = (240, 0)
_SUCCESS = (120, 0)
_CALLS_TO_RECOVER = 3
_NOISE = ("TodoWrite:", "update_plan:", "write_todos:", "update_topic:")

# How far past a cut a secret is looked for. It can only be recognised by its start, so the
# look backwards has to span a whole private key.
_MARGIN_AFTER = 400
_MARGIN_BEFORE = 7000


def clip(text: str, head: int, tail: int) -> str:
    """Keep the two ends, redacted. What lies beyond the margins is never scanned."""
    if len(text) <= head + tail + _MARGIN_AFTER:
        text = clean(text).strip()
        if len(text) <= head + tail + len(CUT):
            return redact(text)
    start = clean(text[: head + _MARGIN_AFTER]).lstrip()
    kept = redact(start, 0, head) + CUT
    if tail:
        end = clean(text[-tail - _MARGIN_BEFORE :]).rstrip()
        kept += redact(end, max(0, len(end) - tail))
    return kept.rstrip()


def _typed(text: str) -> str:
    if size(text) <= PASTE_BYTES:
        return redact(clean(text).strip())
    half = PASTE_BYTES // 2
    head = len(text[:half].encode("utf-8", "replace")[:half].decode(errors="ignore"))
    tail = len(text[-half:].encode("utf-8", "replace")[-half:].decode(errors="ignore"))
    return clip(text, head, tail)


def _with_next(turns: Iterable[Turn]) -> Iterator[tuple[Turn, Turn | None]]:
    previous = None
    for turn in turns:
        if previous:
            yield previous, turn
        previous = turn
    if previous:
        yield previous, None


def condense(turns: Iterable[Turn]) -> Iterator[Turn]:
    """Keep the person's words whole, and of the rest mostly failures and what got past them."""
    since_failure = _CALLS_TO_RECOVER + 1
    call: Turn | None = None
    for turn, following in _with_next(turns):
        text = ""
        if turn.role == "user":
            text = _typed(turn.text)
        elif turn.role == "assistant":
            text = clip(
                turn.text, *(_LAST_WORD if not following or following.role == "user" else _COMMENTARY)
            )
        elif turn.role == "command":
            since_failure = 0 if following and following.failed else since_failure + 1
            if turn.action == "shell":
                text = clip(turn.text, *(_TELLING_SHELL if since_failure <= _CALLS_TO_RECOVER else _SHELL))
            elif not turn.text.startswith(_NOISE):
                text = clip(turn.text, *_OTHER_CALL)
        elif turn.failed:
            text = clip(turn.text, *_FAILURE) or "(no output)"
        elif call is None or call.action == "shell":
            recovered = since_failure <= _CALLS_TO_RECOVER
            text = clip(turn.text, *_RECOVERY) or "(no output)" if recovered else clip(turn.text, *_SUCCESS)
        call = turn if turn.role == "command" else None
        if text:
            yield replace(turn, text=text)


def shown(turn: Turn) -> dict[str, object]:
    """A turn as a model sees it."""
    return {"role": turn.role, "text": turn.text} | ({"failed": True} if turn.failed else {})
