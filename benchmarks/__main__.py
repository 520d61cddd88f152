"""python -m benchmarks [NAME...]"""

import compileall
import sys
import tempfile
from pathlib import Path

from benchmarks import history, long_sessions, pipeline, recall

BENCHMARKS = {"hooks": recall.hooks, "projects": recall.many_projects, "search": recall.search}
BENCHMARKS |= {"start": pipeline.start_up, "reading": pipeline.reading, "idle": pipeline.idle}
BENCHMARKS |= {
    "consolidation": pipeline.consolidation,
    "shown": pipeline.shown_to_agent,
    "sync": pipeline.sync,
    "long": long_sessions.long_sessions,
    "history": history.history,
}

compileall.compile_dir(Path(__file__).parents[1] / "orchestrator", quiet=1)  # As an installer would.
for name in sys.argv[1:] or BENCHMARKS:
    with tempfile.TemporaryDirectory() as folder:
        BENCHMARKS[name](Path(folder))
