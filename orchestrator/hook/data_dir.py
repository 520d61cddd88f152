"""The files through which hooks and workers talk.

This package imports only the cheap parts of the standard library, since a session waits for it.
"""

from __future__ import annotations

import json
import os
import time
import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

# What decides where an agent sends a transcript, and who pays.
_PROVIDER_PREFIXES = ("ANTHROPIC_", "OPENAI_", "GOOGLE_", "CLAUDE_CODE_USE_")
_PROVIDER_NAMES = ("CODEX_API_KEY", "GEMINI_API_KEY", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME")
PRIVATE_VARIABLE = "AFTERWORD_PRIVATE"


def key(text: str) -> str:
    """A file name for any text. zlib, because importing hashlib takes a tenth of a hook's time."""
    data = text.encode("utf-8", "replace")
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"


def environment() -> str:
    """Names the provider settings that this process has inherited.

    A project can set its own endpoint or key, and its hooks inherit them. Each set has its own
    spool and worker, which serves only the projects in which that set was seen.
    """
    chosen = [name for name in os.environ if name.startswith(_PROVIDER_PREFIXES) or name in _PROVIDER_NAMES]
    chosen += [name for name in os.environ if name.upper() in ("HTTP_PROXY", "HTTPS_PROXY")]
    return key(repr(sorted((name, os.environ[name]) for name in chosen)))


def is_private() -> bool:
    """Whether the user has asked that this session be never read. `true` or `yes` must not fail them."""
    return os.environ.get(PRIVATE_VARIABLE, "").lower() not in ("", "0", "false", "no", "off")


def stamp(path: str) -> list[int]:
    """Changes whenever the file is saved. Empty if it is missing."""
    try:
        status = os.stat(path)
    except OSError:
        return []
    return [status.st_mtime_ns, status.st_size]


def read(path: str) -> Json:
    """Empty if the file is missing or broken."""
    try:
        with open(path, "rb") as file:
            content = json.loads(file.read())
    except (OSError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}


def write(path: str, content: Json) -> None:
    folder, name = os.path.split(path)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    draft = f"{folder}/.{name}.{os.getpid()}.{time.monotonic_ns()}"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
            file.write(json.dumps(content))
        os.replace(draft, path)
    except OSError:
        if os.path.exists(draft):
            os.unlink(draft)
        raise


class Places:
    def __init__(self, data: str) -> None:
        self.data = data
        self.spools = f"{data}/spool"
        self.states = f"{data}/sessions"
        self.recalls = f"{data}/recall"
        self.general = f"{self.recalls}/general.json"
        self.problem = f"{self.recalls}/problem.json"
        self.recovered = f"{self.recalls}/recovered.json"
        self.told = f"{self.recalls}/told.json"

    def recall(self, project_root: str) -> str:
        return f"{self.recalls}/{key(project_root)}.json"

    def private(self, session_id: str) -> str:
        """The empty file that marks a session as never to be read. A transcript's real path has one too."""
        return f"{self.data}/private/{key(session_id)}"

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
        return f"{self.data}/memory/{project_id}/.recaps/{key(thread_id)}.json"

    def stamps(self, project_id: str) -> Json:
        """Changes whenever a page of the project's memory, or of global memory, is saved."""
        found = {}
        for folder in ("global", project_id, f"{project_id}/topics"):
            try:
                with os.scandir(f"{self.data}/memory/{folder}") as files:
                    for file in files:
                        if file.name.endswith(".md") and file.name != "raw_memories.md":
                            status = file.stat()
                            found[f"{folder}/{file.name}"] = [status.st_mtime_ns, status.st_size]
            except OSError:
                continue
        return found

    def add_to_spool(
        self, name: str, kind: str, tool: str, session_id: str, path: str, cwd: str, root: str, **more: object
    ) -> None:
        """One file for each session and kind, so that an event that fires thrice is queued once."""
        record = {"kind": kind, "tool": tool, "at": time.time(), "session_id": session_id}
        file = key(f"{tool} {session_id} {path} {time.time() if more else ''}")
        write(
            f"{self.spool(name)}/{file}-{kind}.json", record | {"path": path, "cwd": cwd, "root": root} | more
        )
