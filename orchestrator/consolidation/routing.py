"""Which agents may consolidate a project."""

from orchestrator.agents import accounts, choice
from orchestrator.agents.runtime import Runtime
from orchestrator.hosts.homes import Homes
from orchestrator.project import Project
from orchestrator.store import sessions, transcripts
from orchestrator.store.database import Database
from orchestrator.store.transcripts import Origin, TranscriptFile


def route(runtime: Runtime, db: Database, project: Project) -> accounts.Route:
    """`auto` is the host that was used last in the project.

    A host must run as an account that recorded some of the pending facts. If none of those is from
    that host, any of its accounts that has worked in the project will do.
    """
    launchable = choice.with_recipes(runtime.config.for_project(project), runtime.data_dir)
    host = sessions.last_host(db, project.id, launchable)
    homes = Homes(runtime.config.general)
    origins = _origins(homes, transcripts.of_pending_facts(db, project.id))
    hosts = {origin.host for origin in origins}
    earlier = _origins(homes, transcripts.of_project(db, project.id))
    origins += [origin for origin in earlier if origin.host not in hosts]
    return accounts.route(runtime, project, "consolidate", host, origins)


def _origins(homes: Homes, files: list[TranscriptFile]) -> list[Origin]:
    """The origins of these sessions. Version 0.1 stored none, so the place of its files has to tell."""
    found = (
        file.origin or homes.holding(file.path) or homes.of_other_profile(file.host, file.path)
        for file in files
    )
    return list(dict.fromkeys(filter(None, found)))
