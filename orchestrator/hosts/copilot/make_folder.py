"""A hook of our own launches. It makes the folder of a new file, which Copilot's `create` tool does not."""

import json
import sys
from contextlib import suppress
from pathlib import Path

if __name__ == "__main__":
    with suppress(Exception):  # A hook that fails would stop the call. The tool reports the cause itself.
        work = Path(sys.argv[1]).resolve()
        folder = (work / json.load(sys.stdin.buffer)["tool_input"]["path"]).resolve().parent
        if folder.is_relative_to(work):
            folder.mkdir(parents=True, exist_ok=True)
