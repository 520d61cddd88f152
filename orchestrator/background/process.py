"""The worker, as version 0.1 starts it: DATA CONFIG MODE."""

import os
import sys

from orchestrator.worker.main import main

if __name__ == "__main__":
    os.umask(0o077)
    os.chdir("/")
    sys.exit(main(*sys.argv[1:]))  # The drain of version 0.1 tells a fault by the exit code.
