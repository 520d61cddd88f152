"""The settings as a worker sees them: they may change or break while it runs."""

import threading
from contextlib import suppress
from pathlib import Path

from orchestrator.errors import UsageError
from orchestrator.files import write_atomically
from orchestrator.hook.data_dir import DataDir
from orchestrator.project import Project
from orchestrator.settings.loading import Config


def last_good_file(data_dir: DataDir) -> Path:
    return data_dir.last_good_config


def settings_in_force(data_dir: DataDir, *, or_defaults: bool = False) -> tuple[Config, str | None]:
    """The settings that background work goes by, and what is wrong with the user's file, if anything."""
    try:
        return Config(data_dir.config_file), None
    except UsageError as error:
        if not last_good_file(data_dir).exists() and not or_defaults:
            raise
        return Config(last_good_file(data_dir)), f"{error} The last settings that worked stay in force."


class LiveConfig:
    """The latest settings that loaded. A copy on disk carries them over to the next worker."""

    def __init__(self, data_dir: DataDir) -> None:
        self._data_dir = data_dir
        self._file = data_dir.config_file
        self._last_good = last_good_file(data_dir)
        self._lock = threading.Lock()
        self._seen: bytes | None = None
        self._config: Config | None = None
        self.problem: str | None = None
        self.has_changed = False

    def current(self) -> Config:
        with self._lock:
            content = _content(self._file)
            if content != self._seen:
                self._load(content)
                self._seen = content
            assert self._config
            return self._config

    def _load(self, content: bytes) -> None:
        config, self.problem = settings_in_force(self._data_dir, or_defaults=self._config is not None)
        if self.problem:
            self._config = self._config or config
            return
        self._config = config
        is_new = not self._last_good.exists() or _content(self._last_good) != content
        if is_new and _content(self._file) == content:
            self.has_changed = True
            write_atomically(self._last_good, content)

    def outdates(self, config: Config, project: Project) -> bool:
        """Whether a run that began with `config` would no longer be sent where it is going."""
        return _destination(self.current(), project) != _destination(config, project)


def _content(file: Path) -> bytes:
    with suppress(OSError):
        return file.read_bytes()
    return b"\0" if file.exists() else b""


def _destination(config: Config, project: Project) -> object:
    settings = config.for_project(project)
    return settings.extract.agent, settings.consolidate.agent, settings.agents, config.captures(project)
