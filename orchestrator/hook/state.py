"""What one conversation has been given so far. It holds hashes of entries, never their text."""

from __future__ import annotations

import os

from orchestrator.hook.journal import Journal, Marks
from orchestrator.hook.json_files import key, read, write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, TypedDict

    from orchestrator.hook.data_dir import DataDir

    class StateValues(TypedDict, total=False):
        """The file of a session's state."""

        given: list[str]  # The hashes and ids of the entries that the conversation holds.
        considered: dict[str, str]  # The version of each entry that is no news to it, with room or not.
        opened_at: float  # When it was given all of memory.
        has_unknown_past: bool  # It continues a conversation of which there is no record.
        tree: str  # The working tree in which it started.
        started_at: float
        awaits_prompt: bool  # Until the first prompt.
        turns: int
        injected_at: int  # The size of the transcript when it was given all of memory.
        scanned: int  # How many bytes of the transcript have been searched for a loss of context.
        edits: str  # The user's last edits that a prompt has waited for.


_STARTED = "started"


class Given:
    """The state of a conversation that has no transcript file."""

    def __init__(self) -> None:
        self.values: StateValues = {}
        # Tool calls run in parallel, so their hooks write here and never to the values.
        self.reminded = Marks()

    @property
    def has_started(self) -> bool:
        """Whether it has been given all of memory."""
        return _STARTED in self.values.get("given", ())

    def held(self) -> set[str]:
        return {*self.values.get("given", ()), *self.reminded.read()}

    def hold(self, marks: Iterable[str]) -> None:
        self.values["given"] = list(dict.fromkeys([*self.values.get("given", ()), *marks]))

    def drop(self, marks: set[str]) -> None:
        self.values["given"] = [mark for mark in self.values.get("given", ()) if mark not in marks]
        self.reminded.replace([mark for mark in self.reminded.read() if mark not in marks])

    def lose_context(self) -> None:
        self.values["given"], self.values["considered"] = [], {}
        self.reminded.replace([])

    def mark_injection(self) -> None:
        """Note that all of memory is being given now."""
        self.hold([_STARTED])


class State(Given):
    """The state that is kept for a transcript. It follows a change of session id."""

    def __init__(self, data_dir: DataDir, host: str, session_id: str, transcript: str) -> None:
        self._data_dir, self._host = data_dir, host
        self._transcript = transcript
        self._pointer_file = self._file_for(session_id)  # It names the other, under "at".
        self._open(self._file_for(transcript) if transcript else self._pointer_file)

    def _file_for(self, name: str) -> str:
        return f"{self._data_dir.states}/{key(f'{self._host} {name}')}.json"

    def _open(self, file: str) -> None:
        self._file = file
        self.values = _read_values(file)
        self.reminded = _reminded_beside(file)
        self.calls = Journal(f"{file}.calls")  # For checks.

    def wait_for_others(self) -> None:
        """Have the state alone until this process ends, and read what the hook before has saved."""
        os.makedirs(self._data_dir.states, mode=0o700, exist_ok=True)
        os.lockf(os.open(f"{self._file}.lock", os.O_WRONLY | os.O_CREAT, 0o600), os.F_LOCK, 0)
        self._open(self._file)

    def continue_from(self, session_id: str, *, in_its_transcript: bool) -> None:
        """Take over the state of the session whose history this one holds."""
        earlier = read(self._file_for(session_id)).get("at")
        if earlier and in_its_transcript:
            self._open(earlier)
        if earlier and not self.values:
            self.values = _read_values(earlier)
            self.hold(_reminded_beside(earlier).read())

    def of_subagent(self, agent_id: str) -> Given:
        """A subagent has a context of its own."""
        given = Given()
        given.reminded = _reminded_beside(self._file_for(f"subagent {agent_id}"))
        return given

    def save(self) -> None:
        write(self._file, dict(self.values))
        if self._pointer_file != self._file and read(self._pointer_file).get("at") != self._file:
            write(self._pointer_file, {"at": self._file})

    def mark_injection(self) -> None:
        super().mark_injection()
        self.values["injected_at"] = self.values["scanned"] = self.transcript_size()

    def transcript_size(self) -> int:
        return os.path.getsize(self._transcript) if os.path.isfile(self._transcript) else 0

    def read_transcript(self, start: int, count: int) -> bytes:
        if not os.path.isfile(self._transcript):
            return b""
        with open(self._transcript, "rb") as file:
            file.seek(start)
            return file.read(count)


def _reminded_beside(file: str) -> Journal:
    return Journal(f"{file}.reminded")


def _read_values(file: str) -> StateValues:
    content: Any = read(file)  # `typing.cast` would cost the import of `typing`.
    values: StateValues = content
    return values
