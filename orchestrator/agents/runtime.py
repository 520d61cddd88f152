"""What the two stages share during one run, and the one boundary at which a job's ending is recorded."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from orchestrator.agents import choice
from orchestrator.agents.budget import Allowance
from orchestrator.agents.launcher import Launcher
from orchestrator.errors import Cancelled, JobError
from orchestrator.hook import json_files
from orchestrator.hook.data_dir import DataDir
from orchestrator.jobs.lease import Lease, acquire
from orchestrator.jobs.outcome import Outcome
from orchestrator.project import Project
from orchestrator.settings.loading import BUILTIN, Config, agent_names
from orchestrator.settings.stages import Stage
from orchestrator.store import cancellations, capture, events, jobs, projects
from orchestrator.store.database import Database
from orchestrator.text.lists import in_words

T = TypeVar("T")
_CHECK_SECONDS = 0.2


@dataclass
class Runtime:
    data_dir: DataDir
    config: Config
    began: cancellations.Mark
    progress: Callable[[str], None] = lambda message: None
    cancelled: threading.Event = field(default_factory=threading.Event)
    notes: list[str] = field(default_factory=list)
    is_outdated: Callable[[Project], bool] = lambda project: False
    allowance: Allowance = field(default_factory=Allowance)

    def __post_init__(self) -> None:
        self.launcher = Launcher(self.data_dir, self.config.general.budget, self.allowance, self.announce)

    def note(self, message: str) -> None:
        """Keep something that the user should know about this run, to be said once."""
        if message not in self.notes:
            self.notes.append(message)

    def announce(self, message: str) -> None:
        """Make a note that the next session shows too, so that it is not lost in the background."""
        self.note(message)
        earlier = json_files.read(self.data_dir.news)
        if earlier and json_files.read(self.data_dir.told).get("recovered") != earlier["at"]:
            message = f"{earlier['line']} {message}"
        json_files.write(self.data_dir.news, {"at": time.time(), "line": message})

    def agents(self, project: Project, stage: Stage, host: str | None) -> list[str]:
        """The agents to try for a stage, in order."""
        settings = self.config.for_project(project)
        chosen = settings.extract.agent if stage == "extract" else settings.consolidate.agent
        names = choice.candidates(settings, chosen, stage, host, self.data_dir)
        if BUILTIN in names and BUILTIN not in agent_names(chosen):
            shipped = in_words(choice.for_any_host(settings), "and")
            self.note(f"None of {shipped} is on PATH, so the builtin rules are used. They find less.")
        return names

    def check_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def _cancellation_check(self, db: Database, project: Project, thread_id: str) -> Callable[[], None]:
        """Make a check that raises once a signal, a pause, a forgetting or a new agent calls work off."""
        next_look: float = 0

        def check() -> None:
            nonlocal next_look
            self.check_cancelled()
            if time.monotonic() >= next_look:
                next_look = time.monotonic() + _CHECK_SECONDS
                if (
                    cancellations.has_paused(db, self.began, project.id, capture.session_scope(thread_id))
                    or cancellations.has_forgotten(db, self.began, project.id)
                    or self.is_outdated(project)
                ):
                    raise Cancelled

        return check

    def run_job(
        self, db: Database, project: Project, key: jobs.JobKey, work: Callable[[Lease], bool]
    ) -> Outcome:
        """Run `work` under the job's lease, and again if input arrives. It says whether it did any."""
        check = self._cancellation_check(db, project, key.thread_id)
        check()
        projects.register(db, project)
        about = {"stage": key.stage, "thread_id": key.thread_id}
        lease = acquire(db, self.data_dir, key, self.config.for_project(project).consolidate, check)
        if lease is None:
            events.add(db, project.id, "coalesced", about)
            return Outcome("running")
        try:
            worked = work(lease)
            while not jobs.finish(db, key, lease.token):
                worked |= work(lease)
        except (JobError, OSError) as caught:
            error = caught if isinstance(caught, JobError) else JobError("io_error", f"{caught}.")
            jobs.fail(db, key, lease.token, error)
            events.add(
                db, project.id, "waiting" if error.is_wait else "failed", about | {"reason": error.reason}
            )
            return Outcome.of_error(error, key.thread_id)
        except Cancelled:
            jobs.release(db, key, lease.token)
            events.add(db, project.id, "cancelled", about)
            raise
        except Exception as fault:  # It counts as a try, or a bug of ours would be paid for without end.
            jobs.fail(db, key, lease.token, JobError("internal", f"Internal error ({type(fault).__name__})."))
            raise
        return Outcome("completed" if worked else "idle")

    def first_that_works(self, agents: list[str], attempt: Callable[[str], T]) -> T:
        """Try each agent in turn, and return the first result."""
        errors: list[JobError] = []
        for agent in agents:
            if errors:
                self.note(f"Failed over to {agent}: {errors[-1]}")
            try:
                return attempt(agent)
            except JobError as error:
                if error.reason == "lease_lost":
                    raise
                errors.append(error)
        # A real failure has to count as a try, or the job would be paid for again and again.
        raise min(errors, key=lambda error: error.is_wait)


@contextmanager
def cancelled_by_signals() -> Iterator[threading.Event]:
    """An event that Ctrl-C or SIGTERM sets, so that work stops in good order and not where they strike."""
    cancelled = threading.Event()
    previous = {
        number: signal.signal(number, lambda *_: cancelled.set())
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield cancelled
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
