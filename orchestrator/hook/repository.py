"""Which project a directory belongs to.

This reads git's own files and imports only `os`, because hooks call it on every session start.
"""

import os


def project_root(directory: str) -> str:
    """The main working tree of the repository around `directory`, or else `directory` itself."""
    tree = working_tree(directory)
    common = _common_git_dir(tree)
    return _main_tree(common) if common else tree


def working_tree(directory: str) -> str:
    start = folder = os.path.realpath(directory)
    while not _common_git_dir(folder):
        if folder == (folder := os.path.dirname(folder)):
            return start
    return folder


def _read(*parts: str) -> str:
    try:
        with open(os.path.join(*parts), "rb") as file:
            return os.fsdecode(file.read(65536)).strip()
    except OSError:
        return ""


def _common_git_dir(folder: str) -> str | None:
    git_dir = os.path.join(folder, ".git")
    if os.path.isfile(git_dir):
        git_dir = os.path.join(folder, _read(git_dir).removeprefix("gitdir:").strip())
    if not os.path.isfile(os.path.join(git_dir, "HEAD")):
        return None
    return os.path.realpath(os.path.join(git_dir, _read(git_dir, "commondir")))


def _main_tree(common: str) -> str:
    if os.path.basename(common) == ".git":
        return os.path.dirname(common)
    for line in _read(common, "config").splitlines():  # A submodule names its tree here.
        key, _, value = line.partition("=")
        if key.strip() == "worktree":
            return os.path.realpath(os.path.join(common, value.strip().strip('"')))
    return common
