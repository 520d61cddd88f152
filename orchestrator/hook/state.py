"""What one conversation has been given so far. It holds hashes of entries, never their text."""

from __future__ import annotations

import os

from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.json_files import key, read, write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orchestrator.hook.json_files import Json

_MAX_SCAN_BYTES = 8_000_000


class Given:
    """A conversation that has no transcript file."""

    def __init__(self) -> None:
        self.values: Json = {}

    def mark_injection(self) -> None:
        pass


class State(Given):
    """It belongs to the transcript: it follows a change of session id, and a new one starts afresh."""

    def __init__(self, data_dir: DataDir, host: str, session_id: str, transcript: str) -> None:
        self._data_dir, self._host = data_dir, host
        self._transcript = transcript
        self._by_id = self._path(session_id)
        self._own = self._path(transcript) if transcript else self._by_id
        self.values = read(self._own)

    def _path(self, name: str) -> str:
        return f"{self._data_dir.states}/{key(f'{self._host} {name}')}.json"

    def continue_from(self, session_id: str, *, elsewhere: bool) -> None:
        """Take over the state of the session whose history this one holds.

        `elsewhere` is for Gemini, which names a throwaway file on resume and then goes on in the old one.
        """
        earlier = read(self._path(self._forked_from() or session_id)).get("at")
        if earlier and elsewhere:
            self._own = earlier
        self.values = read(self._own) or (read(earlier) if earlier else {})

    def save(self) -> None:
        write(self._own, self.values)
        if self._by_id != self._own and read(self._by_id).get("at") != self._own:
            write(self._by_id, {"at": self._own})

    def _forked_from(self) -> str:
        _, found, rest = self._bytes(0, 2000).partition(b'"forked_from_id":"')
        return rest.partition(b'"')[0].decode(errors="replace") if found else ""

    def mark_injection(self) -> None:
        self.values["injected_at"] = self.values["scanned"] = self._size()

    def context_was_dropped(self) -> bool:
        """Gemini fires no usable event for a compression or a rewind, but its transcript shows both."""
        scanned, self.values["scanned"] = self.values.get("scanned", self._size()), self._size()
        if self.values["scanned"] < scanned:
            return True
        recent = self._bytes(max(scanned, self.values["scanned"] - _MAX_SCAN_BYTES), _MAX_SCAN_BYTES)
        for line in recent.split(b"\n") if b"<state_snapshot>" in recent or b'"$rewindTo"' in recent else ():
            if line.startswith(b'{"id"') and b'"type":"user","content":[{"text":"<state_snapshot>' in line:
                return True
            if (
                line.startswith(b'{"$rewindTo":')
                and self.values.get("given")
                and not self._came_after_injection(line.split(b'"')[3])
            ):
                return True
        return False

    def _came_after_injection(self, message_id: bytes) -> bool:
        later = self._bytes(self.values.get("injected_at", 0), _MAX_SCAN_BYTES).partition(
            b"afterword-memory"
        )[2]
        return b'\n{"id":"' + message_id in later

    def _size(self) -> int:
        return os.path.getsize(self._transcript) if os.path.isfile(self._transcript) else 0

    def _bytes(self, start: int, count: int) -> bytes:
        if not os.path.isfile(self._transcript):
            return b""
        with open(self._transcript, "rb") as file:
            file.seek(start)
            return file.read(count)
