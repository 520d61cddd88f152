"""What git's own files say about a directory.

This imports only `os` and runs no git, because every hook calls it.
"""

import os


def locate(directory: str) -> tuple[str, str, str | None]:
    """The working tree around `directory`, the main one, and the git folder that they share.

    Outside a repository, both trees are `directory` itself.
    """
    start = folder = os.path.realpath(directory)
    while not (common := _common_git_dir(folder)):
        if folder == (folder := os.path.dirname(folder)):
            return start, start, None
    if folder != start and folder == home():  # It holds dotfiles, and not the folders below it.
        return start, start, None
    return folder, _main_tree(common), common


def project_root(directory: str) -> str:
    """The main working tree of the repository around `directory`, or else `directory` itself."""
    return locate(directory)[1]


def working_tree(directory: str) -> str:
    return locate(directory)[0]


def home() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def fingerprint(git_dir: str | None) -> str:
    """What stays when a repository is renamed, and differs for any other. Empty for no repository.

    A new folder often gets the inode of one that was deleted, so the time of `description` is added,
    which git writes once. Where there is none, the time of the settings stands in as a third part.
    """
    if git_dir is None:
        return ""
    inode = os.stat(git_dir).st_ino
    if born := changed_at(f"{git_dir}/description"):
        return f"{inode} {born}"
    return f"{inode} 0 {changed_at(f'{git_dir}/config')}"


def changed_at(path: str) -> int:
    """In nanoseconds; 0 if the file is missing."""
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0


def read(*parts: str) -> str:
    """The start of one of git's files; empty if it is missing."""
    try:
        with open(os.path.join(*parts), "rb") as file:
            return os.fsdecode(file.read(65536)).strip()
    except OSError:
        return ""


def settings(*parts: str) -> list[tuple[str, str, str]]:
    """The section, name and value of each line in a file of git's settings."""
    found, section = [], ""
    for line in map(str.strip, read(*parts).splitlines()):
        if line.startswith("["):
            section = line[1:].partition("]")[0]
        elif "=" in line:
            name, _, value = line.partition("=")
            found.append((section, name.strip().lower(), value.strip().strip('"')))
    return found


def _common_git_dir(folder: str) -> str | None:
    git_dir = os.path.join(folder, ".git")
    if os.path.isfile(git_dir):
        git_dir = os.path.join(folder, read(git_dir).removeprefix("gitdir:").strip())
    if not os.path.isfile(os.path.join(git_dir, "HEAD")):
        return None
    return os.path.realpath(os.path.join(git_dir, read(git_dir, "commondir")))


def git_dir_of(root: str) -> str | None:
    """The git folder of a project's root. That of a bare repository's worktrees is the root itself."""
    is_bare = all(os.path.exists(os.path.join(root, name)) for name in ("HEAD", "objects", "refs"))
    return root if is_bare else _common_git_dir(root)


def _main_tree(common: str) -> str:
    if os.path.basename(common) == ".git":
        return os.path.dirname(common)
    for _, name, value in settings(common, "config"):  # A submodule names its tree here.
        if name == "worktree":
            return os.path.realpath(os.path.join(common, value))
    return common
