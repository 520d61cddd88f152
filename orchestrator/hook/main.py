"""`afterword-hook TOOL [--data FOLDER] [--config FILE]`: reads one event from stdin, and always exits 0."""

from __future__ import annotations

import gc
import os
import select
import sys
import time

from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.json_files import as_text, parse
from orchestrator.hook.run import Run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orchestrator.hook.json_files import Json

_STDIN_SECONDS = 0.8  # Codex allows the last hook of a session one second.
_MAX_PAYLOAD_BYTES = 64_000_000


def handle(run: Run, payload: Json) -> None:
    """Each kind of event loads only its own modules, since the session waits."""
    if not run.take(payload):
        return
    if run.event.kind in ("before_call", "after_call", "subagent"):
        from orchestrator.hook import call_events

        call_events.handle(run)
    elif not run.event.subagent:
        from orchestrator.hook import session_events

        session_events.handle(run)


def _payload() -> Json:
    data = bytearray()
    deadline = time.monotonic() + _STDIN_SECONDS
    while (
        len(data) < _MAX_PAYLOAD_BYTES and select.select([0], [], [], max(0, deadline - time.monotonic()))[0]
    ):
        if not (more := os.read(0, 1 << 20)):
            break
        data += more
    return parse(data)


def _run(host: str, options: dict[str, str]) -> None:
    if "--data" in options:
        # The line may reach the data through a home folder that is a link. Commands use the real path.
        data = os.path.realpath(options["--data"])
        inside = f"{options['--data']}/config.yaml"
        data_dir = DataDir(data, None if options.get("--config", inside) == inside else options["--config"])
    else:
        data_dir = DataDir.locate()
    os.umask(0o077)
    run = Run(host, data_dir)
    run.attempt(lambda: handle(run, _payload()))
    if run.reply:
        with open(1, "wb", closefd=False) as stdout:
            stdout.write(as_text(run.reply).encode())


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or arguments[0].startswith("-"):
        print(f"{__doc__}\nThe tools call it for you, after `afterword install`.", file=sys.stderr)
    elif not os.environ.get("AFTERWORD_INTERNAL"):
        gc.disable()
        try:
            _run(arguments[0], dict(zip(arguments[1::2], arguments[2::2], strict=False)))
        finally:  # Whatever has happened. Nothing is left to flush, and an orderly exit takes milliseconds.
            os._exit(0)
