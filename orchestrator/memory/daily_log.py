"""`schedule: daily_log`: each day's facts, and what became of them.

Lines are only ever added, but by `forget`.
"""

import time
from datetime import date, datetime, timedelta

from orchestrator.files import write_if_changed
from orchestrator.hook.data_dir import DAILY_LOGS
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import daily_log


def update(memory: ProjectMemory, *, takes_new: bool) -> None:
    with memory.db.transaction():
        days = daily_log.append(memory.db, memory.project.id, takes_new=takes_new)
    if not (memory.root / DAILY_LOGS).is_dir():
        days = daily_log.days(memory.db, memory.project.id)
    for day in days:
        lines = [
            f"- {time.strftime('%H:%M', time.localtime(at))} [f:{id_}] "
            f"{mark or f'{kind}, from {source}: {text}'}\n"
            for at, id_, mark, kind, source, text in daily_log.lines(memory.db, memory.project.id, day)
        ]
        write_if_changed(
            memory.root / DAILY_LOGS / day[:4] / day[5:7] / f"{day}.md", f"# {day}\n\n{''.join(lines)}"
        )


def next_midnight(after: float) -> float:
    return datetime.combine(date.fromtimestamp(after) + timedelta(1), datetime.min.time()).timestamp()
