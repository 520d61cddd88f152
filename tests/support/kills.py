"""Killing a command at a chosen step."""

import itertools
import os
import signal
import sys


def is_killed_at(step, world, *arguments):
    """Run a command in a child, which gets SIGKILL as it is about to make that many-th change to a folder."""
    if not (child := os.fork()):
        steps = itertools.count()

        def count(event, _):
            if event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir") and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            sys.addaudithook(count)
            world.afterword(*arguments)
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])
