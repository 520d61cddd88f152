"""Running an installed hook's line as its host would, down to the process that it detaches."""

import json
from contextlib import suppress
from pathlib import Path

from orchestrator.errors import AfterwordError
from orchestrator.hook.base_dialect import SELF_TEST_FIELD, Dialect
from orchestrator.hook.wake import DONE
from orchestrator.hosts.edits import entries
from orchestrator.jobs.deadline import ask
from orchestrator.memory.root import ProjectMemory
from orchestrator.recall import snapshot
from orchestrator.text.embedded_json import last_object


def round_trip(dialect: Dialect, command: str, memory: ProjectMemory) -> str:
    """Run a hook's line, and say what was seen to work. Raises with the cause if anything did not."""
    data, root = memory.data_dir.folder, memory.project.root
    payload = {
        dialect.event_field: dialect.event_name("start"),
        dialect.cwd_field: root,
        SELF_TEST_FIELD: True,
    }
    argv = ["/bin/sh", "-c", command.removesuffix(entries.SILENCER)]
    said = ask(argv, memory.data_dir.empty_workspace, json.dumps(payload))[1]
    answer = last_object(said, "data", "context")
    if answer is None:
        last_line = said.rpartition("\n")[2]
        raise AfterwordError(
            _what_is_gone(entries.program_of(command)) or f"the hook gave no answer. {last_line}"
        )
    if answer["data"] != data:
        raise AfterwordError(f"the hook uses {answer['data']}, not {data}")
    if answer.get("worker") != DONE:
        raise AfterwordError(f"the hook cannot start a worker: {answer.get('worker') or 'no answer'}")
    expected = snapshot.injected_text(memory, Path(root))
    if answer["context"] != expected:
        raise AfterwordError("the hook would not inject what `afterword context` prints")
    return f"the hook started a detached worker, and has {len(expected.encode()):,} bytes to inject here"


def _what_is_gone(program: Path) -> str | None:
    """Say if the program or its interpreter is missing. A shell blames the program for both."""
    if program.is_absolute() and not program.exists():
        return f"the hook's program is gone: {program}"
    with suppress(OSError), program.open(errors="replace") as file:
        first_line = file.readline()
        if first_line.startswith("#!/") and not Path(interpreter := first_line[2:].split()[0]).exists():
            return f"the hook's interpreter is gone: {interpreter}"
    return None
