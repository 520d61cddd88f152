"""One run of the hook: its event, its session, its reply, and what it leaves for the worker."""

from __future__ import annotations

import os
import time

from orchestrator.hook.base_dialect import Event
from orchestrator.hook.dialects import DIALECTS
from orchestrator.hook.environment import PRIVATE_VARIABLE, is_private, provider_environment
from orchestrator.hook.json_files import key, read, write
from orchestrator.hook.recognition import recognise
from orchestrator.hook.state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from orchestrator.hook.base_dialect import Dialect
    from orchestrator.hook.data_dir import DataDir
    from orchestrator.hook.injection import Told
    from orchestrator.hook.json_files import Json


def _described(host: str, data_dir: DataDir) -> Dialect:
    from orchestrator.hook.described import Described

    return Described(read(data_dir.dialects).get(host, {}))


class Run:
    def __init__(self, host: str, data_dir: DataDir) -> None:
        self.host, self.data_dir = host, data_dir
        self.dialect = DIALECTS.get(host) or _described(host, data_dir)
        self.reply: Json = {}
        self.context = ""  # For the model.
        self.notice = ""  # For the user.
        self._lacks_marker = is_private()
        # The worker that this hook may wake serves other sessions too.
        os.environ.pop(PRIVATE_VARIABLE, None)

    def take(self, payload: Json) -> bool:
        """Read the event. Returns whether it is one of a user's session that we act on."""
        event = self.event = Event(self.dialect, payload)
        if self._lacks_marker and not event.is_self_test:
            self.attempt(self._mark_private)
        if self.host in DIALECTS and (borrower := self.dialect.borrower(payload)):
            self._log("skipped", borrower, "borrowed")
            return False
        self.cwd = event.cwd or os.getcwd()
        if event.kind is None or self.data_dir.is_agents_folder(self.cwd):
            return False
        self.find_project()
        self.state = State(self.data_dir, self.host, event.session_id, event.transcript)
        return True

    def find_project(self) -> None:
        tree, self.root = recognise(self.data_dir, self.cwd)
        self.trees = (tree, self.root)

    def _mark_private(self) -> None:
        transcript = self.event.transcript and os.path.realpath(self.event.transcript)
        for name in filter(None, (self.event.session_id, transcript)):
            self.data_dir.mark_private(name)
        self._lacks_marker = False

    def instructions(self, *, with_exported: bool = True) -> set[str]:
        """The marks of what the host's own files tell this session."""
        from orchestrator.hook.instruction_files import marks_of

        return marks_of(self.dialect, self.event, self.cwd, self.trees[0], with_exported=with_exported)

    def inject(self, told: Told, source: str, *, were_matched: bool = False) -> None:
        text, entries = told
        if text:
            self.context += text
            self.update_reply()
            given = [entry["ids"] for entry in entries if entry["group"] != "withdrawn"]
            matched = [ids[0] for ids in given] if were_matched else []
            self.spool("injected", bytes=len(text.encode()), source=source, given=given, matched=matched)

    def update_reply(self) -> None:
        """Put what has been gathered into the reply, which is printed even if a later step fails."""
        self.reply = self.dialect.reply(self.event, self.context, self.notice)

    def spool(self, kind: str, **more: object) -> None:
        if self._lacks_marker:  # The worker would take a private session for any other.
            return
        add, event, name = self.data_dir.add_to_spool, self.event, provider_environment(self.data_dir)
        self.attempt(
            lambda: add(
                name, kind, self.host, event.session_id, event.transcript, self.cwd, self.root, **more
            )
        )

    def attempt(self, step: Callable[[], object]) -> None:
        """Run a step. If it fails, that is logged where possible, and the others still run."""
        try:
            step()
        except Exception as error:
            reason = os.strerror(error.errno or 0) if isinstance(error, OSError) else type(error).__name__
            self._log("failed", self.host, reason)

    def _log(self, kind: str, host: str, reason: str) -> None:
        record = {"kind": kind, "tool": host, "at": time.time(), "reason": reason}
        try:
            spool = self.data_dir.spool(provider_environment(self.data_dir))
            write(f"{spool}/{key(host + reason)}-{kind}.json", record)
        except OSError:
            return
