"""The caps on spending: the day's budget, and what a job on old history may take."""

import secrets
import sys
import time
from dataclasses import dataclass

from orchestrator.errors import JobError
from orchestrator.settings.schema import Budget
from orchestrator.store import ledger
from orchestrator.store.database import Database
from orchestrator.store.jobs import JobKey
from orchestrator.text.plain import estimate_tokens

# What a CLI adds to each request: its own instructions, and a schema or the descriptions of its tools.
_REQUEST_TOKENS, _REQUEST_TOKENS_WITH_TOOLS = 1000, 4000
_REPLY_TOKENS = 1000
_WRITE_MODE_REQUESTS = 6  # Reading the inputs, writing the outputs, and a last word.


@dataclass(frozen=True)
class Cost:
    calls: int = 0
    tokens: int = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.calls + other.calls, self.tokens + other.tokens)

    def __mul__(self, times: int) -> "Cost":
        return Cost(self.calls * times, self.tokens * times)

    def fits(self, room: "Cost") -> bool:
        return self.calls <= room.calls and self.tokens <= room.tokens


def estimate(prompt: str, file_tokens: int, *, writes: bool) -> int:
    """About what a whole launch costs. In write mode the prompt is sent again with each step."""
    requests, added = (_WRITE_MODE_REQUESTS, _REQUEST_TOKENS_WITH_TOOLS) if writes else (1, _REQUEST_TOKENS)
    return requests * (estimate_tokens(prompt) + added) + file_tokens + _REPLY_TOKENS


class Allowance:
    """What a run may spend. This one is the whole of the day's budget."""

    ceiling_id: str | None = None

    def check(self, db: Database, overall: Budget, own: Budget, job: JobKey, needed: int) -> None:
        """Raise unless one more launch of about `needed` tokens fits. `own` is the project's budget."""
        _check_day(db, overall, needed, None)
        _check_day(db, own, needed, job.project_id)


class BackfillAllowance(Allowance):
    """Four fifths of the day's budget; or a ceiling in tokens, which is spent apart from that budget."""

    def __init__(self, ceiling: int | None = None) -> None:
        self.ceiling = ceiling
        self.ceiling_id = None if ceiling is None else secrets.token_hex(8)
        self.kept_for_consolidation = Cost()

    def room(self, db: Database, overall: Budget, own: Budget, project_id: str | None) -> Cost:
        """What is left to spend."""
        if self.ceiling and self.ceiling_id:
            return Cost(sys.maxsize, max(0, self.ceiling - ledger.under_ceiling(db, self.ceiling_id).tokens))
        limits = [(overall, ledger.last_day(db)), (own, ledger.last_day(db, project_id))]
        return Cost(
            max(0, min(limit.runs_per_day * 4 // 5 - spent.runs for limit, spent in limits)),
            max(0, min(limit.tokens_per_day * 4 // 5 - spent.tokens for limit, spent in limits)),
        )

    def check(self, db: Database, overall: Budget, own: Budget, job: JobKey, needed: int) -> None:
        kept = self.kept_for_consolidation if job.stage == "extract" else Cost()
        if (Cost(1, needed) + kept).fits(self.room(db, overall, own, job.project_id)):
            return
        if self.ceiling:
            message = f"The next call would not fit under this job's ceiling of {self.ceiling:,} tokens."
        else:
            message = (
                "Old history gets no more of the day's budget, since a fifth is kept for live sessions. "
                "Go on tomorrow, or give --max-tokens."
            )
        raise JobError("budget", message, retry_at=time.time())  # A hook's worker may still have room.


def _check_day(db: Database, budget: Budget, needed: int, project_id: str | None) -> None:
    spent = ledger.last_day(db, project_id)
    if spent.runs >= budget.runs_per_day:
        problem = (
            f"{spent.runs} of {budget.runs_per_day} launches are used. Wait, or raise budget.runs_per_day."
        )
    elif spent.tokens + needed > budget.tokens_per_day:
        advice = "Wait, or raise" if needed <= budget.tokens_per_day else "Raise"
        problem = (
            f"{spent.tokens:,} of {budget.tokens_per_day:,} tokens are used, and the next call needs about "
            f"{needed:,}. {advice} budget.tokens_per_day."
        )
    else:
        return
    retry_at = (spent.oldest_at or time.time()) + ledger.DAY_SECONDS
    raise JobError("budget", f"The budget of the last 24 hours is spent: {problem}", retry_at)
