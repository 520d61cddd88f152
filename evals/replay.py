"""Running the real pipeline over one session after another, and noting what memory held after each."""

import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from orchestrator.agents.launcher import Call, Launcher
from orchestrator.agents.runtime import Runtime, cancelled_by_signals
from orchestrator.commands.context import Conversation
from orchestrator.errors import AfterwordError, JobError, UsageError
from orchestrator.files import make_private_dir, write_atomically
from orchestrator.hook.data_dir import DataDir
from orchestrator.jobs.lease import Lease
from orchestrator.jobs.outcome import Outcome
from orchestrator.memory.database_repair import open_database
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import Project
from orchestrator.settings.loading import Config
from orchestrator.settings.schema import Settings
from orchestrator.store import cancellations, facts, receipts
from orchestrator.worker import pipeline
from orchestrator.worker.by_hand import Request, ScheduleByHand

# The other settings could leave sessions unread, or send the scratch memory to a remote.
_OWN_SETTINGS = {"agents", "extract", "consolidate", "recall"}
_NO_BUDGET = {"runs_per_day": 10**9, "tokens_per_day": 10**12}


@dataclass(frozen=True)
class Evidence:
    """Words that a live fact rests on, and the session that they were read in."""

    fact_id: str
    session: str
    role: str  # That of the turn which is quoted, or `symptom`.
    text: str


@dataclass(frozen=True)
class Step:
    """How things stood after a session."""

    session: str
    evidence: list[Evidence]
    new_receipts: list[str]
    problems: list[str]


@dataclass(frozen=True)
class Prompt:
    session: str
    stage: str
    size: int


class _CountingLauncher(Launcher):
    def __init__(self, runtime: Runtime, count: Callable[[str, int], None]) -> None:
        super().__init__(runtime.data_dir, runtime.config.general.budget, runtime.allowance, runtime.announce)
        self._count = count

    def call(self, name: str, settings: Settings, call: Call, lease: Lease) -> str:
        """A call that has to wait is not counted, since it will be made again."""
        try:
            reply = super().call(name, settings, call, lease)
        except JobError as error:
            if not error.is_wait:
                self._count(lease.key.stage, len(call.prompt.encode()))
            raise
        self._count(lease.key.stage, len(call.prompt.encode()))
        return reply


class Replay:
    """A replay in a folder of its own. Given that folder again, it goes on where it stopped."""

    def __init__(self, folder: Path, history: Path, agent: str, settings_file: Path) -> None:
        own = Config(settings_file, agent).general.model_dump(include=_OWN_SETTINGS)
        self._record = folder / "replay.json"
        self._about = {"history": str(history.resolve()), "agent": agent}
        stored = self._stored()
        self.prompts = [Prompt(**each) for each in stored.get("prompts", [])]
        self.steps = [
            Step(**each | {"evidence": [Evidence(**words) for words in each["evidence"]]})
            for each in stored.get("steps", [])
        ]
        self._directory = make_private_dir(folder / "project").resolve()
        self._save()
        # Or a repository above the folder would count as the project.
        subprocess.run(["git", "init", "--quiet", self._directory], check=True)
        self._data_dir = DataDir.at(make_private_dir(folder / "data"))
        write_atomically(self._data_dir.config_file, json.dumps(own | {"budget": _NO_BUDGET}, indent=1))
        self._config = Config(self._data_dir.config_file)

    def _stored(self) -> dict[str, Any]:
        folder = self._record.parent
        if not self._record.exists():
            if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
                raise UsageError(f"{folder} holds something other than a replay. Name a new folder.")
            return {}
        stored: dict[str, Any] = json.loads(self._record.read_text("utf-8"))
        if not self._about.items() <= stored.items():
            raise UsageError(
                f"{folder} holds a replay of {stored['history']} with {stored['agent']}. Name a new folder."
            )
        return stored

    def _save(self) -> None:
        progress = {"prompts": [*map(asdict, self.prompts)], "steps": [*map(asdict, self.steps)]}
        write_atomically(self._record, json.dumps(self._about | progress))

    @contextmanager
    def _memory(self) -> Iterator[ProjectMemory]:
        with closing(open_database(self._data_dir)) as db:
            yield ProjectMemory(db, self._data_dir, Project.containing(self._directory))

    def read(self, file: Path) -> Step:
        """Read and consolidate one session. Raises if a job has to wait, as for a login."""

        def count(stage: str, size: int) -> None:
            self.prompts.append(Prompt(file.name, stage, size))
            self._save()

        with self._memory() as memory, cancelled_by_signals() as cancelled:
            runtime = Runtime(
                self._data_dir, self._config, cancellations.mark(memory.db), cancelled=cancelled
            )
            runtime.launcher = _CountingLauncher(runtime, count)
            request = Request(self._directory, project_is_forced=True, paths=[file])
            schedule = ScheduleByHand(runtime, memory.db, request)
            outcomes = [*map(Outcome.of_error, schedule.selection.errors), *pipeline.run(schedule)]
            for outcome in outcomes:
                if outcome.status in ("waiting", "running"):
                    raise AfterwordError(f"{file.name}: {outcome.message or 'Another replay is on it.'}")
            problems = [outcome.message for outcome in outcomes if outcome.message]
            problems += [f"Skipped: {reason}." for reason in +schedule.selection.skipped]
            step = self._step(memory, file.name, problems)
        self.steps.append(step)
        self._save()
        return step

    def _step(self, memory: ProjectMemory, session: str, problems: list[str]) -> Step:
        # A thread may span several files, so a receipt belongs to the one after which it was first there.
        read_in = {key: step.session for step in self.steps for key in step.new_receipts}
        live = facts.live(memory.db, memory.project.id)
        evidence, new = [], []
        for receipt in receipts.of_project(memory.db, memory.project.id):
            key = f"{receipt.fact_id} {receipt.turn_key}"
            if key not in read_in:
                new.append(key)
            if fact := live.get(receipt.fact_id):
                words = [(quote.role, quote.text) for quote in receipt.quotes]
                words += [("symptom", fact.symptom)] if fact.symptom else []
                evidence += [Evidence(fact.id, read_in.get(key, session), *each) for each in words]
        return Step(session, evidence, new, problems)

    def context(self) -> str:
        """What a session that starts now would be told."""
        with self._memory() as memory:
            return Conversation(str(self._directory)).opening_text(memory)
