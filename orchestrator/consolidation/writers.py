"""The three ways in which a workspace gets its new files: write mode, JSON mode and the builtin rules."""

from dataclasses import dataclass
from typing import Protocol

from orchestrator.agents.launcher import Call
from orchestrator.agents.runtime import Runtime
from orchestrator.consolidation import conflicts, json_mode, summary
from orchestrator.consolidation.workspace import RAW_MEMORIES, RELATED, RETIRED, SOURCES, Workspace
from orchestrator.errors import JobError
from orchestrator.hosts import registry
from orchestrator.hosts.keepers import Keepers
from orchestrator.jobs.lease import Lease
from orchestrator.memory.book import HANDBOOK, SUMMARY, Book
from orchestrator.settings.loading import BUILTIN
from orchestrator.settings.schema import Settings
from orchestrator.store import events, facts, transcripts
from orchestrator.store.revisions import Files
from orchestrator.text.gist import reverses
from orchestrator.text.plain import estimate_tokens
from orchestrator.text.templates import render
from orchestrator.transcripts.model import Header

_READINGS = 3  # In write mode an agent is sent its files again with each step, and writes them out once.


class Writer(Protocol):
    agent: str

    def run(self, workspace: Workspace, *, timeout: float, heartbeat: Lease) -> None:
        """Leave the new files in the workspace. While an agent runs, the lease's heartbeat is kept up."""


def writer_for(runtime: Runtime, settings: Settings, agent: str) -> Writer:
    if agent == BUILTIN:
        return Builtin()
    if settings.consolidate.mode == "write" and settings.agents[agent].consolidate:
        return WriteMode(runtime, settings, agent)
    return JsonMode(runtime, settings, agent)


@dataclass
class WriteMode:
    """Launches an agent with file tools in the workspace. One that cannot write there gets JSON mode."""

    runtime: Runtime
    settings: Settings
    agent: str

    def run(self, workspace: Workspace, *, timeout: float, heartbeat: Lease) -> None:
        files = workspace.initial_files
        call = Call(
            prompt(files, len(workspace.batch.facts)),
            timeout,
            work=workspace.folder,
            file_tokens=write_mode_tokens(files),
            recipe="consolidate",
            session=_session(self.runtime, workspace, self.agent),
        )
        try:
            self.runtime.launcher.call(self.agent, self.settings, call, heartbeat)
        except JobError as error:
            if error.reason not in ("no_sandbox", "no_writes"):
                raise
            self.runtime.note(f"{error} For now it consolidates without tools (consolidate.mode: json).")
            details = {"stage": "consolidate", "agent": self.agent, "reason": error.reason, "mode": "json"}
            events.add(workspace.memory.db, workspace.memory.project.id, "fell_back", details)
            fallback = JsonMode(self.runtime, self.settings, self.agent)
            fallback.run(workspace, timeout=timeout, heartbeat=heartbeat)


@dataclass
class JsonMode:
    """Launches an agent without tools: the files go in the prompt, and come back as JSON."""

    runtime: Runtime
    settings: Settings
    agent: str

    def run(self, workspace: Workspace, *, timeout: float, heartbeat: Lease) -> None:
        recipes, files = self.settings.agents[self.agent], workspace.initial_files
        call = Call(
            prompt(files, len(workspace.batch.facts), json_mode.shown(files)),
            timeout,
            json_mode.SCHEMA,
            file_tokens=_tokens(files, SUMMARY, RAW_MEMORIES),
            # The consolidate recipe has tools, so the other one is used, with this stage's model.
            recipe="extract" if recipes.extract else "consolidate",
            model=recipes.consolidate.model if recipes.consolidate else None,
            session=_session(self.runtime, workspace, self.agent),
        )
        reply = self.runtime.launcher.call(self.agent, self.settings, call, heartbeat)
        workspace.write(json_mode.files_of(self.agent, recipes, reply, files.get(HANDBOOK, "")))


class Builtin:
    """Files each fact in its own words, and retires a rule that the user has negated word for word."""

    agent = BUILTIN

    def run(self, workspace: Workspace, *, timeout: float, heartbeat: Lease) -> None:
        book, new = Book(workspace.batch.files), {fact.id: fact for fact in workspace.batch.facts}
        for fact in new.values():
            book.file(fact)
        if not workspace.batch.is_only_habits:
            summary.build(book, facts.live(workspace.memory.db, workspace.memory.project.id) | new)
        retired = "".join(
            f"- [f:{older.id}] superseded by [f:{newer.id}]\n"
            for older, newer in conflicts.neighbours(workspace.batch.facts, workspace.batch.related)
            if reverses(newer.text, older.text)
        )
        workspace.write({path: str(book.page(path)) for path in (HANDBOOK, SUMMARY)} | {RETIRED: retired})


def _session(runtime: Runtime, workspace: Workspace, agent: str) -> Header | None:
    """The agent's latest session among those that the new facts come from, or else in the project."""
    if not registry.host(agent).driver.uses_session_model:
        return None
    keepers = Keepers(runtime.config.general, runtime.data_dir)
    for find in (transcripts.of_pending_facts, transcripts.of_project):
        files = find(workspace.memory.db, workspace.memory.project.id)
        statuses = {file: keepers.status(file.path, file.origin) for file in files if file.host == agent}
        times = {file: status.modified_at for file, status in statuses.items() if status}
        if latest := max(times, key=times.__getitem__, default=None):
            return keepers.open(latest.path, latest.origin).header
    return None


def prompt(files: Files, fact_count: int, shown: Files | None = None) -> str:
    """The prompt of stage 2. In JSON mode it holds the files that are `shown`."""
    return render("consolidate.md", is_first=HANDBOOK not in files, fact_count=fact_count, files=shown)


def write_mode_tokens(files: Files) -> int:
    """About how many tokens these files cost in write mode."""
    return _READINGS * _tokens(files, HANDBOOK, SUMMARY, RAW_MEMORIES, RELATED, SOURCES)


def _tokens(files: Files, *paths: str) -> int:
    return sum(estimate_tokens(files.get(path, "")) for path in paths)
