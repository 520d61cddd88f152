"""Running a command in a terminal of its own."""

import os
import pty
import subprocess
from contextlib import suppress

from tests.support.world import AFTERWORD


def in_a_terminal(answer, *arguments, **variables):
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    process = subprocess.Popen(
        [AFTERWORD, *arguments],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"} | variables,
    )
    os.close(theirs)
    shown = b""
    with suppress(OSError):  # Linux reports the end of a terminal as an error.
        while more := os.read(ours, 65536):
            shown += more
    os.close(ours)
    return process.wait(), shown.decode()
