"""Putting an unpacked backup in the place of the data, so that a kill leaves the old state or the new one.

The backup is made ready in a folder of its own, and `commit` marks it. Until then nothing else has
changed. From then on, whoever opens the database first finishes the move, and each step can be repeated.
"""

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from orchestrator.errors import AfterwordError
from orchestrator.files import make_private_dir, remove, rewrite_users_file, write_atomically
from orchestrator.hook import json_files
from orchestrator.hook.data_dir import DataDir
from orchestrator.store import archive, safeguards
from orchestrator.store.database import Database

_READY = "ready"
_WAIT_SECONDS = 10.0


@contextmanager
def staging(data_dir: DataDir) -> Iterator[DataDir]:
    """An empty data folder to make the backup ready in. While it exists, nobody opens the database."""
    with _locked(data_dir):
        _finish_or_discard(data_dir)
        try:
            yield DataDir.at(make_private_dir(data_dir.restoring))
        finally:
            if not (data_dir.restoring / _READY).exists():
                remove(data_dir.restoring)


@contextmanager
def alone(data_dir: DataDir) -> Iterator[Database]:
    """The database, once no other process has it open. A worker would go on with the old state in mind."""
    with closing(Database(data_dir.database)) as db:
        try:
            db.shut_out_others(_WAIT_SECONDS)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise AfterwordError(
                "Afterword is at work in this data folder, so nothing was restored. Stop `watch` or `run`, "
                "or wait for background work with `afterword drain`, and try again."
            ) from None
        yield db


def commit(db: Database, data_dir: DataDir) -> None:
    """Call it inside `staging` and `alone`."""
    write_atomically(data_dir.restoring / _READY, "", durable=True)
    _move_in(db, data_dir)


def is_under_way(data_dir: DataDir) -> bool:
    return data_dir.restoring.exists() and os.access(data_dir.restoring, os.W_OK)


def settle(data_dir: DataDir) -> None:
    """Wait for a restore that is running, or clear up after one that was killed."""
    if is_under_way(data_dir):
        with _locked(data_dir):
            _finish_or_discard(data_dir)


@contextmanager
def _locked(data_dir: DataDir) -> Iterator[None]:
    make_private_dir(data_dir.path)
    with data_dir.recovery_lock.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _finish_or_discard(data_dir: DataDir) -> None:
    if (data_dir.restoring / _READY).exists():
        with alone(data_dir) as db:
            _move_in(db, data_dir)
    remove(data_dir.restoring)


def _move_in(db: Database, data_dir: DataDir) -> None:
    staged = DataDir.at(data_dir.restoring)
    # A hook takes this for an outdated snapshot, and has its project's rebuilt before the session starts.
    json_files.write(data_dir.general, {"settings_stamp": None})
    snapshots = set(Path(data_dir.recalls).iterdir()) - {Path(data_dir.general)}
    for rebuilt in (*snapshots, data_dir.views, data_dir.clones):
        remove(rebuilt)
    with closing(Database(staged.database)) as restored:
        db.replace_with(restored)
    safeguards.save(db)
    if os.path.exists(staged.memories):
        remove(Path(data_dir.memories))
        os.rename(staged.memories, data_dir.memories)
    # These are only added to: a private session stays private, and a program may be writing its turns.
    for folder in (archive.PRIVATE, archive.SUBMITTED):
        for file in list((staged.path / folder).glob("*")):
            if not (place := make_private_dir(data_dir.path / folder) / file.name).exists():
                file.rename(place)
    if staged.config_file.exists():
        rewrite_users_file(data_dir.config_file, staged.config_file.read_bytes())
    if staged.last_good_config.exists():
        staged.last_good_config.replace(data_dir.last_good_config)
    (data_dir.restoring / _READY).unlink()
