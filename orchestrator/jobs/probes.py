"""Asking a program a question that costs no tokens."""

import os
import select
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from orchestrator.files import make_private_dir

_SECONDS = 20


def ask(
    argv: list[str], cwd: Path, stdin: str = "", until: bytes | None = None, env: dict[str, str] | None = None
) -> tuple[int, str]:
    """The exit code and all output. With `until`, stdin stays open until a line holds that."""
    with subprocess.Popen(
        argv,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        cwd=make_private_dir(cwd),
        env=env,
        start_new_session=True,
    ) as process:
        assert process.stdin and process.stdout
        output = b""
        deadline = time.monotonic() + _SECONDS
        try:
            with suppress(BrokenPipeError):
                os.write(process.stdin.fileno(), stdin.encode())
            if until is None:
                process.stdin.close()
            while select.select([process.stdout], [], [], max(0, deadline - time.monotonic()))[0]:
                if not (more := os.read(process.stdout.fileno(), 65536)):
                    break
                output += more
                if until and b"\n" in output.partition(until)[2]:
                    process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(2)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    return process.returncode, output.decode(errors="replace").strip()
