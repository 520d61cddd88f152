"""Where the `afterword` command begins, before any library is imported."""

import os
import sys

from orchestrator.hook.wake import PYTHON


def main() -> None:
    """Agents call us inside projects, where PYTHONPATH may hold a module named like one that we need."""
    if os.environ.get("PYTHONPATH") and not sys.flags.ignore_environment:
        os.execv(sys.executable, [*PYTHON, *sys.argv])
    from orchestrator.cli.main import main as run

    run()
