"""What each session is, where it came from and whose it is. An unchanged one is not opened twice."""

import hashlib
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from orchestrator.errors import JobError
from orchestrator.extraction.attribution import project_at
from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.repository import project_root
from orchestrator.hosts import registry
from orchestrator.hosts.homes import Homes
from orchestrator.hosts.keepers import Keepers
from orchestrator.hosts.sessions import Status
from orchestrator.identity.resolver import Resolver
from orchestrator.project import Project
from orchestrator.settings.schema import Settings
from orchestrator.store import events, places, projects, transcripts, unconverted, visits
from orchestrator.store.database import Database
from orchestrator.store.transcripts import Origin, Reader, TranscriptFile
from orchestrator.transcripts.model import Header


def locator(resolver: Resolver, keepers: Keepers, file: TranscriptFile) -> Callable[[str], Project]:
    """What tells the project of a folder as a session found it. Another may stand there now."""

    def began_at() -> float:
        with suppress(JobError, OSError, StopIteration):
            return next(keepers.open(file.path, file.origin).turns()).at
        return 0

    return lambda folder: resolver.containing(folder, began_at)


class Catalog:
    def __init__(
        self,
        db: Database,
        data_dir: DataDir,
        settings: Settings,
        here: Path | None,
        note: Callable[[str], None],
        *,
        quiet: bool,
    ) -> None:
        self._db, self._note, self._quiet = db, note, quiet
        self.resolver = Resolver(db, data_dir)
        self.homes, self.keepers = Homes(settings), Keepers(settings, data_dir)
        self._load()
        self.errors: list[JobError] = []
        self.unreadable: dict[str, JobError] = {}  # Why each was, at the last look. A lock may pass.
        # Old Gemini sessions name their directory only by its hash.
        roots = [project.root for project in projects.known(db)]
        if here:
            roots += [str(here.resolve()), self.resolver.containing(here).root]
        roots += [each.path for each in places.every(db)]
        self._roots_by_hash = {hashlib.sha256(os.fsencode(root)).hexdigest(): root for root in roots}

    def _load(self) -> None:
        self._loaded_at = self._db.others_changes()
        self.unconverted = unconverted.stamps(self._db)
        self.files = transcripts.known(self._db)
        self.visits = visits.known(self._db)

    def catch_up(self) -> None:
        """Take in what others have recorded meanwhile. Call it after reading jobs, which may be theirs."""
        if self._db.others_changes() != self._loaded_at:
            self._load()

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

    def is_borrowed(self, address: str, origin: Origin) -> bool:
        """Whether another tool has run this host's hook: the session is in no home, and not in its format."""
        if (
            origin.environment
            and registry.host(origin.host).format
            and not self.keepers.converts(origin.host)
        ):
            with suppress(JobError):  # Then nothing can read it.
                return self.keepers.open(address, None).header.host not in ("", origin.host)
        return False

    def look_at(
        self,
        address: str,
        origin: Origin | None,
        status: Status,
        *,
        again: bool = False,
        is_from_hook: bool = False,
    ) -> TranscriptFile | None:
        """What a session is. One in no known format is reported once, unless it is asked for again."""
        if self.unconverted.get(address) == status.stamp and not again:
            return None
        self.unreadable.pop(address, None)
        file = self.files.get(address)
        has_changed = file is None or file.stamp != status.stamp or again
        if has_changed:
            file = self._read_header(address, origin, status)
        if file is None or file.kind == "unknown_format":
            return None
        origin = origin or self.homes.of_other_profile(file.host, address)
        host = origin.host if origin else file.host
        if variable := registry.host(host).provider_variable:
            origin = origin or Origin(host)  # A copy that lies in no home has no account, but a provider.
            was_set = bool(file.origin and file.origin.provider_variable)
            if not was_set and (has_changed or origin != file.origin):
                was_set = variable.was_set(address)
            origin = origin._replace(provider_variable=variable.name if was_set else None)
        if origin and origin != file.origin:
            with self._db.transaction():
                origin = origin if is_from_hook else self._unless_told_meanwhile(file, origin)
                transcripts.save_origin(self._db, address, origin)
            file = self.files[address] = file._replace(host=origin.host, origin=origin)
        return file

    def _unless_told_meanwhile(self, file: TranscriptFile, guess: Origin) -> Origin:
        """Our guess of a session's origin, or what has been recorded since we looked, perhaps from a hook."""
        stored = transcripts.get(self._db, file.path)
        if not (stored and stored.origin) or stored.origin == file.origin:
            return guess
        self.files[file.path] = stored
        origin = self.origin_of(file.path, guess) or guess
        return origin._replace(provider_variable=guess.provider_variable or origin.provider_variable)

    def _read_header(self, address: str, origin: Origin | None, status: Status) -> TranscriptFile | None:
        """Open a session that is new or has changed, and record what it says of itself."""
        known = self.files.get(address)
        if known and known.read_by and status.is_smaller_than(known.stamp):
            self._note(
                f"{address} was rewritten. What it taught is kept, and only turns not seen before are read."
            )
        try:
            header = self.keepers.open(address, origin).header
        except JobError as error:
            self._report(address, origin, status, error)
            return None
        if self.unconverted.pop(address, None):
            unconverted.remove(self._db, address)
        root = self._root_of(header, known)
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
        if first and (last := project_at(header.last_cwd, file, first, self.locator(file))) != first:
            visits.add(self._db, address, last.root)
            self.visits.setdefault(address, {}).setdefault(last.root, visits.Visit())
        return file

    def _root_of(self, header: Header, known: TranscriptFile | None) -> str | None:
        """The root at which a session began. The resolver tells whose that was."""
        cwd = header.cwd
        if known and known.cwd == cwd and not (cwd and os.path.isdir(cwd)):
            return known.project_root  # A worktree that has been removed since, or what a hook told us.
        if not (cwd and os.path.isabs(cwd)):
            return None
        if os.path.isdir(cwd):
            return project_root(cwd)
        if self.resolver.is_stray(cwd):
            if header.main_tree and os.path.isabs(header.main_tree):
                return project_root(header.main_tree)
            if header.origin_url and (project := self.resolver.with_origin(header.origin_url)):
                return project.root
        return self.resolver.root_of(cwd)

    def _report(self, address: str, origin: Origin | None, status: Status, error: JobError) -> None:
        self.errors.append(error)
        if error.reason == "unreadable":
            self.unreadable[address] = error
        if self._quiet:
            return
        events.add(self._db, None, "failed", {"stage": "extract", "reason": error.reason, "path": address})
        if error.reason == "unknown_format":
            transcripts.save(self._db, TranscriptFile(address, status.stamp, "", "", "unknown_format"))
        elif error.reason == "convert_failed" and origin:
            self.unconverted[address] = status.stamp
            unconverted.add(self._db, address, status.stamp, origin.host, str(error))

    def with_project_of_hook(self, file: TranscriptFile, cwd: str, project: Project) -> TranscriptFile:
        """Give a session whose folder is gone the project that its hook saw while the folder stood."""
        is_gone = not (file.cwd and os.path.isdir(file.cwd))
        is_open = is_gone and (file.project_root in (None, file.cwd) or os.path.isdir(cwd))
        if is_open and self.project_of(file) != project:
            file = file._replace(project_root=project.root)
            self.remember(file)
        return file

    def later_projects(self, file: TranscriptFile) -> list[Project]:
        """The projects that the session is known to have moved to."""
        if not (roots := self.visits.get(file.path)):
            return []
        return [each for each in self.projects_at(file, roots) if each != self.project_of(file)]

    def projects_at(self, file: TranscriptFile, roots: Iterable[str]) -> list[Project]:
        return list(dict.fromkeys(map(self.locator(file), roots)))

    def reader_of_visit(self, file: TranscriptFile, project: Project) -> Reader | None:
        """Who has read the session, as it is now, for a later project."""
        read = [(root, each) for root, each in self.visits[file.path].items() if each.stamp == file.stamp]
        return next((each.read_by for root, each in read if self.locator(file)(root) == project), None)

    def locator(self, file: TranscriptFile) -> Callable[[str], Project]:
        return locator(self.resolver, self.keepers, file)

    def project_of(self, file: TranscriptFile) -> Project | None:
        """The project in which the session began, if that can be told."""
        root = file.project_root or self._roots_by_hash.get(file.cwd_hash or "")
        return self.locator(file)(root) if root else None
