"""One self-contained HTML page of a project's memory."""

import secrets
import time
from datetime import date, timedelta
from pathlib import Path
from typing import TypedDict

from orchestrator.commands import listing
from orchestrator.files import write_atomically
from orchestrator.memory import explaining, history, review
from orchestrator.memory.book import LEARNED, Book
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import deliveries, facts, ledger
from orchestrator.text.plain import iso_time
from orchestrator.text.templates import render

DAYS = 30
MAX_REVISIONS = 30


class _Row(TypedDict):
    text: str
    facts: list[explaining.Explanation]
    listed: listing.Listed | None  # Of its first fact.


def write_page(memory: ProjectMemory, directory: Path, output: Path | None) -> Path:
    """Write the page to `output`, or else into the data folder, and return its path."""
    file = (output or memory.data_dir.views / f"{memory.project.id}.html").resolve()
    write_atomically(file, page(memory, directory))
    return file


def page(memory: ProjectMemory, directory: Path) -> str:
    listed = {each["id"]: each for each in reversed(listing.entries(memory, directory, everything=True))}
    return render(
        "view.html",
        project=memory.project.root,
        made=iso_time(time.time()),
        nonce=secrets.token_hex(16),
        groups=_groups(memory, listed),
        effects=deliveries.effects(memory.db, memory.project.id),
        queue=[review.details(memory, item) for item in review.queue(memory)],
        revisions=history.latest(memory, MAX_REVISIONS),
        days=_days(memory),
    )


def _groups(memory: ProjectMemory, listed: dict[str, listing.Listed]) -> dict[str, list[_Row]]:
    groups: dict[str, list[_Row]] = {}

    def add(heading: str, scope: ProjectMemory, text: str, ids: tuple[str, ...]) -> None:
        cited = [
            explaining.explain(scope, fact)
            for id_ in ids
            if (fact := facts.get(scope.db, scope.project.id, id_))
        ]
        groups.setdefault(heading, []).append(
            {"text": text, "facts": cited, "listed": listed.get(ids[0]) if ids else None}
        )

    for placed in Book(memory.head_files()).placed():
        add(placed.heading or placed.path, memory, placed.entry.text, placed.entry.ids)
    for fact in facts.pending(memory.db, memory.project.id):
        add("Not yet consolidated", memory, fact.text, (fact.id,))
    for fact in facts.asks(memory.db, memory.project.id):
        add("Asked for, and not yet a habit", memory, fact.text, (fact.id,))
    for entry in Book(memory.shared.head_files()).page(LEARNED).entries():
        add("In every project", memory.shared, entry.text, entry.ids)
    return groups


def _days(memory: ProjectMemory) -> list[tuple[str, int]]:
    spent = ledger.tokens_by_day(memory.db, memory.project.id)
    days = [(date.today() - timedelta(back)).isoformat() for back in reversed(range(DAYS))]
    return [(day, spent.get(day, 0)) for day in days]
