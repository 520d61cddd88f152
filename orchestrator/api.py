"""Afterword for a Python agent. This module is the only public one; docs/api.md explains it."""

import json
import os
import threading
import time
import uuid
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Self

from orchestrator.commands.context import Conversation
from orchestrator.commands.lookup import search
from orchestrator.commands.opening import opened, project_of
from orchestrator.commands.remember import remember
from orchestrator.commands.switch import switch_sessions
from orchestrator.errors import AfterwordError, UsageError
from orchestrator.files import make_private_dir
from orchestrator.hook import wake
from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.environment import is_private, provider_environment
from orchestrator.hosts.api import transcript as submitted
from orchestrator.hosts.api.transcript import SubmittedTurn as Turn
from orchestrator.jobs.outcome import Outcome
from orchestrator.memory.root import ProjectMemory
from orchestrator.settings.live import settings_in_force
from orchestrator.settings.loading import Config
from orchestrator.text.plain import clean, one_line
from orchestrator.text.private import PrivateSpans
from orchestrator.text.redaction import redact
from orchestrator.worker.drain import drain

__all__ = ["AfterwordError", "Hit", "Memory", "Outcome", "Turn"]


@dataclass(frozen=True)
class Hit:
    id: str
    text: str
    source: str
    date: str
    note: str | None = None  # For an ask or a habit, which must not pass for a rule.


