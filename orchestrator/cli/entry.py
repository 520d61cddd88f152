"""Where the `afterword` command begins, before any library is imported."""

import gc
import os
import sys

from orchestrator.hook.wake import PYTHON


def main() -> None:
    """Agents call us inside projects, where PYTHONPATH may hold a module named like one that we need."""
    if os.environ.get("PYTHONPATH") and not sys.flags.ignore_environment:
        os.execv(sys.executable, [*PYTHON, *sys.argv])
    gc.set_threshold(50_000)  # What a command loads it keeps, so looking for garbage early finds none.
    from orchestrator.cli.main import main as run

    run()
