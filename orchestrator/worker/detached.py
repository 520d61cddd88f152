"""Runs a module's `main` in a session of its own: MODULE and its arguments.

Only a new session cuts a process off from the terminal, and a group's leader cannot start one.
So this forks, which is safe here: it has no threads yet, whatever program started it.
"""

import gc
import importlib
import os
import sys

if __name__ == "__main__" and os.fork() == 0:
    os.setsid()
    os.chdir("/")  # Or we would hold on to a project's folder.
    os.umask(0o077)
    gc.disable()  # What imports make lives to the end, and searching it for garbage slows the start.
    module = importlib.import_module(sys.argv[1])
    gc.freeze()
    gc.enable()
    module.main(*sys.argv[2:])
