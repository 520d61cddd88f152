"""The process between the worker and an agent: it outlives the worker just long enough to end the agent.

It reads its orders as one line of JSON on stdin and prints a report. The worker keeps stdin
open, so end of file means that the worker called the launch off or died, however it died.
"""

import ctypes
import json
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

import psutil

from orchestrator.jobs import leftovers, processes
from orchestrator.jobs.processes import End

MAX_OUTPUT_BYTES = 20_000_000
_PR_SET_CHILD_SUBREAPER = 36


class Orders(TypedDict):
    """What to run. A worker of an earlier version may send them, so they must stay as they are."""

    argv: list[str]
    cwd: str
    env: dict[str, str]
    timeout: float
    scratch: str  # The folder of the files stdin, stdout and stderr.
    worker: int  # The id of its process.


class Report(TypedDict):
    end: End
    code: int


def _adopt_orphans() -> bool:
    """Become the parent of each descendant whose own parent dies. False where the system cannot."""
    return sys.platform == "linux" and not ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _in_session(session: int) -> list[psutil.Process]:
    found = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getsid(pid) == session:
                found.append(psutil.Process(pid))
    return found


def _descendants(session: int, adopts_orphans: bool) -> list[psutil.Process]:
    found = psutil.Process().children(recursive=True)
    if adopts_orphans:
        return found
    return found + processes.marked(os.environ[processes.MARKER]) + _in_session(session)


def _watch(agent: subprocess.Popen[bytes], timeout: float, outputs: list[int], signals: list[int]) -> End:
    """Wait until the agent exits or has to be ended."""
    deadline = time.monotonic() + timeout
    while agent.poll() is None:
        if select.select([sys.stdin], [], [], 0.03)[0] or signals:
            return "stopped"
        if time.monotonic() > deadline:
            return "timeout"
        if sum(os.fstat(output).st_size for output in outputs) > MAX_OUTPUT_BYTES:
            return "flooded"
    return "exited"


def _run(orders: Orders, signals: list[int]) -> Report:
    """Run the agent, and end all of its processes."""
    scratch = Path(orders["scratch"])
    adopts_orphans = _adopt_orphans()
    with (
        (scratch / "stdin").open("rb") as in_,
        (scratch / "stdout").open("wb") as out,
        (scratch / "stderr").open("wb") as err,
    ):
        try:
            agent = subprocess.Popen(
                orders["argv"],
                stdin=in_,
                stdout=out,
                stderr=err,
                cwd=orders["cwd"],
                env=orders["env"],
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            err.write(f"could not be started: {error}".encode())
            return {"end": "exited", "code": 127}
        try:
            end = _watch(agent, orders["timeout"], [out.fileno(), err.fileno()], signals)
        finally:
            processes.end_all(lambda: _descendants(agent.pid, adopts_orphans))
    return {"end": end, "code": agent.wait()}


def main() -> None:
    os.umask(0o077)
    signals: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda received, _: signals.append(received))
    line = sys.stdin.readline()
    if not line.endswith("\n"):
        return
    orders: Orders = json.loads(line)
    report = _run(orders, signals)
    with suppress(BrokenPipeError):
        os.write(1, json.dumps(report).encode())
    if os.getppid() != orders["worker"]:
        leftovers.clean_up(Path(orders["scratch"]))


if __name__ == "__main__":
    main()
