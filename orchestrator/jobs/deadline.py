"""Running a program that costs no tokens, with a deadline. Agents run under the guard instead."""

import math
import os
import select
import selectors
import signal
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from orchestrator.files import make_private_dir

_ANSWER_SECONDS = 20


@dataclass(frozen=True)
class Ended:
    returncode: int
    stdout: bytes
    stderr: bytes
    timed_out: bool


def run_with_deadline(
    argv: list[str],
    *,
    deadline: float | None,
    stdin: bytes = b"",
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stderr: int = subprocess.PIPE,
    until: bytes | None = None,
    max_bytes: float = math.inf,
) -> Ended:
    """Run a program with no terminal, and leave nothing of its process group behind.

    `deadline` is a time of `time.monotonic`. With `until`, stdin stays open until a whole line holds that.
    A program is ended at once when it has printed more than `max_bytes`.
    """
    pipe = subprocess.PIPE
    with subprocess.Popen(
        argv, stdin=pipe, stdout=pipe, stderr=stderr, cwd=cwd, env=env, start_new_session=True
    ) as process:
        try:
            out, err = _exchange(process, stdin, until, deadline, max_bytes)
            timed_out = _seconds_left(deadline) == 0
            if len(out) + len(err) <= max_bytes:
                process.wait(_seconds_left(deadline))
        except subprocess.TimeoutExpired:
            timed_out = True
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    return Ended(process.returncode, out, err, timed_out)


def ask(
    argv: list[str], cwd: Path, stdin: str = "", until: bytes | None = None, env: dict[str, str] | None = None
) -> tuple[int, str]:
    """Put a quick question to a program. Returns its exit code, and both of its outputs as one text."""
    ended = run_with_deadline(
        argv,
        deadline=time.monotonic() + _ANSWER_SECONDS,
        stdin=stdin.encode(),
        cwd=make_private_dir(cwd),
        env=env,
        stderr=subprocess.STDOUT,
        until=until,
    )
    return ended.returncode, ended.stdout.decode(errors="replace").strip()


def _seconds_left(deadline: float | None) -> float | None:
    return None if deadline is None else max(0, deadline - time.monotonic())


def _exchange(
    process: subprocess.Popen[bytes],
    stdin: bytes,
    until: bytes | None,
    deadline: float | None,
    max_bytes: float,
) -> tuple[bytes, bytes]:
    """Write the input and read both outputs, until they end or the deadline passes.

    `communicate` would close stdin at once, and a server quits on that before it has answered.
    """
    assert process.stdin and process.stdout
    unsent, out, err = memoryview(stdin), bytearray(), bytearray()
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdin, selectors.EVENT_WRITE)
        selector.register(process.stdout, selectors.EVENT_READ, out)
        if process.stderr:
            selector.register(process.stderr, selectors.EVENT_READ, err)
        while selector.get_map() and _seconds_left(deadline) != 0 and len(out) + len(err) <= max_bytes:
            for key, _ in selector.select(_seconds_left(deadline)):
                if key.fileobj is process.stdin:
                    unsent = _send_some(key.fd, unsent)
                    if not unsent:
                        selector.unregister(key.fileobj)
                elif received := os.read(key.fd, 65536):
                    key.data.extend(received)
                else:
                    selector.unregister(key.fileobj)
            is_answered = until is None or b"\n" in out.partition(until)[2]
            if is_answered and not unsent:
                process.stdin.close()
    return bytes(out), bytes(err)


def _send_some(pipe: int, unsent: memoryview) -> memoryview:
    """Write what fits without blocking, and return the rest. Nothing is left once the reader has gone."""
    try:
        return unsent[os.write(pipe, unsent[: select.PIPE_BUF]) :]
    except BrokenPipeError:
        return memoryview(b"")
