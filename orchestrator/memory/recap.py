"""What happened, recent work in detail and older work coarsely, within a size."""

from orchestrator.store import sessions
from orchestrator.store.database import Database
from orchestrator.store.sessions import Session
from orchestrator.text.plain import count, iso_time, one_line, size

_LEAST_BYTES = 240


def _cut(text: str, room: int) -> str:
    return text if size(text) <= room else text.encode()[: max(0, room - 3)].decode(errors="ignore") + "…"


def of_session(db: Database, session: Session, room: int) -> str:
    """Merged summaries are coarse and old already; while there is room, the latest is opened up again."""
    parts = [part for part in sessions.summaries(db, session) if part.text]
    while parts and (finer := sessions.sources(db, parts[-1])):
        if sum(size(part.text) + 3 for part in (*parts[:-1], *finer)) > room:
            break
        parts[-1:] = finer
    lines: list[str] = []
    for place, part in enumerate(reversed(parts)):
        is_oldest = place == len(parts) - 1
        if room < _LEAST_BYTES // 2:
            break
        share = room if is_oldest or room < _LEAST_BYTES else room * 2 // 3
        lines.insert(0, f"- {_cut(one_line(part.text), share - 3)}\n")
        room -= size(lines[0])
    return "".join(lines)


def of_sessions(db: Database, chosen: list[Session], room: int) -> str:
    """Newest first. Each session may take half of the room that is left."""
    text = ""
    room -= 40  # For the last line.
    newest_first = sorted(chosen, key=lambda session: -session.active_at)
    for place, session in enumerate(newest_first):
        heading = f"## {iso_time(session.active_at)[:10]}, {session.host} session {session.thread_id}\n"
        left = room - size(text) - size(heading) - 1
        if left < _LEAST_BYTES // 2:
            return f"{text}({count(len(chosen) - place, 'older session')} left out.)\n"
        share = left if place == len(chosen) - 1 else min(left, max(left // 2, _LEAST_BYTES))
        if body := of_session(db, session, share):
            text += f"{heading}{body}\n"
    return text
