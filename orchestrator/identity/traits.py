"""What a repository is recognised by: its git folder, its origin and its first commits."""

import os
import re
import time
from contextlib import suppress
from dataclasses import replace

from orchestrator.hook import repository
from orchestrator.store.places import Place

_GIT_SECONDS = 2  # A session may be waiting.
_MAX_FIRST_COMMITS = 20
_CLOCK_SLACK_SECONDS = 2  # A file's time is coarser than the clock.
_WITH_A_QUERY = r"^((?:.*?@)??[\w.-]+(?::\d+)?/[^?@]*)\?[\w-]+=.*"  # The query may hold an @ too.


def glance(root: str, first_commits: str = "") -> Place:
    """What stands at a root, as far as two or three of git's files tell."""
    if not (git_dir := repository.git_dir_of(root)):
        return Place("", root, "" if os.path.isdir(root) else None)
    # Until there is a first commit, each change of HEAD may have brought it.
    is_settled = first_commits or os.path.exists(f"{git_dir}/shallow")
    watched = ("config", "shallow") if is_settled else ("config", "logs/HEAD")
    stamp = " ".join(str(repository.changed_at(f"{git_dir}/{name}")) for name in watched)
    return Place("", root, repository.fingerprint(git_dir), first_commits=first_commits, stamp=stamp)


def examine(root: str) -> Place:
    """All that can be told of what stands at a root. The place has no project yet."""
    git_dir = repository.git_dir_of(root)
    seen = glance(root, _first_commits(git_dir) if git_dir else "")
    return replace(
        seen, origin=origin_of(root), since=time.time(), outer_root=_outer_root(root) if git_dir else ""
    )


def _outer_root(root: str) -> str:
    """The root of the repository that lists this one as a submodule, if one does."""
    tree, outer, git_dir = repository.locate(os.path.dirname(root))
    listed = repository.settings(tree, ".gitmodules") if git_dir else ()
    paths = (os.path.normpath(os.path.join(tree, value)) for _, name, value in listed if name == "path")
    return outer if root in paths and outer != root else ""


def origin_of(root: str) -> str:
    git_dir = repository.git_dir_of(root)
    for section, name, value in repository.settings(git_dir, "config") if git_dir else ():
        if (section, name) == ('remote "origin"', "url") and value:
            return bare_address(value, root)
    return ""


def bare_address(url: str, root: str = "/") -> str:
    """The same for each spelling of a repository's address, and without anything that could be a secret."""
    if url.startswith("file://") or not re.match(r"[^/]*:", url):
        path = os.path.realpath(os.path.join(root, url.removeprefix("file://").replace("\0", "")))
        return os.fsencode(path).decode(errors="replace").removesuffix(".git").rstrip("/")
    # People paste passwords with a slash or an @ in them, so all up to the last @ goes.
    address = re.sub(r"^(?:[\w+.-]+::)?(?:[\w+.-]+://)?", "", url)
    address = re.sub(_WITH_A_QUERY, r"\1", address).rpartition("@")[2]
    port = r"(?:\d+/)?" if "://" in url else ""  # In `host:123/shop`, the number is the owner's name.
    address = re.sub(rf"^([^/:]+):{port}", r"\1/", re.split(r"[?#\s]", address)[0])
    address = re.sub("/+", "/", address).rstrip("/").removesuffix(".git").lower()
    return address.encode(errors="replace").decode()


def _first_commits(git_dir: str) -> str:
    """Those of all branches, so that it does not matter which is checked out."""
    from orchestrator.jobs.deadline import run_with_deadline  # Slow to import, and seldom needed.

    if os.path.exists(f"{git_dir}/shallow"):
        return ""
    argv = ["git", f"--git-dir={git_dir}", "rev-list", "--max-parents=0", "--first-parent"]
    argv += ["--ignore-missing", "--branches", "--remotes", "HEAD", "--"]
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    with suppress(OSError):  # Git is not installed.
        ended = run_with_deadline(argv, deadline=time.monotonic() + _GIT_SECONDS, env=env)
        if ended.returncode == 0:
            return " ".join(ended.stdout.decode().split()[-_MAX_FIRST_COMMITS:])
    return ""


def share_history(one: Place, other: Place) -> bool:
    return not set(one.first_commits.split()).isdisjoint(other.first_commits.split())


def _may_share_history(one: Place, other: Place) -> bool:
    return not (one.first_commits and other.first_commits) or share_history(one, other)


def are_clones(one: Place, other: Place) -> bool:
    """A fork or a template shares only the history, and an address that was given away only the origin."""
    return bool(one.origin) and one.origin == other.origin and _may_share_history(one, other)


def have_one_git_folder(known: Place, seen: Place) -> bool:
    if not (known.fingerprint and seen.fingerprint):
        return False
    if known.fingerprint.split()[:2] != seen.fingerprint.split()[:2]:
        return False
    # An inode alone may have passed to another repository.
    return (
        bool(_born_at(seen))
        or known.fingerprint == seen.fingerprint
        or (share_history(known, seen) and known.origin == seen.origin)
    )


def still_stands(known: Place, seen: Place) -> bool:
    """Whether what is now at a project's path is that project."""
    if seen.fingerprint is None:
        return False
    is_newer = _born_at(seen) > known.since - _CLOCK_SLACK_SECONDS
    if known.fingerprint is None:  # A disk that was not mounted, or else a newcomer.
        return not is_newer
    if not known.fingerprint:  # After `git init`, a folder is still the same project.
        return not seen.fingerprint or ((is_newer or not _born_at(seen)) and not _was_cloned(seen.path))
    # An archive may keep only the whole seconds of a file's time.
    is_copied_back = bool(_born_at(seen)) and _born_at(seen) in (_born_at(known), int(_born_at(known)))
    return have_one_git_folder(known, seen) or is_copied_back or are_clones(known, seen)


def is_gone(place: Place) -> bool:
    """Whether the project is no longer there. It runs no git."""
    seen = glance(place.path)
    if place.until is None and seen.fingerprint and seen.fingerprint == place.fingerprint:
        return False
    return place.until is not None or not still_stands(place, replace(seen, origin=origin_of(place.path)))


def left_at(place: Place) -> float:
    """The latest time at which a project may still have stood at its place."""
    seen = glance(place.path)
    if seen.fingerprint is None or not is_gone(place):
        return time.time()
    # What is older than the project's stay was moved here, which changed its folder.
    arrived_at = _born_at(seen) if _born_at(seen) > place.since else os.stat(place.path).st_ctime
    return min(arrived_at, time.time())


def _born_at(place: Place) -> float:
    """When the repository was made or cloned; 0 if that is not known."""
    return int(place.fingerprint.split()[1]) / 1e9 if place.fingerprint else 0


def _was_cloned(root: str) -> bool:
    first_entry = repository.read(repository.git_dir_of(root) or root, "logs/HEAD").partition("\n")[0]
    return "\tclone: " in first_entry
