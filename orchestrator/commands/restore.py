"""`restore`: replacing the data with a backup's, here or in another home folder."""

import json
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from orchestrator.commands.backup import back_up_before
from orchestrator.commands.config import change
from orchestrator.errors import AfterwordError, UsageError
from orchestrator.files import make_private_dir, require_replaceable, write_atomically
from orchestrator.hook.data_dir import RECAPS, DataDir
from orchestrator.hook.notices import set_told_revision
from orchestrator.jobs.lease import end_abandoned_runs
from orchestrator.memory import forgetting, restoring, rollouts
from orchestrator.memory.database_repair import open_database
from orchestrator.memory.reconcile import changing
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import GLOBAL, Project
from orchestrator.recall.refresh import refresh
from orchestrator.settings.live import settings_in_force
from orchestrator.settings.loading import Config
from orchestrator.store import (
    erasure,
    facts,
    integrity,
    jobs,
    ledger,
    merges,
    places,
    projects,
    revisions,
    safeguards,
    sessions,
)
from orchestrator.store.archive import NEWER, Archive, Refused
from orchestrator.store.database import Database
from orchestrator.sync import passwords


class Restored(TypedDict):
    projects: list[str]
    replaced: str | None  # The archive of what was here before.
    still_forgotten: int  # The backup's facts that were forgotten here since.
    warnings: list[str]


@dataclass(frozen=True)
class Restore:
    """A backup that has been read, and has changed nothing yet."""

    data_dir: DataDir
    file: Path
    archive: Archive
    replaces_data: bool

    @classmethod
    def of(cls, data_dir: DataDir, file: Path) -> "Restore":
        archive = Archive.read(file)
        with closing(open_database(data_dir)) as db:
            return cls(data_dir, file, archive, _has_data(db, data_dir))

    def carry_out(self, *, may_replace: bool) -> Restored:
        data_dir = self.data_dir
        with restoring.staging(data_dir) as staged:
            self._unpack(staged)
            warnings = _spare_read_only_settings(data_dir, staged)
            with restoring.alone(data_dir) as db:
                has_data = _has_data(db, data_dir)
                if has_data and not may_replace:
                    raise UsageError(
                        f"There are memory or settings in {data_dir.path} already. "
                        "To replace them, and keep a backup of them, add --yes."
                    )
                warnings += _keep_capture_off(data_dir, staged, db)
                still_forgotten = _prepare(staged, db)
                replaced = str(back_up_before(db, data_dir, "restore")) if has_data else None
                restoring.commit(db, data_dir)
        with closing(open_database(data_dir)) as db:
            end_abandoned_runs(db, data_dir)
            config, problem = settings_in_force(data_dir, or_defaults=True)
            for project in projects.known(db):  # What the backup holds is no news.
                set_told_revision(data_dir, project.root, revisions.head(db, project.id).number)
            refresh(ProjectMemory(db, data_dir, GLOBAL), lambda: config)
            roots = [project.root for project in projects.known(db)]
        warnings += [problem] if problem else []
        warnings += [
            f"The settings for {folder} apply to nothing here. Correct that path in {data_dir.config_file}."
            for folder, _ in config.by_folder()
            if not folder.exists()
        ]
        return Restored(projects=roots, replaced=replaced, still_forgotten=still_forgotten, warnings=warnings)

    def _unpack(self, staged: DataDir) -> None:
        make_private_dir(Path(staged.memories))
        try:
            for name, member in self.archive.members.items():
                mode = 0o700 if member.is_program else 0o600
                file = staged.path / name
                # Each session has a file in both. They repeat the database, and nothing else syncs them.
                is_derived = file.parent.name in (rollouts.FOLDER, RECAPS)
                write_atomically(file, member.content, mode=mode, durable=not is_derived)
        except (FileExistsError, IsADirectoryError, NotADirectoryError):
            raise Refused(self.file, "it has a file and a folder of the same name") from None
        try:
            is_sound = integrity.is_sound(staged.database)
        except AfterwordError:
            raise Refused(self.file, NEWER) from None
        if not is_sound:
            raise Refused(self.file, "its database is damaged")


