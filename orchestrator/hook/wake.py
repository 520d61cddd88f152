"""Starting our own processes from a hook."""

import fcntl
import os
import select
import sys
import time

from orchestrator.hook.data_dir import DataDir

# A worker touches its lock every few seconds. One that has stopped doing so must not block the next.
STALE_SECONDS = 120
# Without these flags, a project's own modules could be imported in place of ours.
PYTHON = (sys.executable, "-P", "-E")
DONE = "done"  # The last line of a process that has done its job.
_EDIT_SECONDS = 2
_UNSURE_SECONDS = 3.5  # All of the project's memory is at stake. A hook is ended after five.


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


def _start(module: str, data_dir: DataDir, *arguments: str, descriptors: dict[int, int]) -> int:
    """Start a module of `worker/`, detached. The id is that of a go-between, which ends at once.

    `descriptors` maps its numbers to ours. It gets no stream of ours: a CLI waits for whoever
    holds its hook's pipes.
    """
    argv = [
        *PYTHON,
        "-m",
        "orchestrator.worker.detached",
        f"orchestrator.worker.{module}",
        data_dir.folder,
        data_dir.settings_file,
        *arguments,
    ]
    given = [(os.POSIX_SPAWN_DUP2, ours, number) for number, ours in descriptors.items()]
    unused = [number for number in (0, 1, 2) if number not in descriptors]
    silent = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in unused]
    # Many builds of Python lack `setsid` here. All have `setpgroup`, which keeps our signals from it.
    return os.posix_spawn(sys.executable, argv, os.environ, file_actions=[*given, *silent], setpgroup=0)


class Errand:
    """A detached process that we may wait for. It goes on if we stop waiting."""

    def __init__(self, module: str, data_dir: DataDir, *arguments: str) -> None:
        self._output = b""
        self._pipe, theirs = os.pipe()
        try:
            os.waitpid(_start(module, data_dir, *arguments, descriptors={1: theirs, 2: theirs}), 0)
        except BaseException:
            os.close(self._pipe)
            raise
        finally:
            os.close(theirs)

    def __enter__(self) -> "Errand":
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._pipe)

    def ends_within(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while select.select([self._pipe], [], [], max(0, deadline - time.monotonic()))[0]:
            if not (more := os.read(self._pipe, 65536)):
                return True
            self._output += more
        return False

    @property
    def last_line(self) -> str:
        return self._output.decode(errors="replace").strip().rpartition("\n")[2]


def take_in_edits(data_dir: DataDir, folder: str, *, is_unsure: bool = False) -> None:
    """Have a folder's project found and its edits taken in, and wait briefly. The worker may be busy."""
    with Errand("refresh", data_dir, folder) as refresh:
        refresh.ends_within(_UNSURE_SECONDS if is_unsure else _EDIT_SECONDS)


def wake(data_dir: DataDir, environment: str) -> int | None:
    """Start a worker, unless one holds the lock.

    The worker inherits the lock, so a burst of hooks starts one worker and not a hundred.
    A caller that lives on has to wait for the process whose id is returned.
    """
    descriptor = try_lock(data_dir.lock(environment))
    if descriptor is None:
        return None
    try:
        # A copy under another number is inherited by this child alone, whatever other threads start.
        number = max(descriptor, 2) + 1
        return _start("main", data_dir, str(number), descriptors={number: descriptor})
    finally:
        os.close(descriptor)
