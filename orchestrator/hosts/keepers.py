"""Reaching a session by its address, whatever holds it: its host, a converter, or a copy of ours."""

import os

from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.json_files import key
from orchestrator.hosts import registry
from orchestrator.hosts.api.sessions import Copies
from orchestrator.hosts.converter import Converter
from orchestrator.hosts.reader import open_transcript
from orchestrator.hosts.sessions import FILES, ConvertedFiles, Sessions, Status
from orchestrator.settings.schema import Settings
from orchestrator.store.transcripts import Origin
from orchestrator.transcripts.transcript import Transcript


class Keepers:
    def __init__(self, settings: Settings, data_dir: DataDir) -> None:
        self._data_dir, self._copies = data_dir, os.path.realpath(data_dir.submitted)
        self._converted = {
            name: ConvertedFiles(Converter(name, layout).source, key(repr(layout.convert)))
            for name, agent in settings.agents.items()
            if (layout := agent.transcripts) and layout.convert
        }

    def status(self, address: str, origin: Origin | None) -> Status | None:
        """How a session stands, or None if it is gone."""
        return self._keeper(address, origin).stat(address)

    def open(self, address: str, origin: Origin | None) -> Transcript:
        return open_transcript(self._keeper(address, origin).open(address), origin.host if origin else None)

    def release(self, address: str, origin: Origin | None, stamp: str) -> None:
        """Let go of a session that was read to its end with this stamp."""
        self._keeper(address, origin).release(address, stamp, self._data_dir)

    def converts(self, host: str) -> bool:
        return host in self._converted

    def _keeper(self, address: str, origin: Origin | None) -> Sessions:
        if os.path.dirname(address) == self._copies:
            return Copies()
        if origin is None:
            return FILES
        return self._converted.get(origin.host) or registry.host(origin.host).sessions
