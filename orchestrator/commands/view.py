"""One self-contained HTML page of a project's memory."""

import secrets
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path

from orchestrator.commands import listing
from orchestrator.files import write_atomically
from orchestrator.memory import explaining, history, review
from orchestrator.memory.book import LEARNED, Book
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import checks, deliveries, facts, ledger, receipts
from orchestrator.text.plain import count
from orchestrator.text.templates import render

DAYS = 30
WEEKS = 12
MAX_REVISIONS = 30
MAX_IN_REVIEW = 50
NO_HOST = "no known tool"


@dataclass(frozen=True)
class _Entry:
    number: int
    heading: str
    text: str
    facts: list[explaining.Explanation]
    listed: list[listing.Listed]  # The fact that arrives soonest is first.
    repetitions: int  # In the last `WEEKS`.

    @property
    def kinds(self) -> list[str]:
        return sorted({fact["kind"] for fact in self.facts})

    @property
    def hosts(self) -> list[str]:
        heard_in = {receipt["tool"] for fact in self.facts for receipt in fact["receipts"]}
        return sorted(filter(None, heard_in)) or [NO_HOST]

    @property
    def delivery(self) -> str:
        return self.listed[0]["delivery"] if self.listed else "none"

    @property
    def sessions(self) -> int:
        return max((each["sessions"] for each in self.listed), default=0)

    @property
    def checks(self) -> list[str]:
        return [checks.as_arguments(fact["check"]) for fact in self.facts if "check" in fact]


def write_page(memory: ProjectMemory, directory: Path, output: Path | None) -> Path:
    """Write the page to `output`, or else into the data folder, and return its path."""
    file = (output or memory.data_dir.views / f"{memory.project.id}.html").resolve()
    write_atomically(file, page(memory, directory))
    return file


def page(memory: ProjectMemory, directory: Path) -> str:
    db, project_id, today = memory.db, memory.project.id, date.today()
    days = [today - timedelta(back) for back in reversed(range(DAYS))]
    weeks = [_monday(today) - timedelta(weeks=back) for back in reversed(range(WEEKS))]
    repetitions = [
        (id_, week)
        for id_, at in receipts.repetitions(db, project_id)
        if (week := _monday(date.fromtimestamp(at))) in weeks
    ]
    by_week, spent = Counter(week for _, week in repetitions), ledger.tokens_by_day(db, project_id)
    entries = _entries(memory, directory, Counter(id_ for id_, _ in repetitions))
    groups: dict[str, list[_Entry]] = {}
    for entry in entries:
        groups.setdefault(entry.heading, []).append(entry)
    queue = review.queue(memory)
    conflicts = [item for item in queue if item.type == "conflict"]
    others = [item for item in queue if item.type != "conflict"]
    return render(
        "view.html",
        project=memory.project.root,
        made=datetime.now().strftime("%Y-%m-%d %H:%M"),
        nonce=secrets.token_hex(16),
        count=count,
        entries=entries,
        groups=groups,
        kinds=Counter(kind for entry in entries for kind in entry.kinds),
        hosts=Counter(host for entry in entries for host in entry.hosts),
        ways=Counter(entry.delivery for entry in entries),
        habits=[entry for entry in entries if "habit" in entry.kinds],
        effects=deliveries.effects(db, project_id),
        conflicts=[review.details(memory, item) for item in conflicts[:MAX_IN_REVIEW]],
        conflict_count=len(conflicts),
        queue=[review.details(memory, item) for item in others[:MAX_IN_REVIEW]],
        queue_count=len(others),
        revisions=history.latest(memory, MAX_REVISIONS),
        days=[(day, spent.get(day.isoformat(), 0)) for day in days],
        weeks=[(week, by_week[week]) for week in weeks],
    )


def _monday(day: date) -> date:
    return day - timedelta(day.weekday())


def _entries(memory: ProjectMemory, directory: Path, repetitions: Mapping[str, int]) -> list[_Entry]:
    listed = listing.entries(memory, directory, everything=True)
    places = {(each["global"], each["id"]): place for place, each in enumerate(listed)}
    explained = {scope.project.is_global: explaining.explain_all(scope) for scope in (memory, memory.shared)}
    lines = list(_lines(memory))
    for scope in memory.outer:
        for id_, rule in explaining.explain_all(scope).items():
            if (False, id_) in places and id_ not in explained[False]:
                explained[False][id_] = rule
                lines.append(("From the repository around this one", False, rule["text"], (id_,)))
    entries = []
    for number, (heading, is_global, text, ids) in enumerate(lines):
        cited = [explained[is_global][id_] for id_ in ids if id_ in explained[is_global]]
        its_places = sorted(places[is_global, id_] for id_ in ids if (is_global, id_) in places)
        repeated = 0 if is_global else sum(repetitions.get(id_, 0) for id_ in ids)
        entries.append(_Entry(number, heading, text, cited, [listed[each] for each in its_places], repeated))
    return entries


def _lines(memory: ProjectMemory) -> Iterator[tuple[str, bool, str, tuple[str, ...]]]:
    """Each entry's heading, whether it is global, its text, and the ids of its facts."""
    for placed in Book(memory.head_files()).placed():
        yield placed.heading or placed.path, False, placed.entry.text, placed.entry.ids
    for fact in facts.pending(memory.db, memory.project.id):
        yield "Not yet consolidated", False, fact.text, (fact.id,)
    for fact in facts.asks(memory.db, memory.project.id):
        yield "Asked for, and not yet a habit", False, fact.text, (fact.id,)
    for entry in Book(memory.shared.head_files()).page(LEARNED).entries():
        yield "In every project", True, entry.text, entry.ids
