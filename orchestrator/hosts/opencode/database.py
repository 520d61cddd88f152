"""OpenCode's sessions, which are rows of one SQLite file. That file also holds the user's logins."""

import errno
import glob
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from orchestrator.hosts.opencode.transcript import SESSION
from orchestrator.hosts.sessions import FILES, Sessions, Status
from orchestrator.store.database import connect_read_only
from orchestrator.transcripts.content import mapping
from orchestrator.transcripts.model import Record
from orchestrator.transcripts.records import MAX_LINE_BYTES, LineFilter, Source

_READABLE = ("sqlite_master", "session", "message", "part", "session_v2", "session_message")
_LOCK_SECONDS = 0.2  # Every session of the file would wait as long.
_MESSAGES_AT_ONCE = 10


@dataclass(frozen=True)
class _Layout:
    """The tables of one version."""

    sessions: str
    messages: str
    order: str
    type: str  # The expression for a message's type. In version 1 that is the role in its data.
    parts: str | None = None


_LAYOUTS = (
    _Layout("session", "message", "time_created, id", "NULL", "part"),
    _Layout("session_v2", "session_message", "seq", "type"),
)


def _authorize(action: int, table: str | None, *_: object) -> int:
    """Let a statement do nothing but select from the tables of sessions."""
    is_allowed = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION) or (
        action == sqlite3.SQLITE_READ and table in _READABLE
    )
    return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY


@contextmanager
def opened(file: str) -> Iterator[sqlite3.Connection]:
    """A connection for a few quick queries. Whatever goes wrong is raised as an OSError."""
    try:
        with closing(connect_read_only(Path(file), _LOCK_SECONDS)) as db:
            db.set_authorizer(_authorize)
            yield db
    except sqlite3.Error as error:
        raise OSError(errno.EIO, _cause(str(error))) from None


def _cause(error: str) -> str:
    if "locked" in error:
        return "OpenCode has locked its database, as it may during an upgrade. It is read later"
    if error.startswith("no such"):
        return (
            f"OpenCode's database is not that of a version that Afterword knows ({error}). "
            "Unless OpenCode is upgrading it just now, upgrade Afterword"
        )
    return f"OpenCode's database cannot be queried ({error})"


def _layouts(db: sqlite3.Connection) -> list[_Layout]:
    """The layouts that a file has. With none, a query of the first names what is missing."""
    tables = {row["name"] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    return [layout for layout in _LAYOUTS if layout.sessions in tables] or [_LAYOUTS[0]]


def _session(db: sqlite3.Connection, id_: str) -> tuple[_Layout, sqlite3.Row] | None:
    """A session's row. Version 2 copies those of version 1, and either may go on with its own."""
    found = []
    for layout in _layouts(db):
        messages = f"FROM {layout.messages} WHERE session_id = ?1"
        query = f"""
            SELECT id, parent_id, directory, permission, revert, time_updated,
                (SELECT count(*) {messages}) AS size,
                (SELECT min(time_created) {messages}) AS first_at,
                (SELECT max(time_created) {messages}) AS last_at,
                (SELECT time_updated {messages} ORDER BY time_created DESC LIMIT 1) AS written_at
            FROM {layout.sessions} WHERE id = ?1
        """
        found += [(layout, row) for row in db.execute(query, (id_,))]
    return max(found, key=lambda each: _seconds(each[1]["last_at"]), default=None)


def session_ids(file: str) -> list[str]:
    """The sessions in a file, without those of subagents."""
    with opened(file) as db:
        _session(db, "")  # So that a change of the tables is one error, and not one for each session.
        queries = [f"SELECT id FROM {layout.sessions} WHERE parent_id IS NULL" for layout in _layouts(db)]
        return [row["id"] for row in db.execute(" UNION ".join(queries))]


def _seconds(milliseconds: object) -> float:
    return milliseconds / 1000 if isinstance(milliseconds, int | float) else 0


def _modified_at(session: sqlite3.Row) -> float:
    return max(_seconds(session["time_updated"]), _seconds(session["written_at"]))


@dataclass
class _Rows(Source):
    """A record for the session, and then one for each message."""

    def read(self, wanted: LineFilter | None) -> Iterator[Record]:
        file, _, id_ = str(self.path).rpartition("#")
        with opened(file) as db:
            layout, session = self._require_session(db)
            listing = f"SELECT id FROM {layout.messages} WHERE session_id = ? ORDER BY {layout.order}"
            ids = [row["id"] for row in db.execute(listing, (id_,))]
            latest = f"""
                SELECT json_extract(data, '$.model') FROM {layout.messages}
                WHERE session_id = ? AND json_valid(data) AND json_type(data, '$.model') = 'object'
                ORDER BY time_created DESC LIMIT 1
            """
            model = next((row[0] for row in db.execute(latest, (id_,))), None)
        as_json = {"permission": session["permission"], "revert": session["revert"], "model": model}
        yield dict(session) | {"type": SESSION} | {name: self._parse(text) for name, text in as_json.items()}
        # A model may take minutes over each part, and an open reading would hold up OpenCode's log.
        for start in range(0, len(ids), _MESSAGES_AT_ONCE):
            with opened(file) as db:
                batch = [self._message(db, layout, each) for each in ids[start : start + _MESSAGES_AT_ONCE]]
            yield from filter(None, batch)

    def _require_session(self, db: sqlite3.Connection) -> tuple[_Layout, sqlite3.Row]:
        if found := _session(db, str(self.path).rpartition("#")[2]):
            return found
        raise OSError(errno.ENOENT, "OpenCode has no such session")

    def _message(self, db: sqlite3.Connection, layout: _Layout, id_: str) -> Record | None:
        query = f"SELECT {layout.type} AS type, data FROM {layout.messages} WHERE id = ?"
        row = db.execute(query, (id_,)).fetchone()
        if row is None or not (data := mapping(self._parse(row["data"]))):
            return None
        if layout.parts:
            parts = db.execute(f"SELECT data FROM {layout.parts} WHERE message_id = ? ORDER BY id", (id_,))
            data["content"] = [self._parse(part["data"]) for part in parts]
        return data | {"id": id_, "type": row["type"] or data.get("role")}

    def _parse(self, text: object) -> object:
        if not isinstance(text, str | bytes):
            return None
        if len(text) > MAX_LINE_BYTES:
            self.damage.note("oversized")
            return None
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            self.damage.note("corrupt")
            return None

    def last_records(self, wanted: LineFilter) -> Iterator[Record]:
        return iter(())

    def modified_at(self) -> float:
        with opened(str(self.path).rpartition("#")[0]) as db:
            return _modified_at(self._require_session(db)[1])


class SessionRows(Sessions):
    def find(self, pattern: str) -> Iterator[str]:
        for file in filter(os.path.isfile, glob.iglob(pattern)):
            try:
                ids = session_ids(file)
            except OSError:
                ids = [""]  # Opening this one tells the user why.
            yield from (f"{file}#{id_}" for id_ in ids)

    def stat(self, address: str) -> Status | None:
        file, _, id_ = address.rpartition("#")
        if (of_file := FILES.stat(file)) is None:
            return None
        try:
            with opened(file) as db:
                found = _session(db, id_)
        except OSError:  # It is not gone, and opening it tells why it cannot be read.
            return of_file
        if found is None:
            return None
        session = found[1]
        version = f"{session['time_updated']} {session['written_at']} {bool(session['revert'])}"
        return Status(session["size"], _modified_at(session), version)

    def open(self, address: str) -> Source:
        return _Rows(Path(address))
