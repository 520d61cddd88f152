"""Killing a command at a chosen step."""

import itertools
import os
import signal
import sys

from orchestrator.store.database import Database


def is_killed_at(step, world, *arguments, counts_sql=False):
    """Run a command in a child, which gets SIGKILL as it is about to make that many-th change to a folder.

    With `counts_sql`, each statement that may change the database is a step too.
    """
    if not (child := os.fork()):
        steps, execute = itertools.count(), Database.execute

        def take_step():
            if next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        def count(event, _):
            if event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir"):
                take_step()

        def execute_counted(db, sql, *values):
            if not sql.lstrip().startswith(("SELECT", "BEGIN")):
                take_step()
            return execute(db, sql, *values)

        try:
            sys.addaudithook(count)
            if counts_sql:
                Database.execute = execute_counted
            world.afterword(*arguments)
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])