class Memory:
    """One conversation's use of a project's memory. Safe to share between threads; calls apply in order."""

    def __init__(
        self,
        project: str | os.PathLike[str] = ".",
        *,
        session_id: str | None = None,
        subagent: bool = False,
        home: str | os.PathLike[str] | None = None,
    ) -> None:
        """Open a project's memory.

        A `subagent` can read it, but records and starts nothing. `home` stands for AFTERWORD_HOME.
        """
        if not os.path.isdir(project):
            raise UsageError(f"{project} is not a folder.")
        self._directory = os.path.realpath(project)
        self._data_dir = DataDir.at(home) if home else DataDir.locate()
        self._project = project_of(self._data_dir, project)
        self._config = settings_in_force(self._data_dir)[0]
        self._records = not (subagent or os.environ.get("AFTERWORD_INTERNAL") or is_private())
        self._lock = threading.RLock()
        self._enabled, self._closed = True, False
        self._conversation = Conversation(self._directory, submitted.HOST)
        self._private = PrivateSpans()
        self._session_ids: list[str] = []
        self._typed = 0
        self._begin(session_id)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def session_id(self) -> str:
        return self._session_ids[-1]

    @property
    def enabled(self) -> bool:
        return self._enabled

    def submit(self, turns: Iterable[Turn]) -> None:
        """Add turns to the session.

        It only appends to a file; a detached worker reads them when that is due.
        """
        turns = list(turns)
        if bad := [
            turn for turn in turns if turn.role not in submitted.ROLES or not isinstance(turn.text, str)
        ]:
            raise UsageError(
                f"A turn needs text, and one of the roles {', '.join(submitted.ROLES)}; not {bad[0].role!r}."
            )
        with self._lock:
            self._check_open()
            # Also while nothing is recorded, since a later turn may repeat what is private in these.
            texts = [self._private.remove(turn.text, is_typed=turn.role == "user") for turn in turns]
            is_wanted = self._enabled and self._records
            if not (turns and is_wanted and self._config.captures(self._project, self._directory)):
                return
            header = {"afterword_session": self.session_id, "cwd": self._directory}
            records: list[object] = [] if self._file.exists() else [header]
            records += [
                {
                    "role": turn.role,
                    "text": redact(clean(text)),
                    "failed": turn.failed,
                    "at": time.time(),
                }
                for turn, text in zip(turns, texts, strict=True)
            ]
            self._append("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records))
            self._typed += sum(turn.role == "user" for turn in turns)
            is_due = self._typed >= self._config.for_project(self._project).capture.every_n_turns
            if is_due:
                self._typed = 0
            self._spool("turns" if is_due else "turn", wakes=is_due)

    def context(self) -> str:
        """The text to start a conversation with; empty if there is no memory, or it is switched off."""
        with self._lock, self._open() as root:
            self._conversation = Conversation(self._directory, submitted.HOST)
            return self._conversation.opening_text(root) if self._enabled else ""

    def recall(self, prompt: str) -> str:
        """The few entries that clearly match a prompt and that this conversation has not been given."""
        with self._lock, self._open() as root:
            return self._conversation.text_for_prompt(root, prompt) if self._enabled else ""

    def search(self, query: str, limit: int = 10) -> list[Hit]:
        with self._open() as root:
            return [
                Hit(hit["id"], hit["text"], hit["source"], hit["date"], hit.get("note"))
                for hit in search(root, query, limit)
            ]

    def remember(self, text: str, *, by_user: bool = False) -> str:
        """Save a fact now, and return its id.

        Only with `by_user`, for a person's own words, is it protected.
        """
        with self._lock, self._open() as root:
            if not self._enabled or not self._records:
                raise AfterwordError(
                    "Nothing was saved: memory is switched off, AFTERWORD_PRIVATE is set, "
                    "or this is a subagent."
                )
            words = self._private.remove(text, is_typed=by_user)
            return remember(root, words, by_agent=not by_user)["id"]

    def set_session_id(self, session_id: str) -> None:
        """The same conversation goes on under another id. What it was given is not given again."""
        with self._lock:
            self._check_open()
            self._end()
            self._begin(session_id)

    def reset(self, session_id: str | None = None) -> None:
        """A new conversation begins. The old one is read."""
        with self._lock:
            self.set_session_id(session_id or "")
            self._conversation = Conversation(self._directory, submitted.HOST)
            self._private = PrivateSpans()

    def set_enabled(self, enabled: bool) -> None:
        """Off: nothing is recorded or recalled, and a reading in flight is cancelled, keeping its input.

        On: the settings are loaded again. If anything fails, this raises and the switch stays as it was.
        """
        with self._lock:
            config = Config(self._data_dir.config_file) if enabled else self._config
            with self._open() as root:
                if self._records:
                    switch_sessions(root, self._session_ids, on=enabled)
            self._enabled, self._config = enabled, config

    def drain(self, timeout: float | None = None) -> Outcome:
        """Have all that was submitted read and consolidated now. On a timeout, the status is `running`."""
        with self._open() as root:
            return (
                drain(self._data_dir, root.db, root.project, timeout, lambda _: None)
                if self._records
                else Outcome("idle")
            )

    def close(self) -> None:
        """End the session without waiting.

        A worker reads what is left, also after this program has exited.
        """
        with self._lock:
            if self._closed:
                return
            if not self._enabled:  # What came before the switch is read like any other session.
                with self._open() as root:
                    switch_sessions(root, self._session_ids, on=True)
            self._end()
            self._closed = True

    def _check_open(self) -> None:
        if self._closed:
            raise AfterwordError("This Memory is closed.")

    def _open(self) -> AbstractContextManager[ProjectMemory]:
        self._check_open()
        return opened(self._data_dir, self._directory, lambda: self._config)

    def _begin(self, session_id: str | None) -> None:
        self._session_ids.append(one_line(session_id or "")[:200] or str(uuid.uuid4()))
        self._file = self._data_dir.submitted / f"{uuid.uuid4()}.jsonl"
        self._typed = 0
        # An earlier program may have left it switched off.
        if session_id and self._enabled and self._records:
            with self._open() as root:
                switch_sessions(root, [self.session_id], on=True)

    def _end(self) -> None:
        if self._file.exists():
            self._append(submitted.END)
            self._spool("end", wakes=True)

    def _append(self, text: str) -> None:
        make_private_dir(self._file.parent)
        with open(
            os.open(self._file, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "a", encoding="utf-8"
        ) as file:
            file.write(text)

    def _spool(self, kind: str, *, wakes: bool) -> None:
        name = provider_environment(self._data_dir)
        self._data_dir.add_to_spool(
            name, kind, submitted.HOST, self.session_id, str(self._file), self._directory, self._project.root
        )
        if wakes and (worker := wake.wake(self._data_dir, name)):
            threading.Thread(target=os.waitpid, args=(worker, 0), daemon=True).start()
