"""Exchanges in which the session's agent saved a memory itself. Extracting them would pay for it twice."""

import re
from collections.abc import Callable, Iterable, Iterator

from orchestrator.markdown import statements
from orchestrator.transcripts.model import Turn

_MAX_EXCHANGE_TURNS = 16  # A longer one did more than save a memory.


def _has_saved(exchange: list[Turn]) -> bool:
    results = (*exchange[1:], None)
    saves = [result for turn, result in zip(exchange, results, strict=True) if turn.saves is not None]
    return bool(saves) and all(result and result.role == "output" and not result.failed for result in saves)


def set_aside(turns: Iterable[Turn], keep: Callable[[list[Turn]], None]) -> Iterator[Turn]:
    """The turns, without those exchanges, which go to `keep`."""
    exchange: list[Turn] | None = None

    def finish() -> list[Turn]:
        if exchange and _has_saved(exchange):
            keep(exchange)
            return []
        return exchange or []

    for turn in turns:
        if turn.role == "user":
            yield from finish()
            exchange = []
        if exchange is None:
            yield turn
            continue
        exchange.append(turn)
        if len(exchange) > _MAX_EXCHANGE_TURNS:
            yield from exchange
            exchange = None
    yield from finish()


_OWN_MEMORY = re.compile(
    r"/(?:projects/-[^/]*/memory|\.gemini/tmp/[^/]+/memory|\.codex/memories(?:_v2)?)/.+\.md$"
)
_REMEMBER = re.compile(r"(?:\S*/)?afterword'? remember\b")


def saved_text(tool: str, values: dict[str, object]) -> str | None:
    """What a call wrote to its tool's own memory; empty if it called our `remember`, which has it already."""
    command = values.get("command") or values.get("cmd")
    if tool == "remember" or re.fullmatch(r"mcp_+afterword_+remember", tool) or _REMEMBER.match(str(command)):
        return ""
    written = values.get("content") or values.get("new_string")
    if tool == "save_memory":
        return str(values.get("fact", ""))
    if not isinstance(written, str) or not _OWN_MEMORY.search(str(values.get("file_path"))):
        return None
    # What would not pass as facts has to be read by a model after all.
    lengths = [len(statement) for statement in statements(written)]
    return written if lengths and min(lengths) >= 12 and max(lengths) <= 1000 else None