def _has_data(db: Database, data_dir: DataDir) -> bool:
    return bool(
        projects.known(db)
        or facts.every(db, GLOBAL.id)
        or any(file.is_file() for file in Path(data_dir.memories).rglob("*"))
        or data_dir.config_file.exists()
    )


def _spare_read_only_settings(data_dir: DataDir, staged: DataDir) -> list[str]:
    """Leave out the backup's settings if they cannot be written, and return what to say of that."""
    try:
        if staged.config_file.exists():
            require_replaceable(data_dir.config_file)
    except AfterwordError as error:
        staged.config_file.unlink()
        return [str(error)]
    return []


def _keep_capture_off(data_dir: DataDir, staged: DataDir, present: Database) -> list[str]:
    """Switch capture off in the backup's settings wherever it is off here, and return what to say of that.

    Sessions since the backup are read again, and those would be among them.
    """
    file, now = staged.config_file, settings_in_force(data_dir, or_defaults=True)[0]
    if not file.exists():
        return []
    then = settings_in_force(staged, or_defaults=True)[0]
    kept = []

    def keep(what: str, key: str, value: object, folder: Path | None = None) -> Config:
        try:
            change(file, f"capture.{key}", json.dumps(value, ensure_ascii=False), folder)
        except UsageError:
            raise UsageError(
                f"Capture is off here for {what}, and the backup's settings cannot be made to say so. "
                f"Nothing was changed. To restore them as they are, move {data_dir.config_file} away first."
            ) from None
        kept.append(f"Capture stays off for {what}, as it was before the restore.")
        return Config(file)

    if then.general.capture.enabled and not now.general.capture.enabled:
        then = keep("all projects", "enabled", False)
    excluded = then.general.capture.exclude
    if lacking := [each for each in now.general.capture.exclude if each not in excluded]:
        then = keep(", ".join(lacking), "exclude", [*excluded, *lacking])
    named = [Project(str(folder)) for folder in sorted({*now.named_folders, *then.named_folders})]
    placed = [places.project_of(present, each) for each in places.last_known(present) if not each.until]
    for project in (*named, *placed):
        if then.captures(Project(project.root)) and not now.captures(project):
            then = keep(project.root, "enabled", False, Path(project.root))
    return kept


def _prepare(staged: DataDir, present: Database) -> int:
    """Free the backup's jobs, and give it what no restore may undo: forgettings, pauses and spending.

    Returns how many of its facts were erased.
    """
    erased = 0
    with closing(Database(staged.database)) as db:
        if not present.can_be_replaced_with(db):
            raise AfterwordError("The backup's database has pages of another size. Nothing was changed.")
        for job in jobs.unfinished(db):
            if job.token:
                jobs.release(db, job.key, job.token)
        threads = erasure.forgotten_sessions(present) - erasure.forgotten_sessions(db)
        for project in (GLOBAL, *projects.known(db)):
            memory = ProjectMemory(db, staged, project)
            # A project that is not here may have been merged into another, or have another id.
            is_here = project.is_global or projects.is_known(present, project)
            gone = erasure.forgotten_facts(present, project.id if is_here else None)
            ids = [fact.id for fact in facts.every(db, project.id) if fact.text and fact.id in gone]
            here = threads & {each.thread_id for each in sessions.of_project(db, project.id)}
            # A project that was removed comes back with its evidence, although its sessions are marked.
            if not is_here and not merges.was_merged(present, project.id):
                here = set()
            if ids or here:
                with changing(memory):
                    for thread_id in here:
                        erasure.delete_session(db, project.id, thread_id)
                    forgetting.erase(memory, ids)
            erased += len(ids)
        with db.transaction():
            safeguards.carry_over(present, db)
            ledger.carry_over(present, db)
            passwords.carry_over(present, db)
        if erased or threads:
            erasure.scrub(db)
    return erased
