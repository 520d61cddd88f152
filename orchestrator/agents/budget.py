"""The daily cap on spending."""

import time

from orchestrator.errors import JobError
from orchestrator.settings import Budget
from orchestrator.store import ledger
from orchestrator.store.database import Database


def check(db: Database, budget: Budget, estimate: int, project_id: str | None = None) -> None:
    """Raise unless one more launch of about `estimate` tokens fits; for one project, or for all."""
    spent = ledger.last_day(db, project_id)
    if spent.runs >= budget.runs_per_day:
        problem = (
            f"{spent.runs} of {budget.runs_per_day} launches are used. Wait, or raise budget.runs_per_day."
        )
    elif spent.tokens + estimate > budget.tokens_per_day:
        problem = (
            f"{spent.tokens:,} of {budget.tokens_per_day:,} tokens are used, and the next call needs about "
            f"{estimate:,}. Wait, or raise budget.tokens_per_day."
        )
    else:
        return
    retry_at = (spent.oldest_at or time.time()) + ledger.DAY_SECONDS
    raise JobError("budget", f"The budget of the last 24 hours is spent: {problem}", retry_at)
