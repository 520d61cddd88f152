"""Opening the database, migrating it, and transactions."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from orchestrator.errors import AfterwordError
from orchestrator.files import make_private_dir
from orchestrator.store import migrations, packed_revisions
from orchestrator.store.migrations import SCHEMA_VERSION
from orchestrator.text.personal import is_personal

BUSY_SECONDS = 30
SEARCH_INDEXES = ("fact_index", "summary_index")
_MANY_PAGES = 256  # About 1 MB.
_MARKS_PERSONAL_FACTS = 3  # The first schema in which code marks them as private.
_SIDE_FILE_SECONDS = 1
_OLDEST_SQLITE = (3, 36)  # The first with `serialize`, which a backup needs.
_EXTENSIONS = {"FTS5": "CREATE VIRTUAL TABLE probe USING fts5(text)", "JSON": "SELECT json('1')"}


@cache
def require_capable_sqlite() -> None:
    """Raise if SQLite lacks what we need. Its own errors would pass for damage to the database."""
    found = f"SQLite {sqlite3.sqlite_version}"
    lacking = []
    with closing(sqlite3.connect(":memory:")) as connection:
        for name, statement in _EXTENSIONS.items():
            try:
                connection.execute(statement)
            except sqlite3.DatabaseError:
                lacking.append(name)
    if lacking:
        found += f" without {' and '.join(lacking)}"
    if lacking or sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise AfterwordError(
            f"SQLite {'.'.join(map(str, _OLDEST_SQLITE))} or newer is needed, with FTS5 and JSON, but this "
            f"Python has {found}. Install Afterword on another Python; from the clone: "
            "uv tool install --reinstall --managed-python ."
        )


def connect_read_only(path: Path, lock_seconds: float = 5) -> sqlite3.Connection:
    deadline = time.monotonic() + _SIDE_FILE_SECONDS
    while True:
        # With no log beside it, all is in the file, and SQLite need not make one.
        mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
        address = f"{path.absolute().as_uri()}?{mode}"
        connection = sqlite3.connect(address, uri=True, isolation_level=None, timeout=lock_seconds)
        try:
            connection.execute("PRAGMA user_version")
            break
        except sqlite3.DatabaseError as error:
            connection.close()
            # A writer that is opening or closing has only some of the side files, and we cannot make them.
            is_passing = error.sqlite_errorname.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY"))
            if not is_passing or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
    connection.row_factory = sqlite3.Row
    connection.text_factory = lambda data: data.decode(errors="replace")
    return connection


class Database:
    """One connection, for one thread."""

    def __init__(self, path: Path) -> None:
        require_capable_sqlite()
        self.path = path
        # It is read-only inside an agent's sandbox, from where a session may still search.
        self.is_read_only = path.exists() and not os.access(path.parent, os.W_OK)
        if self.is_read_only:
            self._connection = connect_read_only(path)
            self._version()
            return
        make_private_dir(path.parent)
        if not path.exists():
            # Sets the mode, for the side files too. Only when new: closing drops this process's locks.
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        self._connection = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)
        self._connection.row_factory = sqlite3.Row
        try:
            self._migrate()
            self._give_back_space()
            self.execute("PRAGMA foreign_keys = ON")
            self.execute("PRAGMA secure_delete = ON")
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def execute(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self._connection.execute(sql, values)

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(sql, rows)

    def row(self, sql: str, *values: object) -> sqlite3.Row | None:
        rows = self.execute(sql, *values).fetchall()
        return rows[0] if rows else None

    def value(self, sql: str, *values: object) -> Any:
        row = self.row(sql, *values)
        return row[0] if row else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """A write transaction, which also shuts out every other writer. An inner one joins the outer."""
        if self._connection.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.execute("COMMIT")
        except BaseException:
            self._connection.rollback()
            raise

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Make several reads see one state of the database. It shuts out nobody."""
        if self._connection.in_transaction:
            yield
            return
        self.execute("BEGIN")
        try:
            yield
        finally:
            self._connection.rollback()

    def others_changes(self) -> int:
        """A number that changes whenever another connection commits."""
        return int(self.value("PRAGMA data_version"))

    def as_bytes(self) -> bytes:
        """The content of a database file that holds what this connection sees."""
        return self._connection.serialize()

    def shut_out_others(self, seconds: float) -> None:
        """Wait until every other connection has closed, and let none in until this one has."""
        self.execute(f"PRAGMA busy_timeout = {int(seconds * 1000)}")
        self.execute("PRAGMA locking_mode = EXCLUSIVE")
        self.execute("BEGIN IMMEDIATE")
        self.execute("COMMIT")

    def can_be_replaced_with(self, other: "Database") -> bool:
        return bool(self.value("PRAGMA page_size") == other.value("PRAGMA page_size"))

    def replace_with(self, other: "Database") -> None:
        """Take another database's content, in one transaction."""
        other._connection.backup(self._connection)

    def compact(self) -> bool:
        """Rewrite the file without its free pages, and empty the log. False if a reader holds the log."""
        self.execute("VACUUM")
        return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")

    def rebuild_search_index(self) -> None:
        for index in SEARCH_INDEXES:
            self.execute(f"INSERT INTO {index} ({index}) VALUES ('rebuild')")

    def _version(self) -> int:
        version: int = self.value("PRAGMA user_version")
        if version > SCHEMA_VERSION:
            raise AfterwordError(
                f"{self.path} was written by a newer Afterword (schema {version}; this one knows "
                f"{SCHEMA_VERSION}). Upgrade Afterword. Nothing was changed."
            )
        return version

    def _migrate(self) -> None:
        if self._version() == SCHEMA_VERSION:
            return
        self._enter_wal_mode()
        # Zeroing the pages that packing frees would put all of the old history into the log.
        self.execute("PRAGMA secure_delete = FAST")
        with self.transaction():
            found = self._version()
            for statement in _statements(migrations.script(since=found)):
                self.execute(statement)
            if found < _MARKS_PERSONAL_FACTS:
                self._mark_personal_facts()
            packed_revisions.pack_every_project(self)
            self.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")

    def _mark_personal_facts(self) -> None:
        """What is on global memory's own remote is left as it is: it is there for the user's machines."""
        self._connection.create_function("is_personal", 1, is_personal)
        self.execute(
            "UPDATE facts SET private = 1 WHERE source != 'teammate' AND is_personal(text) AND NOT"
            " (project_id = 'global' AND id IN (SELECT fact_id FROM standings WHERE project_id = 'global'))"
        )

    def _give_back_space(self) -> None:
        """Compact a file that is mostly free, as after a migration. If that fails, the next opening does."""
        free = self.value("PRAGMA freelist_count")
        if free > _MANY_PAGES and 2 * free > self.value("PRAGMA page_count"):
            with suppress(sqlite3.OperationalError):  # The disk is full, or another writer is slow.
                self.compact()

    def _enter_wal_mode(self) -> None:
        # This pragma does not wait for a lock as other statements do.
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                self.value("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)


def _statements(script: str) -> Iterator[str]:
    """Split a script. `executescript` would commit first, and a migration has to be all or nothing."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
