"""Private, whole-or-nothing file writes."""

import os
import shutil
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from orchestrator.errors import AfterwordError
from orchestrator.shipped import SHIPPED
from orchestrator.text.plain import digest

_SPARE_BYTES = 2_000_000


def make_private_dir(path: Path) -> Path:
    if not path.is_dir():
        make_private_dir(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def write_atomically(path: Path, content: str | bytes, *, mode: int = 0o600, durable: bool = False) -> None:
    descriptor, draft = tempfile.mkstemp(dir=make_private_dir(path.parent), prefix=".", suffix=".tmp")
    try:
        with open(descriptor, "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            os.fchmod(descriptor, mode)
            if durable:
                file.flush()
                os.fsync(descriptor)
        os.replace(draft, path)
    except BaseException:
        Path(draft).unlink(missing_ok=True)
        raise


def remove_drafts(*folders: str | Path) -> None:
    """Remove what killed writes have left in these folders. Shut out whoever writes there first."""
    for folder in folders:
        for draft in Path(folder).glob(".????????.tmp"):
            draft.unlink(missing_ok=True)


def require_replaceable(path: Path) -> None:
    """Dotfile managers such as Nix's link a user's files into a folder that nobody may write."""
    target = Path(os.path.realpath(path))
    folder = next(parent for parent in target.parents if parent.exists())
    if not os.access(folder, os.W_OK):
        place = f"it is a link to {target}, and " if path.is_symlink() else ""
        raise AfterwordError(f"{path} was left alone: {place}the folder {folder} is read-only.")


def rewrite_users_file(path: Path, content: str | bytes, *, mode_if_new: int = 0o600) -> None:
    """A link stays a link, and the file keeps its mode."""
    require_replaceable(path)
    target = Path(os.path.realpath(path))
    write_atomically(
        target,
        content,
        mode=stat.S_IMODE(target.stat().st_mode) if target.exists() else mode_if_new,
        durable=True,
    )


def write_if_changed(path: Path, content: str) -> None:
    with suppress(OSError):
        if path.read_bytes() == content.encode():
            return
    write_atomically(path, content)


def remove(path: Path) -> None:
    """Remove whatever is at `path`, following no link, even if an agent locked its folders."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    shutil.rmtree(path, ignore_errors=True)
    with suppress(FileNotFoundError):
        path.chmod(stat.S_IRWXU)
        for child in path.iterdir():
            remove(child)
        path.rmdir()


def settings_mark(file: Path) -> str:
    """Changes whenever the settings may have, and differs for another file."""
    shipped = (SHIPPED / "config/default.yaml").stat().st_mtime_ns
    try:
        return f"{file} {shipped} {digest(file.read_text('latin-1'))}"
    except OSError:
        return f"{file} {shipped} {file.exists()}"


def is_nearly_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < _SPARE_BYTES
