"""Keeping what one account of a host has recorded away from its other accounts.

An agent inherits this process's environment, which may hold another account's key or endpoint.
Pointing it at the session's home would not undo that. So the job waits for a process that was
started for its own account.
"""

import shlex
import time
from collections.abc import Sequence
from dataclasses import dataclass

from orchestrator.agents.runtime import Runtime
from orchestrator.errors import JobError
from orchestrator.hook.environment import provider_environment
from orchestrator.hosts import registry
from orchestrator.hosts.driver import inherited_environment
from orchestrator.project import Project
from orchestrator.settings.schema import Command, Transcripts
from orchestrator.settings.stages import Stage
from orchestrator.store import jobs
from orchestrator.store.database import Database
from orchestrator.store.transcripts import Origin

_WAIT = "This was recorded by another account of"


@dataclass(frozen=True)
class Route:
    """Where this process may send a job's input."""

    first: str  # The agent that the settings put first.
    allowed: list[str]
    wait: str | None  # What to tell the user, if the first agent would run as the wrong account.

    def agents(self) -> list[str]:
        """The agents to try, in order. Raises the wait, since another account is no reason to fail over."""
        if self.wait:
            raise JobError("auth", self.wait)
        return self.allowed


def route(
    runtime: Runtime, project: Project, stage: Stage, host: str | None, origins: Sequence[Origin]
) -> Route:
    """The route of input that `host` has seen. An agent with any of `origins` must run as one of them."""
    agents = runtime.agents(project, stage, host)
    waits = {agent: _why_not(runtime, project, stage, agent, origins) for agent in agents}
    return Route(agents[0], [agent for agent in agents if not waits[agent]], waits[agents[0]])


def leave_to_its_account(db: Database, job: jobs.Job, message: str) -> None:
    """Record why a job waits, without taking its lease.

    A new job stays due, since its own worker may be just about to look for it.
    """
    retry_at = None if waits_for_its_account(job) else time.time()
    with db.transaction():
        if job.state != "running" and jobs.get(db, job.key) == job:
            jobs.fail(db, job.key, None, JobError("auth", message, retry_at))


def waits_for_its_account(job: jobs.Job) -> bool:
    return job.state == "waiting" and (job.message or "").startswith(_WAIT)


def end_wait(db: Database, job: jobs.Job) -> None:
    """Queue a job that waited for this account, unless it has changed meanwhile."""
    with db.transaction():
        if jobs.get(db, job.key) == job:
            jobs.settle(db, job.key)
            jobs.mark_dirty(db, job.key)


def _why_not(
    runtime: Runtime, project: Project, stage: Stage, agent: str, origins: Sequence[Origin]
) -> str | None:
    """Why an agent, launched from here, would be none of its accounts among the origins."""
    accounts = [origin for origin in origins if origin.host == agent]
    shared = runtime.config.general.agents.get(agent)
    if not accounts or not shared or not (layout := shared.transcripts) or not layout.home_env:
        return None
    own = runtime.config.for_project(project).agents[agent]
    recipes = [own.extract] if stage == "extract" else [own.extract, own.consolidate]
    if variable := registry.host(agent).provider_variable:
        reached = [each for each in accounts if _reaches_provider_of(each, variable.name, recipes)]
        if not reached:
            return _wait_for_provider(accounts[0], variable.name)
        accounts = reached
    if all(layout.home_env in recipe.env for recipe in recipes if recipe):  # The user has chosen one.
        return None
    home, environment = str(layout.folder()), provider_environment(runtime.data_dir)
    if any(account.home == home or account.environment == environment for account in accounts):
        return None
    if not any(account.home or account.environment for account in accounts):  # Copies that the user named.
        return None
    return (
        f"{_WAIT} {agent}, and is sent to no other. It is taken up when you next use that account, "
        f"or when you run `afterword drain` {_where_to_drain(accounts[0], layout)}."
    )


def _reaches_provider_of(origin: Origin, variable: str, recipes: Sequence[Command | None]) -> bool:
    """Whether each recipe has the variable just if the session had it. A recipe that sets it has chosen."""
    return all(
        recipe.env.get(variable)
        or bool((inherited_environment(recipe) | recipe.env).get(variable)) == bool(origin.provider_variable)
        for recipe in recipes
        if recipe
    )


def _wait_for_provider(origin: Origin, variable: str) -> str:
    if not origin.provider_variable:
        return (
            f"{_WAIT} {origin.host}, with its usual provider, and is sent to no other. "
            f"Run `afterword drain` where {variable} is not set."
        )
    return (
        f"{_WAIT} {origin.host}, with a provider of your own, and is sent to no other. Run `afterword drain` "
        f"where {variable} is set, or set that in the `env` of both recipes in agents.{origin.host}."
    )


def _where_to_drain(origin: Origin, layout: Transcripts) -> str:
    if origin.home is None:
        return "with the variables that the session had"
    if origin.home == str(layout.usual_folder()):
        return f"in that account's shell, without {layout.home_env}"
    return f"in that account's shell, with {layout.home_env}={shlex.quote(origin.home)}"
