"""A project's memory root: the files on disk, as a projection of the database."""

import errno
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from orchestrator.files import rewrite_users_file
from orchestrator.hook.data_dir import DataDir
from orchestrator.memory.book import HANDBOOK, LEARNED, SUMMARY, is_page, skill_name
from orchestrator.project import GLOBAL, Project
from orchestrator.store import events, fact_edits, facts, places, revisions
from orchestrator.store.database import Database
from orchestrator.store.fact_edits import Traits
from orchestrator.store.facts import Retirement
from orchestrator.store.revisions import Cause, Files
from orchestrator.text.plain import decode_unicode

MAX_FILE_BYTES = 20_000_000


@dataclass(frozen=True)
class ProjectMemory:
    db: Database
    data_dir: DataDir
    project: Project

    @property
    def root(self) -> Path:
        return self.data_dir.memory_root(self.project.id)

    @property
    def shared(self) -> "ProjectMemory":
        return ProjectMemory(self.db, self.data_dir, GLOBAL)

    @property
    def outer(self) -> list["ProjectMemory"]:
        """The memories of the repositories of which this is a submodule. Their rules hold here too."""
        return [ProjectMemory(self.db, self.data_dir, each) for each in places.around(self.db, self.project)]

    def head_files(self) -> Files:
        return revisions.files(self.db, self.project.id, revisions.head(self.db, self.project.id).number)

    def commit(
        self,
        files: Files | None,
        *,
        cause: Cause,
        author: str,
        live: Collection[str] = (),
        pending: Collection[str] = (),
        retired: Mapping[str, Retirement] | None = None,
        traits: Mapping[str, Traits] | None = None,
        restores: int | None = None,
        event: events.Event | None = None,
        details: Mapping[str, object] | None = None,
    ) -> int:
        """Make `files` the latest revision, give facts their new states and traits, and log `event`.

        Without `files`, no revision is added. Returns the number of the latest one.
        Call it inside `reconcile.changing`, which writes the revision to disk.
        """
        db, project_id, retired = self.db, self.project.id, retired or {}
        with db.transaction():
            if files is not None:  # First, since it keeps the old states for a rollback.
                revisions.add(db, project_id, files, cause, author, [*live, *pending, *retired], restores)
            facts.retire(db, project_id, retired)
            facts.make_live(db, project_id, live)
            facts.make_pending(db, project_id, pending)
            number = revisions.head(db, project_id).number
            for id_, each in (traits or {}).items():
                fact_edits.apply(db, project_id, number, id_, each)
            if event:
                events.add(db, project_id, event, {"revision": number, **(details or {})})
        return number

    def read_disk(self) -> Files:
        candidates = [
            self.root / HANDBOOK,
            self.root / SUMMARY,
            self.root / LEARNED,
            *self.root.glob("topics/*"),
            *self.root.glob("skills/**/*"),
        ]
        files = {}
        for file in candidates:
            path = file.relative_to(self.root).as_posix()
            if (is_page(path) or skill_name(path)) and path.isprintable() and file.is_file():
                with suppress(FileNotFoundError):
                    data = _read(file)
                    if _is_utf8(data):
                        files[path] = data.decode()
                    elif is_page(path):  # The mark makes it differ, so that it is written again as UTF-8.
                        files[path] = "\ufeff" + decode_unicode(data, file)
        return files

    def write_disk(self, wanted: Files, on_disk: Files) -> None:
        """Replace by rename what differs. The handbook goes last, so its links never dangle."""
        for path in sorted(wanted, key=lambda path: path == HANDBOOK):
            if on_disk.get(path) != wanted[path]:
                rewrite_users_file(self.root / path, wanted[path])
        for path in on_disk.keys() - wanted.keys():
            (self.root / path).unlink(missing_ok=True)
            with suppress(OSError):
                for folder in Path(path).parents[:-1]:
                    (self.root / folder).rmdir()


def _read(file: Path) -> bytes:
    if file.stat().st_size > MAX_FILE_BYTES:
        raise OSError(errno.EFBIG, "This is over 20 MB, far more than memory holds. Move it away", str(file))
    return file.read_bytes()


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data
