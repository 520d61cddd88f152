"""Running one command under the guard, from the worker's side."""

import json
import os
import select
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.errors import JobError
from orchestrator.hook.wake import PYTHON
from orchestrator.hosts.driver import Finished
from orchestrator.jobs import processes
from orchestrator.jobs.lease import Lease

if TYPE_CHECKING:  # The guard imports `ctypes`, which only it needs.
    from orchestrator.agents.guard import Orders, Report

GUARD = (*PYTHON, "-m", "orchestrator.agents.guard")
MAX_REPLY_BYTES = 2_000_000


def run_guarded(
    argv: list[str],
    *,
    stdin: str,
    cwd: Path,
    env: dict[str, str],
    timeout: float,
    scratch: Path,
    lease: Lease,
) -> Finished:
    """Run to the end, renewing the lease. However this returns, no process of the command is left."""
    (scratch / "stdin").write_text(stdin, encoding="utf-8")
    marker = {processes.MARKER: lease.token}
    orders: Orders = {
        "argv": argv,
        "cwd": str(cwd),
        "env": env | marker,
        "timeout": timeout,
        "scratch": str(scratch),
        "worker": os.getpid(),
    }
    with subprocess.Popen(
        GUARD,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | marker,
        start_new_session=True,
    ) as guard:
        assert guard.stdin and guard.stdout
        printed = b""
        try:
            with suppress(BrokenPipeError):
                guard.stdin.write(json.dumps(orders).encode() + b"\n")
                guard.stdin.flush()
            while not select.select([guard.stdout], [], [], 0.05)[0]:
                lease.beat()
            printed = guard.stdout.read()
        finally:
            with suppress(BrokenPipeError):
                guard.stdin.close()
            if guard.wait() != 0:
                processes.end_all(lambda: processes.marked(lease.token))
    lease.confirm()
    if not printed:
        raise JobError(
            "agent_failed", f"The guard of {Path(argv[0]).name} was killed (status {guard.returncode})."
        )
    report: Report = json.loads(printed)
    out, err = scratch / "stdout", scratch / "stderr"
    is_cut = out.stat().st_size > MAX_REPLY_BYTES
    return Finished(report["end"], report["code"], _tail(out), _tail(err), is_cut)


def _tail(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - MAX_REPLY_BYTES))
        return file.read(MAX_REPLY_BYTES).decode("utf-8-sig", "replace")
