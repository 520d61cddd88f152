"""What each transcript file is, and whose. An unchanged file is not opened twice."""

import hashlib
import os
import stat
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from orchestrator.errors import JobError
from orchestrator.extraction.attribution import project_at
from orchestrator.hosts.reader import open_transcript
from orchestrator.project import Project
from orchestrator.store import events, projects, transcripts, visits
from orchestrator.store.database import Database
from orchestrator.store.transcripts import TranscriptFile


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ino}"


def file_status(path: str) -> os.stat_result | None:
    """None for anything but a plain file: opening a pipe would hang."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


class Catalog:
    def __init__(self, db: Database, here: Path | None, note: Callable[[str], None], *, quiet: bool) -> None:
        self._note = note
        self._db = db
        self._quiet = quiet
        self.files = transcripts.known(db)
        self.visits = visits.known(db)
        self.errors: list[JobError] = []
        # Old Gemini sessions name their directory only by its hash.
        guesses = [project.root for project in projects.known(db)]
        guesses += [str(here.resolve()), Project.containing(here).root] if here else []
        self._by_hash = {hashlib.sha256(os.fsencode(path)).hexdigest(): path for path in guesses}
        self._project = cache(Project)

    def remember(self, file: TranscriptFile) -> None:
        self.files[file.path] = file
        transcripts.save(self._db, file)

    def mark_offered(self, file: TranscriptFile) -> None:
        self.files[file.path] = replace(file, offered=True)
        transcripts.mark_offered(self._db, file)

    def look_at(self, path: str, status: os.stat_result, *, again: bool = False) -> TranscriptFile | None:
        """What a file is. A file in no known format is reported once, unless it is asked for again."""
        known = self.files.get(path)
        stamp = stamp_of(status)
        if known and known.stamp == stamp and not again:
            return None if known.kind == "unknown_format" else known
        if known and known.read_by and int(known.stamp.split()[0]) > status.st_size:
            self._note(
                f"{path} was rewritten. What it taught is kept, and only turns not seen before are read."
            )
        try:
            header = open_transcript(Path(path)).header
        except JobError as error:
            self.errors.append(error)
            if not self._quiet:
                events.add(
                    self._db, None, "failed", {"stage": "extract", "reason": error.reason, "path": path}
                )
                if error.reason == "unknown_format":
                    transcripts.save(self._db, TranscriptFile(path, stamp, "", "", error.reason))
            return None
        root = Project.containing(header.cwd).root if header.cwd and os.path.isabs(header.cwd) else None
        if known and known.cwd == header.cwd and not (header.cwd and os.path.isdir(header.cwd)):
            root = known.project_root  # A worktree that has been removed since, or what a hook told us.
        file = TranscriptFile(
            path,
            stamp,
            header.host,
            header.thread_id,
            header.kind,
            header.lineage,
            header.cwd,
            header.cwd_hash,
            root,
        )
        if known and known.stamp == stamp:
            file = replace(file, read_by=known.read_by, read_for=known.read_for, offered=known.offered)
        self.remember(file)
        first = self.project_of(file)
        if first and (last := project_at(header.last_cwd, file, first)) != first:
            visits.add(self._db, path, last.root)
            self.visits.setdefault(path, {}).setdefault(last.root, visits.Visit())
        return file

    def later_projects(self, file: TranscriptFile) -> list[Project]:
        """The projects that the session is known to have moved to."""
        return [self._project(root) for root in self.visits.get(file.path, ()) if root != file.project_root]

    def project_of(self, file: TranscriptFile) -> Project | None:
        if file.project_root:
            return self._project(file.project_root)
        guess = self._by_hash.get(file.cwd_hash or "")
        return Project.containing(guess) if guess else None
