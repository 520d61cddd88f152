"""Starting our own processes from a hook."""

import fcntl
import os
import sys
import time

# A worker touches its lock every few seconds. One that has stopped doing so must not block the next.
STALE_SECONDS = 120
_EDIT_SECONDS = 2


def try_lock(path: str) -> int | None:
    """A descriptor that holds the lock, or None if a live worker does."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    for _ in range(2):
        descriptor = os.open(path, os.O_CREAT | os.O_RDWR, 0o600)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            is_stale = abs(time.time() - os.fstat(descriptor).st_mtime) > STALE_SECONDS
            os.close(descriptor)
            if not is_stale:
                return None
            os.unlink(path)
        else:
            os.utime(descriptor)
            return descriptor
    return None


def _start(module: str, *arguments: str) -> int:
    """Detached, and with no stream of ours: a CLI waits for whoever holds its hook's pipes."""
    # -P and -E, or the project's own modules could be imported in place of ours.
    argv = [sys.executable, "-P", "-E", "-m", f"orchestrator.background.{module}", *arguments]
    streams = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in (0, 1, 2)]
    return os.posix_spawn(sys.executable, argv, os.environ, file_actions=streams, setsid=True)


def start_worker(data: str, config: str, mode: str) -> int:
    return _start("process", data, config, mode)


def take_in_edits(data: str, config: str, root: str) -> None:
    """Not left to the worker, which may be busy for minutes. If it is slow, it goes on without us."""
    process, deadline = _start("refresh", data, config, root), time.monotonic() + _EDIT_SECONDS
    while not os.waitpid(process, os.WNOHANG)[0] and time.monotonic() < deadline:
        time.sleep(0.01)


def wake(data: str, config: str, lock: str) -> int | None:
    """The worker inherits the lock, so a burst of hooks starts one worker and not a hundred."""
    descriptor = try_lock(lock)
    if descriptor is None:
        return None
    try:
        os.set_inheritable(descriptor, True)
        return start_worker(data, config, str(descriptor))
    finally:
        os.close(descriptor)
