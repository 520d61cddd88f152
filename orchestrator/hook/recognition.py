"""Whether a folder is still the project whose memory is kept under its path.

`identity/` decides that, and leaves a mark for each root. A hook only compares the mark with the folder.
"""

from __future__ import annotations

import os

from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.json_files import read
from orchestrator.hook.repository import fingerprint, git_dir_of, home, locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_TEMPORARY = ("/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/mnt", "/media", "/Volumes")
_IN_HOME = (
    *("desktop", "documents", "downloads", "tmp", "temp", "scratch"),
    *("code", "dev", "git", "projects", "repos", "src", "work", "workspace"),
)


def recognise(data_dir: DataDir, directory: str) -> tuple[str, str]:
    """The working tree around a directory, and the root under which its memory is found.

    While it is not sure whose the folder is, the root ends in a slash. No memory is kept under such a name.
    """
    tree, root, git_dir = locate(directory)
    git_dir = git_dir or git_dir_of(root)
    if git_dir is None:
        root = enclosing(root, lambda folder: os.path.exists(data_dir.recall(folder)))
    if mark := read(data_dir.place(root)):
        is_sure = mark.get("fingerprint") == fingerprint(git_dir)
    else:  # Version 0.1 left no marks.
        is_sure = git_dir is None or os.path.exists(data_dir.recall(root))
    return tree, root if is_sure else f"{root}/"


def is_unsure(root: str) -> bool:
    return root != "/" and root.endswith("/")


def enclosing(start: str, has_memory: Callable[[str], bool]) -> str:
    """The nearest folder with memory at or above one that is not in git, or else that one itself."""
    folder = start
    while not has_memory(folder):
        if folder == (folder := os.path.dirname(folder)):
            return start
    return start if folder == start or _is_catch_all(folder) else folder


def _is_catch_all(folder: str) -> bool:
    """Whether unrelated things lie side by side in this folder."""
    above, name = os.path.split(folder)
    return (
        f"{home()}/".startswith(folder.rstrip("/") + "/")
        or (above == home() and name.lower() in _IN_HOME)
        or folder in (*_TEMPORARY, os.path.realpath(os.environ.get("TMPDIR") or "/tmp"))
    )
