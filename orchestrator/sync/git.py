"""The private clone. It is bare, so nothing from a remote is ever checked out or run."""

import os
import re
import time
from pathlib import Path
from typing import NamedTuple

from orchestrator.errors import JobError
from orchestrator.files import make_private_dir, remove
from orchestrator.jobs.deadline import Ended, run_with_deadline
from orchestrator.sync import passwords
from orchestrator.text.plain import one_line, shorten

_REPOSITORY_VARIABLES = re.compile(
    r"GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|PREFIX|\w*OBJECT_DIRECTOR\w+)"
)
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_OPTIONS = (
    "protocol.ext.allow=never",
    f"core.hooksPath={os.devnull}",
    "gc.auto=0",
    "maintenance.auto=false",
    "push.gpgSign=false",
)
_FETCHED, _OUTGOING = "refs/afterword/fetched", "refs/afterword/outgoing"
# The last is what an older git says of an empty remote.
_OTHER_HASH = re.compile(rb"mismatched algorithms|repository's hash algorithm|unexpected capabilities\^")
_REFUSED = re.compile(
    rb"remote rejected|denied|authentication failed|could not read username|not allowed|read.only"
    rb"|error: 40[134]|repository.* not found|does not appear to be a git repository",
    re.I,
)


class Blob(NamedTuple):
    path: str
    mode: str
    id: str


def git(
    folder: Path | str,
    *arguments: str,
    stdin: bytes = b"",
    deadline: float | None = None,
    variables: dict[str, str] | None = None,
) -> Ended:
    """Run git with no terminal, so that neither git nor ssh can ask for a password."""
    env = {name: value for name, value in os.environ.items() if not _REPOSITORY_VARIABLES.fullmatch(name)}
    argv = ["git", "-C", str(folder), *(word for option in _OPTIONS for word in ("-c", option)), *arguments]
    env |= _NO_PROMPTS | {"LC_ALL": "C"} | (variables or {})
    ended = run_with_deadline(argv, deadline=deadline, stdin=stdin, env=env)
    if ended.timed_out:
        raise JobError("timeout", "The remote did not answer in time. Nothing is lost; sync again later.")
    return ended


def answer(folder: str, *arguments: str) -> str:
    done = git(folder, *arguments)
    return done.stdout.decode(errors="replace").strip() if done.returncode == 0 else ""


class Clone:
    def __init__(self, folder: Path, url: str, branch: str, deadline: float) -> None:
        self._folder, self._url, self._branch, self._deadline = folder, url, f"refs/heads/{branch}", deadline
        self._has_changed_hash = False
        if not (folder / "refs").is_dir() or not (folder / "HEAD").exists():
            self._create("sha1")
        # Left by a sync that was killed.
        for lock in (*folder.glob("*.lock"), *folder.glob("refs/afterword/*.lock")):
            lock.unlink()

    def _create(self, algorithm: str) -> None:
        remove(self._folder)
        # A variable, since an old git does not know --object-format.
        done = git(
            make_private_dir(self._folder),
            *("init", "--bare", "--quiet", "--template=", "."),
            deadline=self._deadline,
            variables={"GIT_DEFAULT_HASH": algorithm},
        )
        if done.returncode != 0:
            raise _failure("init", done)

    def _took_remote_hash(self, failed: Ended) -> bool:
        """Start afresh if the remote has the other hash. The clone holds nothing that is only here."""
        if self._has_changed_hash or not _OTHER_HASH.search(failed.stderr):
            return False
        is_sha256 = self._run("rev-parse", "--show-object-format").stdout.strip() == b"sha256"
        self._create("sha1" if is_sha256 else "sha256")
        self._has_changed_hash = True
        return True

    def _run(self, *arguments: str, stdin: bytes = b"") -> Ended:
        return git(self._folder, "--git-dir=.", *arguments, stdin=stdin, deadline=self._deadline)

    def _must(self, *arguments: str, stdin: bytes = b"") -> bytes:
        done = self._run(*arguments, stdin=stdin)
        if done.returncode != 0:
            raise _failure(arguments[0], done)
        return done.stdout

    def fetch(self) -> str | None:
        """The branch's tip; None if the remote has no such branch yet."""
        done = self._run("fetch", "--quiet", "--no-tags", "--", self._url, f"+{self._branch}:{_FETCHED}")
        if done.returncode != 0:
            if b"couldn't find remote ref" in done.stderr:
                return None
            if self._took_remote_hash(done):
                return self.fetch()
            raise _failure("fetch", done)
        return self._must("rev-parse", _FETCHED).decode().strip()

    def descends_from(self, old: str, tip: str) -> bool:
        return old == tip or self._run("merge-base", "--is-ancestor", old, tip).returncode == 0

    def files(self, tip: str, since: str | None = None) -> list[Blob]:
        """All files, or those that are new or changed since an earlier commit."""
        if since is None:
            listing = self._must("ls-tree", "-r", "-z", tip).decode(errors="replace")
            rows = (row.partition("\t") for row in listing.split("\0") if row)
            return [Blob(path, about.split()[0], about.split()[2]) for about, _, path in rows]
        changes = self._must("diff-tree", "-r", "-z", "--no-renames", "--diff-filter=d", since, tip)
        parts = changes.decode(errors="replace").split("\0")
        pairs = zip(parts[::2], parts[1::2], strict=False)
        return [Blob(path, about.split()[1], about.split()[3]) for about, path in pairs]

    def contents(self, ids: list[str], max_bytes: int) -> dict[str, bytes]:
        """A blob that is too large is not read at all."""
        if not ids:
            return {}
        sizes = (
            line.split()
            for line in self._must("cat-file", "--batch-check", stdin="\n".join(ids).encode()).splitlines()
        )
        wanted = [
            (about[0], int(about[2])) for about in sizes if about[1] == b"blob" and int(about[2]) <= max_bytes
        ]
        stream = self._must("cat-file", "--batch", stdin=b"\n".join(id_ for id_, _ in wanted))
        found, position = {}, 0
        for id_, size in wanted:
            start = stream.index(b"\n", position) + 1
            found[id_.decode()], position = stream[start : start + size], start + size + 1
        return found

    def push(
        self, parent: str | None, added: dict[str, bytes], removed: list[str], author: str
    ) -> str | None:
        """The new tip; None if someone else pushed first, or the clone was made anew. It never forces."""
        committer = f"Afterword <{author}> {int(time.time())} +0000"
        script = [f"commit {_OUTGOING}\ncommitter {committer}\ndata 14\nUpdate memory\n".encode()]
        script += [f"from {parent}\n".encode()] if parent else []
        script += [f"D {path}\n".encode() for path in removed]
        script += [
            f"M 100644 inline {path}\ndata {len(data)}\n".encode() + data + b"\n"
            for path, data in added.items()
        ]
        self._must("fast-import", "--quiet", "--force", stdin=b"".join(script))
        done = self._run("push", "--porcelain", "--", self._url, f"{_OUTGOING}:{self._branch}")
        if done.returncode == 0:
            return self._must("rev-parse", _OUTGOING).decode().strip()
        if self._took_remote_hash(done) or self.fetch() != parent:
            return None
        raise _failure("push", done)


def _failure(step: str, done: Ended) -> JobError:
    output = done.stderr + done.stdout
    said = shorten(one_line(passwords.hidden_in(output.decode(errors="replace"))), 400)
    advice = (
        "but the remote refuses this, and will until its address, your access or its rules for the "
        "branches afterword/* change"
        if _REFUSED.search(output)
        else "so sync again once the cause is gone"
    )
    return JobError("sync_failed", f"git {step} failed: {said} Nothing is lost, {advice}.")
