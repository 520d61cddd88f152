"""The daily cap on spending."""

import time

from orchestrator.errors import JobError
from orchestrator.settings.schema import Budget
from orchestrator.store import ledger
from orchestrator.store.database import Database
from orchestrator.text.plain import estimate_tokens

# What a CLI adds to each request: its own instructions, and a schema or the descriptions of its tools.
_REQUEST_TOKENS, _REQUEST_TOKENS_WITH_TOOLS = 1000, 4000
_REPLY_TOKENS = 1000
_WRITE_MODE_REQUESTS = 6  # Reading the inputs, writing the outputs, and a last word.


def estimate(prompt: str, file_tokens: int, *, writes: bool) -> int:
    """About what a whole launch costs. In write mode the prompt is sent again with each step."""
    requests, added = (_WRITE_MODE_REQUESTS, _REQUEST_TOKENS_WITH_TOOLS) if writes else (1, _REQUEST_TOKENS)
    return requests * (estimate_tokens(prompt) + added) + file_tokens + _REPLY_TOKENS


def check(db: Database, budget: Budget, needed: int, project_id: str | None = None) -> None:
    """Raise unless one more launch of about `needed` tokens fits; for one project, or for all."""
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
