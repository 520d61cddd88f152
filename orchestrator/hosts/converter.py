"""Running the program that a user's YAML names to print a session in a format that we read."""

import os
import time
from functools import lru_cache
from pathlib import Path

from orchestrator.errors import JobError
from orchestrator.hosts.reader import open_transcript
from orchestrator.jobs.deadline import run_with_deadline
from orchestrator.settings.schema import Transcripts
from orchestrator.text.plain import one_line, shorten
from orchestrator.text.redaction import redact
from orchestrator.transcripts.records import Source

MAX_BYTES = 64_000_000
_MAX_TIMEOUTS = 2  # In a row. A converter that always hangs must not cost its deadline for every session.


class Converter:
    def __init__(self, host: str, layout: Transcripts) -> None:
        self._setting = f"agents.{host}.transcripts.convert"
        self._argv, self._seconds = layout.convert, layout.convert_timeout_seconds
        self._timeouts = 0
        # One reading opens a session several times.
        self._printed = lru_cache(maxsize=4)(lambda path, stamp: self._run(path))

    @property
    def program(self) -> str:
        return os.path.expanduser(self._argv[0])

    def source(self, path: str, stamp: str) -> Source:
        """What the converter prints for a file with this stamp. Raises JobError with the cause."""
        return Source(Path(path), content=self._printed(path, stamp))

    def _run(self, path: str) -> bytes:
        if self._timeouts >= _MAX_TIMEOUTS:
            raise self._failure(path, "was not run, since it hung on the sessions before")
        try:
            ended = run_with_deadline(
                [self.program, *(word.replace("{path}", path) for word in self._argv[1:])],
                deadline=time.monotonic() + self._seconds,
                cwd=Path("/"),  # A project's own files must not pass for its modules.
                env=os.environ | {"AFTERWORD_INTERNAL": "1"},
                max_bytes=MAX_BYTES,
            )
        except OSError as error:
            raise self._failure(path, f"could not start {self.program} ({error.strerror})") from None
        self._timeouts = self._timeouts + 1 if ended.timed_out else 0
        if len(ended.stdout) + len(ended.stderr) > MAX_BYTES:
            raise self._failure(path, f"printed over {MAX_BYTES // 1_000_000} MB")
        if ended.timed_out:
            raise self._failure(path, f"did not finish in {self._seconds:g} s (convert_timeout_seconds)")
        if ended.returncode:
            said = shorten(one_line(redact(ended.stderr[-2000:].decode(errors="replace"))), 300)
            raise self._failure(path, f"ended with exit code {ended.returncode} ({said or 'no message'})")
        self._check(Source(Path(path), content=ended.stdout))
        return ended.stdout

    def _check(self, source: Source) -> None:
        """What a program prints must be whole, or the lost part would pass as read."""
        for _ in source.records():
            pass
        if source.damage.counts.keys() - {"invalid_utf8"}:
            raise self._failure(str(source.path), "printed something that is not JSON messages")
        try:
            open_transcript(source)
        except JobError:
            raise self._failure(str(source.path), "printed no message with a `role` and `content`") from None

    def _failure(self, path: str, cause: str) -> JobError:
        return JobError("convert_failed", f"{path} was not read: {self._setting} {cause}.")
