"""Where Afterword keeps its data and settings.

This package imports only the cheap parts of the standard library, since a session waits for it.
So the places that hooks use are strings, and only the others are paths.
"""

from __future__ import annotations

import os
import time

from orchestrator.hook.json_files import key, read, write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from orchestrator.hook.json_files import Json

# Folders of a memory root that hold no page.
WORKSPACES, RECAPS, DAILY_LOGS = ".work", ".recaps", "logs"


class DataDir:
    def __init__(self, folder: str, settings_file: str | None = None) -> None:
        self.folder = folder
        self.settings_file = settings_file or f"{folder}/config.yaml"
        self.database_file = f"{folder}/afterword.db"
        self.memories = f"{folder}/memory"
        # Where agents without tools run. It is fixed, since Gemini registers each folder that it sees.
        self._empty_workspace = f"{folder}/afterword-workspace"
        self.spools = f"{folder}/spool"
        self.states = f"{folder}/sessions"
        self.recalls = f"{folder}/recall"
        self.tool_recalls = f"{self.recalls}/tools"
        self.general = f"{self.recalls}/general.json"
        self._problem = f"{self.recalls}/problem.json"
        self.news = f"{self.recalls}/recovered.json"  # A line that the next session shows once.
        self.queued = f"{self.recalls}/queued.json"  # Lines from `store.notices`.
        self.dialects = f"{self.recalls}/hosts/dialects.json"  # `settings.for_hooks` writes these two.
        self.account_variables = f"{self.recalls}/hosts/account-variables.json"
        self.told = f"{self.recalls}/told.json"

    @classmethod
    def at(cls, folder: str | os.PathLike[str]) -> DataDir:
        return cls(os.path.realpath(os.path.expanduser(folder)))

    @classmethod
    def locate(cls) -> DataDir:
        if override := os.environ.get("AFTERWORD_HOME"):
            return cls.at(override)
        import platformdirs

        settings_file = f"{platformdirs.user_config_dir('afterword')}/config.yaml"
        return cls(os.path.realpath(platformdirs.user_data_dir("afterword")), settings_file)

    def __repr__(self) -> str:
        return f"DataDir({self.folder!r})"

    def is_agents_folder(self, directory: str) -> bool:
        """Whether a session in this directory was one of our own agents."""
        return f"{os.path.realpath(directory)}/".startswith(
            (f"{self.memories}/", f"{self._empty_workspace}/")
        )

    def recall(self, project_root: str) -> str:
        return f"{self.recalls}/{key(project_root)}.json"

    def for_tools(self, snapshot_file: str) -> str:
        """The part of a snapshot that the hooks of tool calls read."""
        return f"{self.tool_recalls}/{os.path.basename(snapshot_file)}"

    def place(self, project_root: str) -> str:
        """The mark by which a hook tells that the same repository still stands at a root."""
        return f"{self.recalls}/places/{key(project_root)}.json"

    def private(self, session_id: str) -> str:
        """The empty file that marks a session as never to be read. A transcript's real path has one too."""
        return f"{self.folder}/private/{key(session_id)}"

    def mark_private(self, session_id: str) -> None:
        marker = self.private(session_id)
        os.makedirs(os.path.dirname(marker), mode=0o700, exist_ok=True)
        os.close(os.open(marker, os.O_WRONLY | os.O_CREAT, 0o600))

    def unreadable(self, project_id: str) -> str:
        """What to tell the user while a page of this memory cannot be taken in."""
        return f"{self.recalls}/unreadable/{project_id}.json"

    def spool(self, name: str) -> str:
        return f"{self.spools}/{name}"

    def lock(self, name: str) -> str:
        return f"{self.spool(name)}/lock"

    def due(self, name: str) -> str:
        return f"{self.spool(name)}/due"

    def recap(self, project_id: str, thread_id: str) -> str:
        return f"{self.memories}/{project_id}/{RECAPS}/{key(thread_id)}.json"

    def stamps(self, project_id: str) -> Json:
        """Changes whenever a page of the project's memory, or of global memory, is saved."""
        found = {}
        for folder in ("global", project_id, f"{project_id}/topics"):
            try:
                with os.scandir(f"{self.memories}/{folder}") as files:
                    for file in files:
                        if file.name.endswith(".md") and file.name != "raw_memories.md":
                            status = file.stat()
                            found[f"{folder}/{file.name}"] = [status.st_mtime_ns, status.st_size]
            except OSError:
                continue
        return found

    def add_to_spool(
        self, name: str, kind: str, host: str, session_id: str, path: str, cwd: str, root: str, **more: object
    ) -> None:
        """One file for each session and kind, so that an event that fires thrice is queued once."""
        record = {"kind": kind, "tool": host, "at": time.time(), "session_id": session_id}
        file = key(f"{host} {session_id} {path} {time.time() if more else ''}")
        write(
            f"{self.spool(name)}/{file}-{kind}.json", record | {"path": path, "cwd": cwd, "root": root} | more
        )

    def read_problem(self) -> str | None:
        """What the last worker found wrong, unless it was of version 0.1, which wrote no time.

        Such a worker stops at the new templates or database. The next one does its work.
        """
        problem = read(self._problem)
        return problem.get("line") if "at" in problem else None

    def write_problem(self, line: str | None) -> None:
        write(self._problem, {"line": line, "at": time.time()} if line else {})

    @property
    def path(self) -> Path:
        return _path(self.folder)

    @property
    def config_file(self) -> Path:
        return _path(self.settings_file)

    @property
    def last_good_config(self) -> Path:
        return self.path / "last-good-config.yaml"

    @property
    def database(self) -> Path:
        return _path(self.database_file)

    @property
    def installation(self) -> Path:
        return self.path / "installation.json"

    @property
    def launches(self) -> Path:
        """One folder for each agent that is running, with its prompt and its output."""
        return self.path / "launches"

    @property
    def empty_workspace(self) -> Path:
        return _path(self._empty_workspace)

    @property
    def refusals(self) -> Path:
        """What each agent's provider has lately refused, so that it is not paid for again."""
        return self.path / "refusals"

    @property
    def submitted(self) -> Path:
        """Turns from `orchestrator.api` and `capture` that are still to be read."""
        return self.path / "submitted"

    @property
    def clones(self) -> Path:
        return self.path / "sync"

    @property
    def views(self) -> Path:
        return self.path / "views"

    @property
    def backups(self) -> Path:
        """The archives that are taken before a merge or a restore."""
        return self.path / "backups"

    @property
    def restoring(self) -> Path:
        """A backup that is unpacked, and on its way in."""
        return self.path / "restoring"

    @property
    def crash_log(self) -> Path:
        return self.path / "crash.log"

    @property
    def recovery_lock(self) -> Path:
        return self.path / "recovery.lock"

    def memory_root(self, project_id: str) -> Path:
        return _path(self.memories) / project_id


def _path(name: str) -> Path:
    from pathlib import Path

    return Path(name)
