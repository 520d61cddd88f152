"""The working copy in which the agent runs: laying it out, and reading it back with suspicion."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from orchestrator.consolidation import related
from orchestrator.consolidation.batch import Batch, raw_memories
from orchestrator.errors import JobError
from orchestrator.files import make_private_dir, remove, write_atomically
from orchestrator.hook.data_dir import WORKSPACES
from orchestrator.jobs.lease import Lease
from orchestrator.memory import rollouts
from orchestrator.memory.book import HANDBOOK, SUMMARY, Book, is_topic
from orchestrator.memory.root import ProjectMemory
from orchestrator.store.revisions import Files
from orchestrator.text.plain import iso_time

MAX_OUTPUT_BYTES = 5_000_000
MAX_OUTPUT_FILES = 2000
RAW_MEMORIES = "raw_memories.md"
RELATED = "related.md"
SOURCES = "sources.md"
RETIRED = "retired.md"
_INPUTS = (RAW_MEMORIES, RELATED, SOURCES, rollouts.FOLDER)
_OUTPUTS = (HANDBOOK, SUMMARY, RETIRED, "topics", "skills")
_DRIVERS_OWN = (".gemini",)


@dataclass(frozen=True)
class AgentOutput:
    """What the agent left."""

    files: Files
    strays: list[str]  # The names of what is neither input nor output.


@dataclass(frozen=True)
class Workspace:
    memory: ProjectMemory
    batch: Batch
    inputs: Files

    @property
    def folder(self) -> Path:
        return self.memory.root / WORKSPACES

    @property
    def initial_files(self) -> Files:
        """All that the agent finds there. The topics grow with memory, so it gets related.md instead."""
        return {path: text for path, text in self.batch.files.items() if not is_topic(path)} | self.inputs

    def write(self, files: Files) -> None:
        for path, text in files.items():
            write_atomically(self.folder / path, text)

    def check_inputs_intact(self) -> None:
        """Raise if the agent changed, added or removed an input."""
        try:
            changed = self._first_changed_input()
        except OSError as error:
            message = f"The agent made its inputs unreadable: {error.strerror}."
            raise JobError("inputs_modified", message) from None
        if changed:
            raise JobError("inputs_modified", f"The agent changed, added or removed its input {changed!a}.")

    def read_outputs(self) -> AgentOutput:
        """Read what the agent left. Raises for anything but plain text of a sane size."""
        try:
            strays = sorted(set(os.listdir(self.folder)) - {*_INPUTS, *_OUTPUTS, *_DRIVERS_OWN})
            return AgentOutput(self._output_files(), strays)
        except OSError as error:
            raise JobError("unsafe_output", f"The agent's output cannot be read: {error.strerror}.") from None

    def _walk(self, names: Iterable[str]) -> Iterator[tuple[str, os.stat_result]]:
        """Everything at and below these names, following no link."""
        waiting = [name for name in names if os.path.lexists(self.folder / name)]
        while waiting:
            path = waiting.pop()
            status = os.lstat(self.folder / path)
            if stat.S_ISDIR(status.st_mode) and not path.endswith(".md"):
                waiting += [f"{path}/{name}" for name in os.listdir(self.folder / path)]
            else:
                yield path, status

    def _first_changed_input(self) -> str | None:
        found = dict(self._walk(_INPUTS))
        for path in sorted(found.keys() | self.inputs.keys()):
            expected = self.inputs.get(path, "").encode()
            status = found.get(path) if path in self.inputs else None
            is_alike = status is not None and stat.S_ISREG(status.st_mode) and status.st_size == len(expected)
            if not is_alike or (self.folder / path).read_bytes() != expected:
                return path
        return None

    def _output_files(self) -> Files:
        if self.folder.is_symlink():
            raise JobError("unsafe_output", "The agent replaced its folder with a link.")
        files: Files = {}
        room = MAX_OUTPUT_BYTES
        for path, status in self._walk(_OUTPUTS):
            room -= status.st_size
            if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1:
                raise JobError("unsafe_output", f"The agent's {path!a} is a link or not a plain file.")
            if room < 0 or len(files) >= MAX_OUTPUT_FILES:
                raise JobError("unsafe_output", "The agent's outputs pass 5 MB or 2,000 files.")
            try:
                files[path] = (self.folder / path).read_bytes().decode()
            except UnicodeDecodeError:
                raise JobError("unsafe_output", f"The agent's {path!a} is not UTF-8.") from None
        return files


@contextmanager
def materialize(memory: ProjectMemory, batch: Batch, lease: Lease) -> Iterator[Workspace]:
    """Lay out a batch's inputs beside a copy of memory, and remove them afterwards."""
    inputs = {
        RAW_MEMORIES: raw_memories(batch.facts),
        RELATED: related.render(batch.related, Book(batch.files)),
        SOURCES: _sources(batch),
    }
    write_atomically(memory.root / RAW_MEMORIES, inputs[RAW_MEMORIES])
    for thread_id in dict.fromkeys(fact.thread_id for fact in batch.facts):
        if summary := rollouts.write(memory, thread_id):
            inputs[rollouts.path_of(thread_id)] = summary
    workspace = Workspace(memory, batch, inputs)
    remove(workspace.folder)
    make_private_dir(workspace.folder)
    try:
        workspace.write(workspace.initial_files)
        yield workspace
    finally:
        if lease.renew():  # With the lease lost, the folder is already the next worker's.
            remove(workspace.folder)


def _sources(batch: Batch) -> str:
    """The text of sources.md: who said each new or related fact, and when."""
    old = {fact.id: fact for close in batch.related.values() for fact in close}
    return "".join(
        f"- [f:{fact.id}] {fact.kind}, from {fact.source}, {iso_time(fact.said_at)}"
        + (f", only for {fact.applies_when}" if fact.applies_when else "")
        + (", protected\n" if fact.protected else "\n")
        for fact in sorted([*old.values(), *batch.facts], key=lambda fact: fact.said_at)
    )
