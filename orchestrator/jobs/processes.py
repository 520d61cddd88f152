"""Finding and ending the processes that we started."""

import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

import psutil

# Every process of a run inherits this, set to the run's lease token.
MARKER = "AFTERWORD_RUN"
End = Literal["exited", "timeout", "flooded", "stopped"]  # How a guarded command ended.
GRACE_SECONDS = 0.5
_GIVE_UP_SECONDS = 10


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def marked(token: str) -> list[psutil.Process]:
    """The processes of the run that holds this token, with their descendants."""
    found = []
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if (
                pid != os.getpid()
                and process.uids().real == os.getuid()
                and process.environ().get(MARKER) == token
            ):
                found += [process, *process.children(recursive=True)]
    return found


def end_all(collect: Callable[[], list[psutil.Process]]) -> None:
    """Ask, then kill, and look again until none is left: a dying process may start another."""
    started = time.monotonic()
    asked: set[psutil.Process] = set()
    while alive := {process for process in (*collect(), *asked) if _is_alive(process)}:
        waited = time.monotonic() - started
        if waited > _GIVE_UP_SECONDS:
            return
        for process in alive:
            with suppress(psutil.Error):
                if waited > GRACE_SECONDS:
                    process.kill()
                elif process not in asked:
                    process.terminate()
        asked |= alive
        time.sleep(0.02)


def _pid_space() -> str:
    """Name the machine and the container, outside of which our process ids mean nothing."""
    try:
        return f"{socket.gethostname()}/{os.stat('/proc/self/ns/pid').st_ino}"
    except OSError:
        return socket.gethostname()


def own_identity() -> str:
    return f"{os.getpid()} {_pid_space()}"


def has_died(identity: str) -> bool:
    """Whether a process is certainly dead. A reused id looks alive, and then the lease has to run out."""
    pid, _, space = identity.partition(" ")
    try:
        return space == _pid_space() and psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
    except (psutil.Error, ValueError):
        return False
