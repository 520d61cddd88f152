"""Past revisions, with each line stored once. A file's version is the list of its lines' ids."""

import hashlib
import json
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, cast

from orchestrator.errors import AfterwordError

if TYPE_CHECKING:
    from orchestrator.store.database import Database  # Its migration calls this module.

TextIds = dict[str, int]  # The version of each file, by path.
_FOUR_BYTES = "I"


class PackedRevisions:
    """One project's packed revisions, open for changes. Use it within one transaction."""

    def __init__(self, db: "Database", project_id: str) -> None:
        self._db, self._project_id = db, project_id
        query = "SELECT id, text FROM packed_lines WHERE project_id = ?"
        self.lines: dict[int, str] = dict(db.execute(query, project_id).fetchall())
        self._ids = {line: id_ for id_, line in self.lines.items()}

    def every(self) -> dict[int, TextIds]:
        """The files of each revision, by its number."""
        found: dict[int, TextIds] = defaultdict(dict)
        query = "SELECT number, path, text_id FROM packed_files WHERE project_id = ?"
        for number, path, text_id in self._db.execute(query, self._project_id):
            found[number][path] = text_id
        return found

    def line_ids(self, text_id: int) -> "array[int]":
        return _decode(self._db.value("SELECT line_ids FROM packed_texts WHERE id = ?", text_id))

    def texts(self, line_ids: Iterable[int]) -> list[str]:
        return _texts(self.lines, line_ids)

    def store_text(self, text: str, runs: Mapping[str, "array[int]"] | None = None) -> int:
        """The id of a file's version, which is added if new. A line in `runs` stands for those lines."""
        line_ids = array(_FOUR_BYTES)
        for line in text.split("\n"):
            if runs and line in runs:
                line_ids.extend(runs[line])
            else:
                line_ids.append(self._ids.get(line) or self._add_line(line))
        encoded = line_ids.tobytes()
        key = (self._project_id, hashlib.blake2b(encoded, digest_size=16).digest())
        insert = "INSERT INTO packed_texts (project_id, hash, line_ids) VALUES (?, ?, ?)"
        known = self._db.value("SELECT id FROM packed_texts WHERE project_id = ? AND hash = ?", *key)
        return cast(int, known or self._db.execute(insert, *key, encoded).lastrowid)

    def change_files(self, number: int, before: TextIds, after: TextIds) -> None:
        self._db.execute_many(
            "DELETE FROM packed_files WHERE project_id = ? AND number = ? AND path = ?",
            ((self._project_id, number, path) for path in before.keys() - after.keys()),
        )
        self._db.execute_many(
            "REPLACE INTO packed_files VALUES (?, ?, ?, ?)",
            ((self._project_id, number, *file) for file in after.items() - before.items()),
        )

    def delete_unused(self) -> None:
        """Delete the versions and the lines that no revision has."""
        self._db.execute(
            "DELETE FROM packed_texts WHERE project_id = ?1"
            " AND id NOT IN (SELECT text_id FROM packed_files WHERE project_id = ?1)",
            self._project_id,
        )
        unused = set(self.lines)
        query = "SELECT line_ids FROM packed_texts WHERE project_id = ?"
        for [encoded] in self._db.execute(query, self._project_id):
            unused.difference_update(_decode(encoded))
        for id_ in unused:
            self._db.execute("DELETE FROM packed_lines WHERE id = ?", id_)
            del self._ids[self.lines.pop(id_)]

    def _add_line(self, line: str) -> int:
        insert = "INSERT INTO packed_lines (project_id, text) VALUES (?, ?)"
        id_ = cast(int, self._db.execute(insert, self._project_id, line).lastrowid)
        self.lines[id_], self._ids[line] = line, id_
        return id_


def files(db: "Database", project_id: str, number: int) -> dict[str, str]:
    """A packed revision's files. Call it in a snapshot, or a forgetting may delete lines meanwhile."""
    query = (
        "SELECT path, line_ids FROM packed_files JOIN packed_texts ON id = text_id"
        " WHERE packed_files.project_id = ? AND number = ?"
    )
    line_ids = {path: _decode(encoded) for path, encoded in db.execute(query, project_id, number)}
    wanted = json.dumps(sorted(set().union(*line_ids.values())))
    query = "SELECT id, text FROM packed_lines WHERE id IN (SELECT value FROM json_each(?))"
    lines = dict(db.execute(query, wanted).fetchall())
    return {path: "\n".join(_texts(lines, ids)) for path, ids in line_ids.items()}


def pack(db: "Database", project_id: str) -> None:
    """Pack the revisions before the last one that was written to disk. Call it in a transaction."""
    written = "SELECT max(number) FROM revisions WHERE project_id = ?1 AND written"
    past = f"project_id = ?1 AND number < ({written})"
    query = f"SELECT number, path, hash FROM revision_files JOIN contents USING (hash) WHERE {past}"
    rows = db.execute(query, project_id).fetchall()
    if not rows:
        return
    packed = PackedRevisions(db, project_id)
    text_ids: dict[str, int] = {}
    for number, path, hash_ in rows:
        if hash_ not in text_ids:
            text_ids[hash_] = packed.store_text(db.value("SELECT text FROM contents WHERE hash = ?", hash_))
        db.execute("INSERT INTO packed_files VALUES (?, ?, ?, ?)", project_id, number, path, text_ids[hash_])
    db.execute(f"DELETE FROM revision_files WHERE {past}", project_id)
    delete_unused_contents(db)


def pack_every_project(db: "Database") -> None:
    for [project_id] in db.execute("SELECT DISTINCT project_id FROM revisions").fetchall():
        pack(db, project_id)


def delete_unused_contents(db: "Database") -> None:
    db.execute("DELETE FROM contents WHERE hash NOT IN (SELECT hash FROM revision_files)")


def _decode(encoded: bytes) -> "array[int]":
    return array(_FOUR_BYTES, encoded)


def _texts(lines: Mapping[int, str], line_ids: Iterable[int]) -> list[str]:
    try:
        return [lines[id_] for id_ in line_ids]
    except KeyError:
        raise AfterwordError(
            "A past revision in the database is damaged: one of its lines is missing. Nothing was changed."
        ) from None
