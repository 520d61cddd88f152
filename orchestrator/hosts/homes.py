"""The folders in which hosts keep their sessions, and which of them a session came from.

A host has one home for each account: the usual one, or the one that a variable such as
CLAUDE_CONFIG_DIR names.
"""

import glob
import os
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property, partial
from itertools import takewhile
from pathlib import PurePath

from orchestrator.hosts import registry
from orchestrator.settings.schema import Settings
from orchestrator.store.transcripts import Origin

# A CLI keeps one of these in its home. A folder of copied transcripts has none.
_SIGNS_OF_A_HOME = ("settings.json", ".claude.json", "config.toml", "auth.json", ".gemini/settings.json")


class Homes:
    def __init__(self, settings: Settings) -> None:
        self._hosts = set(settings.agents)
        self._layouts = {name: each.transcripts for name, each in settings.agents.items() if each.transcripts}

    @cached_property
    def _current(self) -> list[Origin]:
        """Each host's home, as this process's environment has it."""
        return [Origin(host, str(layout.folder())) for host, layout in self._layouts.items()]

    def sessions(self, only: str | None = None) -> Iterator[tuple[str, Origin]]:
        """The address and origin of each session in the current homes, of one host or of all."""
        for origin in self._current:
            if only in (None, origin.host):
                find = registry.host(origin.host).sessions.find
                if self._layouts[origin.host].convert:  # It reads files of any name.
                    find = partial(glob.iglob, recursive=True)
                for folder, rest in self._patterns(origin):
                    for address in find(os.path.join(glob.escape(folder), *rest)):
                        yield address, origin

    def holding(self, address: str, seen: Collection[Origin] = ()) -> Origin | None:
        """The home that holds a session: a current one, a usual one, or one of those seen before."""
        usual = [Origin(host, str(layout.usual_folder())) for host, layout in self._layouts.items()]
        others = [origin for origin in seen if origin.home and origin.host in self._layouts]
        for origin in (*self._current, *usual, *others):
            for folder, rest in self._patterns(origin):
                if _matches(PurePath(address).parts, (*PurePath(glob.escape(folder)).parts, *rest)):
                    return origin
        return None

    def of_hook(self, host: str, path: str, environment: str) -> Origin:
        """Where a session came from, given the host whose hook fired and the path as that host wrote it."""
        holder = self.holding(os.path.realpath(path))
        if holder and holder.host != host and self.may_be_mistaken(host):
            return holder
        # The path as written comes first, since two homes may link to one folder of sessions.
        if home := self._home_above(host, path):
            # A folder that only looks like a home must not keep the session from the hook's own worker.
            return Origin(host, home, None if _is_a_home(host, home) else environment)
        return holder if holder and holder.host == host else Origin(host, environment=environment)

    def may_be_mistaken(self, host: str) -> bool:
        """Whether a session that is put down to this host belongs to another, if that one's home holds it.

        A fork may run a shipped host's hook lines, and the user may rename a host of their own.
        """
        return host in registry.HOSTS or host not in self._hosts

    def of_other_profile(self, host: str, address: str) -> Origin | None:
        """A home of this host that we have never been told of, if a session plainly lies in one."""
        home = self._home_above(host, address)
        if not home or not self._layouts[host].home_env or home == os.path.realpath(os.path.expanduser("~")):
            return None
        return Origin(host, home) if _is_a_home(host, home) else None

    def _home_above(self, host: str, address: str) -> str | None:
        """The folder from which one of the host's globs leads to a session."""
        if host not in self._layouts:
            return None
        path = PurePath(address)
        for pattern in self._layouts[host].globs:
            if "**" in pattern:  # Any folder above would do.
                continue
            for folder in path.parents:
                if _matches(path.relative_to(folder).parts, PurePath(pattern).parts):
                    return os.path.realpath(folder)
        return None

    def _patterns(self, origin: Origin) -> Iterator[tuple[str, Sequence[str]]]:
        """Each glob of a home, as the real path of its fixed folders and the parts that follow."""
        for pattern in self._layouts[origin.host].globs:
            parts = PurePath(pattern).parts
            fixed = list(takewhile(lambda part: glob.escape(part) == part, parts[:-1]))
            yield os.path.realpath(os.path.join(origin.home or "", *fixed)), parts[len(fixed) :]


def _is_a_home(host: str, folder: str) -> bool:
    signs = (*_SIGNS_OF_A_HOME, *registry.host(host).signs_of_a_home)
    return any(os.path.exists(os.path.join(folder, name)) for name in signs)


def _matches(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    """Whether a path matches a glob, both split at their slashes. `PurePath.match` does not know `**`."""
    if not parts or not pattern:
        return not parts and not pattern
    if pattern[0] == "**":
        return any(_matches(parts[skip:], pattern[1:] or ["*"]) for skip in range(len(parts)))
    if len(parts) == len(pattern) == 1:  # A session that is no file has its id after the file's name.
        return fnmatchcase(parts[0], pattern[0]) or fnmatchcase(parts[0], f"{pattern[0]}#*")
    return fnmatchcase(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])
