"""What each session is, where it came from and whose it is. An unchanged one is not opened twice."""

import hashlib
import os
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path

from orchestrator.errors import JobError
from orchestrator.extraction.attribution import project_at
from orchestrator.hosts import registry
from orchestrator.hosts.homes import Homes
from orchestrator.hosts.reader import open_transcript
from orchestrator.hosts.sessions import FILES, Sessions, Status
from orchestrator.project import Project
from orchestrator.settings.schema import Settings
from orchestrator.store import events, projects, transcripts, visits
from orchestrator.store.database import Database
from orchestrator.store.transcripts import Origin, TranscriptFile
from orchestrator.transcripts.transcript import Transcript


def status_of(address: str, origin: Origin | None) -> Status | None:
    """How a session stands, or None if it is gone."""
    return _keeper(origin).stat(address)


def open_session(address: str, origin: Origin | None) -> Transcript:
    """A session's transcript, wherever its host keeps it."""
    return open_transcript(_keeper(origin).open(address), origin.host if origin else None)


def _keeper(origin: Origin | None) -> Sessions:
    """What holds a session. One that has no origin is a file."""
    return registry.host(origin.host).sessions if origin else FILES


class Catalog:
    def __init__(
        self, db: Database, settings: Settings, here: Path | None, note: Callable[[str], None], *, quiet: bool
    ) -> None:
        self._db, self._note, self._quiet = db, note, quiet
        self.homes = Homes(settings)
        self.files = transcripts.known(db)
        self.visits = visits.known(db)
        self.errors: list[JobError] = []
        # Old Gemini sessions name their directory only by its hash.
        roots = [project.root for project in projects.known(db)]
        if here:
            roots += [str(here.resolve()), Project.containing(here).root]
        self._roots_by_hash = {hashlib.sha256(os.fsencode(root)).hexdigest(): root for root in roots}
        self._project = cache(Project)

    def remember(self, file: TranscriptFile) -> None:
        self.files[file.path] = file
        transcripts.save(self._db, file)

    def mark_offered(self, file: TranscriptFile) -> None:
        self.files[file.path] = file._replace(offered=True)
        transcripts.mark_offered(self._db, file)

    def origin_of(self, address: str, found_in: Origin | None = None) -> Origin | None:
        """Where a session came from: as recorded, or else the home that it lies in."""
        known = self.files.get(address)
        recorded = known.origin if known else None
        is_disputed = recorded and found_in and recorded.host != found_in.host
        if recorded and is_disputed and self.homes.may_be_mistaken(recorded.host):
            return self.homes.holding(address) or found_in
        return recorded or found_in or self.homes.holding(address, self._origins_seen)

    @cached_property
    def _origins_seen(self) -> set[Origin]:
        return {file.origin for file in self.files.values() if file.origin}

    def look_at(
        self, address: str, origin: Origin | None, status: Status, *, again: bool = False
    ) -> TranscriptFile | None:
        """What a session is. One in no known format is reported once, unless it is asked for again."""
        file = self.files.get(address)
        if file is None or file.stamp != status.stamp or again:
            file = self._read_header(address, origin, status)
        if file is None or file.kind == "unknown_format":
            return None
        origin = origin or self.homes.of_other_profile(file.host, address)
        if origin and origin != file.origin:
            file = self.files[address] = file._replace(host=origin.host, origin=origin)
            transcripts.save_origin(self._db, address, origin)
        return file

    def _read_header(self, address: str, origin: Origin | None, status: Status) -> TranscriptFile | None:
        """Open a session that is new or has changed, and record what it says of itself."""
        known = self.files.get(address)
        if known and known.read_by and status.is_smaller_than(known.stamp):
            self._note(
                f"{address} was rewritten. What it taught is kept, and only turns not seen before are read."
            )
        try:
            header = open_session(address, origin).header
        except JobError as error:
            self._report(address, status, error)
            return None
        root = Project.containing(header.cwd).root if header.cwd and os.path.isabs(header.cwd) else None
        if known and known.cwd == header.cwd and not (header.cwd and os.path.isdir(header.cwd)):
            root = known.project_root  # A worktree that has been removed since, or what a hook told us.
        file = TranscriptFile(
            address,
            status.stamp,
            header.host,
            header.thread_id,
            header.kind,
            header.lineage,
            header.cwd,
            header.cwd_hash,
            root,
            origin=known.origin if known else None,
        )
        if known and known.stamp == status.stamp:
            file = file._replace(read_by=known.read_by, read_for=known.read_for, offered=known.offered)
        self.remember(file)
        first = self.project_of(file)
        if first and (last := project_at(header.last_cwd, file, first)) != first:
            visits.add(self._db, address, last.root)
            self.visits.setdefault(address, {}).setdefault(last.root, visits.Visit())
        return file

    def _report(self, address: str, status: Status, error: JobError) -> None:
        self.errors.append(error)
        if self._quiet:
            return
        events.add(self._db, None, "failed", {"stage": "extract", "reason": error.reason, "path": address})
        if error.reason == "unknown_format":
            transcripts.save(self._db, TranscriptFile(address, status.stamp, "", "", "unknown_format"))

    def with_project_of_hook(self, file: TranscriptFile, cwd: str, project: Project) -> TranscriptFile:
        """Give a session whose folder is gone the project that its hook saw while the folder stood."""
        is_gone = not (file.cwd and os.path.isdir(file.cwd))
        if is_gone and (file.project_root in (None, file.cwd) or os.path.isdir(cwd)):
            file = file._replace(project_root=project.root)
            self.remember(file)
        return file

    def later_projects(self, file: TranscriptFile) -> list[Project]:
        """The projects that the session is known to have moved to."""
        return [self._project(root) for root in self.visits.get(file.path, ()) if root != file.project_root]

    def project_of(self, file: TranscriptFile) -> Project | None:
        """The project in which the session began, if that can be told."""
        if file.project_root:
            return self._project(file.project_root)
        root = self._roots_by_hash.get(file.cwd_hash or "")
        return Project.containing(root) if root else None
