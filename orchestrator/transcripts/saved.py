"""Exchanges in which the session's agent saved a memory itself. Extracting them would pay for it twice."""

from collections.abc import Callable, Iterable, Iterator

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
