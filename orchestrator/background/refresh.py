"""Taking in the user's edits, as a hook of version 0.1 starts it: DATA CONFIG PROJECT_ROOT."""

import os
import sys

from orchestrator.worker.refresh import main

if __name__ == "__main__":
    os.umask(0o077)
    main(*sys.argv[1:])
