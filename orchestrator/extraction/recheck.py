"""Whether a session may still be sent, and to whom. It can be chosen hours before its last part is read."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from orchestrator.agents.runtime import Runtime
from orchestrator.errors import Cancelled, UsageError
from orchestrator.extraction.eligibility import is_private
from orchestrator.extraction.selected import Selected
from orchestrator.files import settings_mark
from orchestrator.hosts import registry
from orchestrator.project import Project
from orchestrator.settings.loading import Config
from orchestrator.store import transcripts
from orchestrator.store.database import Database
from orchestrator.store.transcripts import TranscriptFile
from orchestrator.transcripts.model import Turn


def allowed_agents(
    runtime: Runtime, db: Database, selected: Selected, turns: Sequence[Turn] = ()
) -> list[str]:
    """The agents that may be sent these turns of the session now, in order. Raises if none may."""
    folders = {selected.folder, *(turn.cwd for turn in turns)}
    if is_private(runtime.data_dir, selected.file) or _was_switched_off(runtime, selected.project, folders):
        raise Cancelled
    return replace(selected, file=_with_latest_origin(db, selected.file)).route(runtime).agents()


def _was_switched_off(runtime: Runtime, project: Project, folders: set[str | None]) -> bool:
    settings_file = runtime.data_dir.config_file
    if settings_mark(settings_file) != runtime.config.mark:
        with suppress(UsageError):  # Then the settings that we have stay in force.
            now = Config(settings_file)
            # A worker loads its settings again only after an edit, so it would choose the session for ever.
            was_edited = now.content != runtime.config.content
            return was_edited and not all(now.captures(project, folder) for folder in folders)
    return False


def _with_latest_origin(db: Database, file: TranscriptFile) -> TranscriptFile:
    """A hook may have told another worker whose a session is, or it may have gone on at another provider."""
    file = transcripts.get(db, file.path) or file
    variable, origin = registry.host(file.host).provider_variable, file.origin
    if variable and origin and not origin.provider_variable and variable.was_set(file.path):
        origin = origin._replace(provider_variable=variable.name)
        transcripts.save_origin(db, file.path, origin)
    return file._replace(origin=origin)
