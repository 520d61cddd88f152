"""A tool call, in the same terms for every host and for a replay."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Literal

    from orchestrator.hook.programs import Simple

    ToolKind = Literal["shell", "edit", "read"]

_PATCH_HEADINGS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


class Call:
    def __init__(
        self,
        kind: ToolKind,
        *,
        command: str = "",
        paths: Iterable[str] = (),
        identity: str = "",
        output: str = "",
        failed: bool | None = None,
    ) -> None:
        self.kind = kind
        self.command = command  # Only of the shell.
        self.paths = list(paths)  # The project's files that it reads or edits, relative to the working tree.
        self.identity = identity or command  # The same only for a repetition of this call.
        self.output = output
        self.failed = failed  # None before it has run, and where the host does not tell.
        self._commands: list[Simple] | None = None

    @property
    def commands(self) -> list[Simple]:
        """The simple commands that the shell runs for it."""
        if self._commands is None and self.command:
            from orchestrator.hook.shell import split

            self._commands = split(self.command)
        return self._commands or []


def patched_files(patch: str) -> list[str]:
    """The files that an `apply_patch` text changes, as it names them."""
    if "*** Begin Patch" not in patch:
        return []
    return [
        line.partition(": ")[2].strip() for line in patch.splitlines() if line.startswith(_PATCH_HEADINGS)
    ]


def in_project(paths: Iterable[str], folder: str, trees: Iterable[str]) -> list[str]:
    """Those of the paths that lie in one of the working trees, each relative to the first that holds it."""
    found, prefixes = [], [tree.rstrip("/") + "/" for tree in trees]
    for path in paths:
        named = os.path.normpath(os.path.join(folder, os.path.expanduser(path)))
        # A link may lead out of the project, or into it.
        for full in dict.fromkeys((named, os.path.realpath(named))):
            found += [full.removeprefix(each) for each in prefixes if full.startswith(each)][:1]
    return list(dict.fromkeys(found))
