"""The files in rollout_summaries/: one for each session."""

import hashlib
import json
import re
from pathlib import Path

from orchestrator.files import write_if_changed
from orchestrator.memory import recap
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import sessions, transcripts
from orchestrator.store.sessions import Session
from orchestrator.text.plain import NotUnicodeError, count, decode_unicode, iso_time, parse_time, size, slug

FOLDER = "rollout_summaries"
MAX_BYTES = 8000
_RECAP_BYTES = 2700
_RENDERED = re.compile(r"# (.*)\n\nthread_id: (.+)\ntool: (.+)\nupdated_at: (.+)\n((?s:.*))")


def path_of(thread_id: str) -> str:
    """Distinct ids get distinct names, also where the file system ignores case: a plain name has no dot."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,99}", thread_id):
        return f"{FOLDER}/{thread_id}.md"
    return f"{FOLDER}/{slug(thread_id) or 'thread'}.{hashlib.sha256(thread_id.encode()).hexdigest()[:12]}.md"


def render(memory: ProjectMemory, session: Session) -> str:
    parts = [summary.text for summary in sessions.summaries(memory.db, session)]
    kept: list[str] = []
    while parts and (not kept or sum(map(size, kept)) + size(parts[-1]) <= MAX_BYTES):
        kept.insert(0, parts.pop())
    header = (
        f"# {session.slug or 'Session'}\n\n"
        f"thread_id: {session.thread_id}\ntool: {session.host}\nupdated_at: {iso_time(session.active_at)}"
    )
    left_out = [f"({count(len(parts), 'earlier part')} left out.)"] if parts else []
    return "\n\n".join([header, *left_out, *kept]) + "\n"


def write(memory: ProjectMemory, thread_id: str) -> str | None:
    """Bring one session's file up to date, and return its text."""
    session = sessions.find(memory.db, memory.project.id, thread_id)
    if session is None:
        return None
    text = render(memory, session)
    write_if_changed(memory.root / path_of(thread_id), text)
    lines = [{"text": line[2:]} for line in recap.of_session(memory.db, session, _RECAP_BYTES).splitlines()]
    write_if_changed(Path(memory.data_dir.recap(memory.project.id, thread_id)), json.dumps({"lines": lines}))
    return text


def restore_if_missing(memory: ProjectMemory) -> None:
    if not (memory.root / FOLDER).is_dir():
        for session in sessions.of_project(memory.db, memory.project.id):
            write(memory, session.thread_id)


def read_back(memory: ProjectMemory) -> None:
    """Into a database that has lost its sessions, so that they are not paid for again."""
    for file in memory.root.glob(f"{FOLDER}/*.md"):
        try:
            found = _RENDERED.match(decode_unicode(file.read_bytes(), file))
        except NotUnicodeError:  # Its session is read again.
            continue
        if found and (at := parse_time(found[4])):
            title, thread_id, host, _, text = found.groups()
            summary = sessions.Summary("model", text.strip(), 0, at)
            sessions.add_summary(memory.db, memory.project.id, thread_id, host, slug(title), summary)
            # The file has whole seconds.
            transcripts.mark_read_before_recovery(memory.db, memory.project.id, thread_id, at + 1)
