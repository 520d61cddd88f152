"""What `run --since` accepts, asks and shows."""

import re
import time
from contextlib import suppress
from dataclasses import asdict
from datetime import date, datetime
from typing import TYPE_CHECKING, Any

import typer

from orchestrator.cli.options import in_scope
from orchestrator.cli.output import is_interactive, progress_bar, say, warn
from orchestrator.errors import UsageError
from orchestrator.text.plain import count, one_line, shorten

if TYPE_CHECKING:
    from orchestrator.commands.backfill import Backfill, Estimate, Result

_UNIT_SECONDS = {"d": 86_400, "w": 7 * 86_400}
_SHOWN_FACTS = 20


def parse_since(text: str) -> float:
    """The time that a number of days or weeks, or a local date, stands for."""
    if span := re.fullmatch(r"0*([1-9][0-9]{0,8})([dw])", text):
        return max(0, time.time() - int(span[1]) * _UNIT_SECONDS[span[2]])
    with suppress(ValueError):
        day = date.fromisoformat(text)
        if day > date.today():
            raise UsageError(f"--since {text} is in the future. Give the first day to read.")
        return datetime(day.year, day.month, day.day).timestamp() if day.year > 1970 else 0
    raise UsageError(
        f"--since {shorten(text, 40)!r} is no span or date. "
        "Give days (60d), weeks (8w) or a date (2026-01-31)."
    )


def say_estimate(estimate: "Estimate", ceiling: int | None) -> None:
    """The end of a dry run."""
    say("\n".join(_describe(estimate, ceiling)))
    if not estimate.fits and not ceiling:
        say(_how_to_go_past(estimate))
    say("Nothing was sent.")


def _describe(estimate: "Estimate", ceiling: int | None) -> list[str]:
    """The whole estimate, and whether it fits."""
    cost, room = estimate.cost, estimate.room
    readers = f" with {' and '.join(estimate.agents)}" if estimate.agents else ""
    before = f", after {estimate.read_before} read before" if estimate.read_before else ""
    price = f"about {cost.tokens:,} tokens in {count(cost.calls, 'call')}, with consolidation"
    lines = [
        f"{count(estimate.sessions, 'session')} to read{readers}{before}: {price if cost.calls else 'free'}."
    ]
    if not estimate.fits and ceiling:
        lines.append(f"That is more than --max-tokens {ceiling}, so the job will stop early.")
    elif not estimate.fits:
        short = [f"{room.tokens:,} tokens"] if cost.tokens > room.tokens else []
        short += [count(room.calls, "call")] if cost.calls > room.calls else []
        allows = (
            f"The budget allows only {' and '.join(short)}" if short else "A project's budget allows less"
        )
        lines.append(f"{allows} today, with a fifth left for live sessions.")
    return lines


def _how_to_go_past(estimate: "Estimate") -> str:
    return f"To read it all at once, outside the budget, add --max-tokens {estimate.safe_ceiling}."


def read(job: "Backfill", estimate: "Estimate", ceiling: int | None, *, may_ask: bool) -> "Result":
    """Give the estimate, ask whether to go past the budget if that is needed, and do the job."""
    if estimate.sessions or estimate.cost.calls:
        warn("\n".join(_describe(estimate, ceiling)))
    if not estimate.fits and not ceiling:
        question = (
            f"Spend up to {estimate.safe_ceiling:,} tokens outside the budget? If not, it reads what fits"
        )
        if not (may_ask and is_interactive()):
            warn(f"Reading what fits. {_how_to_go_past(estimate)}")
        elif typer.confirm(question):
            ceiling = estimate.safe_ceiling
    with progress_bar(estimate.read_before, estimate.read_before + estimate.sessions) as (show, move):

        def on_session(number: int, total: int, began_at: float) -> None:
            move(number - 1, total)
            show(f"Session {number} of {total}, from {time.strftime('%Y-%m-%d', time.localtime(began_at))}")

        return job.read(ceiling, show, on_session)


def as_json(estimate: "Estimate", result: "Result | None" = None) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "estimate": {"sessions": estimate.sessions, **asdict(estimate.cost), "fits": estimate.fits}
    }
    if result:
        fields |= {"sessions": {"read": result.read, "unread": result.unread}, "learned": result.learned}
    return fields


def say_result(result: "Result") -> None:
    total = result.read + result.unread
    if not total:
        say("No session to read was found in that span.")
        return
    learned = count(len(result.learned), "fact") + ":" if result.learned else "nothing."
    say(f"Read {result.read} of {count(total, 'session')}, and learned {learned}")
    for fact in result.learned[:_SHOWN_FACTS]:
        mark = " (habit)" if fact["kind"] == "habit" else ""
        say(f"- {shorten(one_line(fact['text']), 200)}{mark} [f:{fact['id']}]")
    if more := result.learned[_SHOWN_FACTS:]:
        say(in_scope(f"and {len(more)} more, which `afterword view` shows."))
    if result.unread:
        say(f"The same command takes up the {count(result.unread, 'session')} left.")
