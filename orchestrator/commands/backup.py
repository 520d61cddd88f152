"""`backup`: one private archive of all that cannot be rebuilt."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from orchestrator.errors import UsageError
from orchestrator.files import write_atomically
from orchestrator.hook.data_dir import WORKSPACES, DataDir
from orchestrator.store import archive
from orchestrator.store.archive import Archive, Member
from orchestrator.store.database import Database
from orchestrator.sync import passwords


def back_up(db: Database, data_dir: DataDir, file: Path, *, overwrite: bool = False) -> None:
    """Write the archive, whole or not at all. Workers may be running."""
    target = Path(os.path.realpath(file))
    if target.is_relative_to(data_dir.path) and target.parent != data_dir.backups.resolve():
        raise UsageError(f"{file} is inside the data folder. Keep a backup somewhere else.")
    if target.exists() and not target.is_file():
        raise UsageError(f"{file} is not a plain file. Name the file to write, such as afterword.tar.gz.")
    if target.exists() and not overwrite:
        raise UsageError(f"{file} exists. Name another file, or overwrite it with --yes.")
    write_atomically(target, _gather(db, data_dir).packed(), durable=True)


def back_up_before(db: Database, data_dir: DataDir, change: str) -> Path:
    """Keep an archive in the data folder, so that a change such as a "merge" can be undone."""
    file = data_dir.backups / f"before-{change}-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.tar.gz"
    back_up(db, data_dir, file)
    return file


def _gather(db: Database, data_dir: DataDir) -> Archive:
    files = {archive.SETTINGS: data_dir.config_file, archive.LAST_GOOD_SETTINGS: data_dir.last_good_config}
    with db.transaction():  # Pages are written only inside one, so they match the database.
        with passwords.left_out(db):
            members = {archive.DATABASE: Member(db.as_bytes())}
        for folder in archive.FOLDERS:
            files |= {str(file.relative_to(data_dir.path)): file for file in _below(data_dir.path / folder)}
        for name, file in files.items():
            with suppress(FileNotFoundError):
                members[name] = Member(file.read_bytes(), is_program=bool(file.stat().st_mode & 0o100))
    return Archive(datetime.now(UTC), members)


def _below(path: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """The files in a folder, without agents' workspaces. Links are followed, as they are by all readers."""
    if path.is_file():
        yield path
    elif path.is_dir() and path.name != WORKSPACES and path.resolve() not in above:
        above = (*above, path.resolve())
        for child in sorted(path.glob("*")):
            yield from _below(child, above)
