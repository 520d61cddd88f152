"""The working copy in which the agent runs: laying it out, and reading it back with suspicion."""

import os
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from orchestrator.errors import JobError
from orchestrator.files import make_private_dir, remove, write_atomically
from orchestrator.memory import rollouts
from orchestrator.memory.book import HANDBOOK, SUMMARY
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import facts
from orchestrator.store.facts import Fact
from orchestrator.store.revisions import Files
from orchestrator.text.plain import CITATION, iso_time, size

BATCH_BYTES = 32_000
MAX_OUTPUT_BYTES = 5_000_000
MAX_OUTPUT_FILES = 2000
RAW_MEMORIES = "raw_memories.md"
SOURCES = "sources.md"
RETIRED = "retired.md"
_INPUTS = (RAW_MEMORIES, SOURCES, rollouts.FOLDER)
_OUTPUTS = (HANDBOOK, SUMMARY, RETIRED, "topics", "skills")
_DRIVERS_OWN = (".gemini",)


def _raw_line(fact: Fact) -> str:
    return f"- [f:{fact.id}] {fact.kind}, from {fact.source}: {fact.text}\n"


def _heading(thread_id: str) -> str:
    return f"## Thread: {thread_id or 'none'}\n"


def next_batch(memory: ProjectMemory) -> list[Fact]:
    batch: list[Fact] = []
    threads: set[str] = set()
    room = BATCH_BYTES
    for fact in facts.pending(memory.db, memory.project.id, limit=BATCH_BYTES // 40):
        room -= size(_raw_line(fact)) + (
            0 if fact.thread_id in threads else size(_heading(fact.thread_id)) + 1
        )
        if room < 0 and batch:
            break
        batch.append(fact)
        threads.add(fact.thread_id)
    return batch


def raw_memories(batch: list[Fact]) -> str:
    threads: dict[str, list[str]] = {}
    for fact in batch:
        threads.setdefault(fact.thread_id, []).append(_raw_line(fact))
    return "\n".join(_heading(thread_id) + "".join(lines) for thread_id, lines in threads.items())


def _sources(memory: ProjectMemory, batch: list[Fact], outputs: Files) -> str:
    ids = dict.fromkeys(CITATION.findall(outputs.get(HANDBOOK, "") + outputs.get(SUMMARY, "")))
    old = [fact for id_ in ids if (fact := facts.get(memory.db, memory.project.id, id_))]
    return "".join(
        f"- [f:{fact.id}] {fact.kind}, from {fact.source}, {iso_time(fact.said_at)}"
        + (", protected\n" if fact.protected else "\n")
        for fact in sorted([*old, *batch], key=lambda fact: fact.said_at)
    )


@dataclass(frozen=True)
class AgentOutput:
    """What the agent left."""

    files: Files
    strays: list[str]


@dataclass(frozen=True)
class Workspace:
    folder: Path
    inputs: Files

    @classmethod
    def materialize(cls, memory: ProjectMemory, batch: list[Fact], outputs: Files) -> "Workspace":
        inputs = {RAW_MEMORIES: raw_memories(batch), SOURCES: _sources(memory, batch, outputs)}
        write_atomically(memory.root / RAW_MEMORIES, inputs[RAW_MEMORIES])
        for thread_id in dict.fromkeys(fact.thread_id for fact in batch):
            if summary := rollouts.write(memory, thread_id):
                inputs[rollouts.path_of(thread_id)] = summary
        workspace = cls(memory.root / ".work", inputs)
        workspace.discard()
        make_private_dir(workspace.folder)
        workspace.write(inputs | outputs)
        return workspace

    def write(self, files: Files) -> None:
        for path, text in files.items():
            write_atomically(self.folder / path, text)

    def discard(self) -> None:
        remove(self.folder)

    def collect(self) -> AgentOutput:
        """Raises if the agent touched its inputs, or left anything but plain text."""
        try:
            self._check_inputs()
        except OSError as error:
            raise JobError(
                "inputs_modified", f"The agent made its inputs unreadable: {error.strerror}."
            ) from None
        try:
            strays = sorted(set(os.listdir(self.folder)) - {*_INPUTS, *_OUTPUTS, *_DRIVERS_OWN})
            return AgentOutput(self._read_outputs(), strays)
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

    def _check_inputs(self) -> None:
        found = dict(self._walk(_INPUTS))
        for path in sorted(found.keys() | self.inputs.keys()):
            expected = self.inputs.get(path, "").encode()
            status = found.get(path) if path in self.inputs else None
            is_alike = status is not None and stat.S_ISREG(status.st_mode) and status.st_size == len(expected)
            if not is_alike or (self.folder / path).read_bytes() != expected:
                raise JobError("inputs_modified", f"The agent changed, added or removed its input {path!a}.")

    def _read_outputs(self) -> Files:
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
