"""Writing sessions into OpenCode's database, in the tables of either version. See sessions.py for turns."""

import json
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

_SESSION = "id TEXT PRIMARY KEY, parent_id, directory, permission, revert, time_updated"
_MESSAGE = "id TEXT PRIMARY KEY, session_id, time_created, time_updated, data"
MODEL = {"providerID": "mock", "modelID": "scripted"}


class OpenCode:
    sessions = "session"
    tables = (
        f"session ({_SESSION})",
        f"message ({_MESSAGE})",
        "part (id TEXT PRIMARY KEY, message_id, data)",
    )

    def __init__(self, home, cwd, start, thread_id=None, headless=False):
        self.cwd, self.now, self.thread_id = (
            str(cwd),
            int(start * 1000),
            thread_id or f"ses_{uuid.uuid4().hex}",
        )
        self.file = home / ".local/share/opencode/opencode.db"
        self.path = Path(f"{self.file}#{self.thread_id}")
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.sql("PRAGMA journal_mode = WAL")
        for table in self.tables:
            self.sql(f"CREATE TABLE IF NOT EXISTS {table}")
        denials = [{"permission": "question", "pattern": "*", "action": "deny"}]
        permission = json.dumps(denials) if headless else None
        self.insert(self.sessions, self.thread_id, None, self.cwd, permission, None, self.now)

    def sql(self, query, *values):
        with closing(sqlite3.connect(self.file, isolation_level=None)) as db:
            db.execute("PRAGMA synchronous = OFF")
            return db.execute(query, values).fetchall()

    def insert(self, table, *values):
        self.sql(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", *values)

    def set(self, column, value):
        self.sql(f"UPDATE {self.sessions} SET {column} = ? WHERE id = ?", value, self.thread_id)

    def add(self, *turns):
        for turn in turns:
            if isinstance(turn, str):
                self.user(turn)
            elif "said" in turn:
                self.message("assistant", {"type": "text", "text": turn["said"]})
            else:
                self.call(**turn)
        return self

    def row(self, table, data, *more):
        """Store a message, which is a second later than the last. Returns its id."""
        self.now += 1000
        id_, text = f"msg_{uuid.uuid4().hex}", json.dumps(data | {"time": {"created": self.now}})
        self.insert(table, id_, self.thread_id, self.now, self.now, text, *more)
        return id_

    def message(self, role, *parts, **data):
        id_ = self.row("message", {"role": role, **data})
        for number, part in enumerate(parts):
            self.insert("part", f"prt_{id_}_{number}", id_, json.dumps(part))
        return id_

    def user(self, text):
        return self.message("user", {"type": "text", "text": text}, model=MODEL)

    def tool(self, name, arguments, **state):
        state = {"status": "completed", "input": arguments} | state
        return self.message("assistant", {"type": "tool", "tool": name, "state": state})

    def call(self, command, output, code):
        return self.tool("bash", {"command": command}, output=output, metadata={"exit": code})


class OpenCode2(OpenCode):
    sessions = "session_v2"
    tables = (f"session_v2 ({_SESSION})", f"session_message ({_MESSAGE}, type, seq)")

    def message(self, role, *parts, **data):
        return self.row("session_message", data | ({"content": parts} if parts else {}), role, self.now)

    def user(self, text):
        return self.message("user", text=text)

    def tool(self, name, arguments, output="", **state):
        state = {
            "status": "completed",
            "input": arguments,
            "content": [{"type": "text", "text": output}],
        } | state
        return self.message("assistant", {"type": "tool", "name": name, "state": state})

    def call(self, command, output, code):
        return self.tool("shell", {"command": command}, output, metadata={"exit": code})
