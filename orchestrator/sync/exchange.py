"""One sync: fetch, merge, push, and again if someone else was quicker."""

import fcntl
import os
import random
import re
import socket
import time
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from orchestrator.errors import JobError, UsageError
from orchestrator.files import make_private_dir
from orchestrator.identity.standing import roots
from orchestrator.memory.reconcile import changing
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import erasure, events, facts, projects, sync
from orchestrator.store.facts import Fact
from orchestrator.store.sync import Remote, Standing
from orchestrator.sync import records
from orchestrator.sync.git import Clone, answer
from orchestrator.sync.merge import Merge, own_changes
from orchestrator.sync.passwords import without_password
from orchestrator.text.plain import digest, slug

_ATTEMPTS = 10


@dataclass
class Exchanged:
    counts: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)


def normalized(url: str) -> str:
    """The same for a repository's https and ssh addresses, and for each way to spell its path."""
    if url.startswith("/"):  # `git clone ../shop.git` records /home/me/../shop.git.
        url = os.path.normpath(url)
    bare = re.sub(r"^(?:[\w+]+://)?(?:[^@/]*@)?", "", without_password(url.strip()))
    bare = re.sub(r"^([^/:]+):(?:\d+/)?", r"\1/", bare)
    return re.sub("/+", "/", bare).rstrip("/").removesuffix(".git").lower()


def resolve(memory: ProjectMemory, given: str | None, name: str | None) -> Remote:
    """The remote to use. It is remembered only by a sync that reaches it."""
    saved = sync.remote(memory.db, memory.project.id)
    if given is None and saved is None:
        raise UsageError("No remote is set. Name one once: `afterword sync REMOTE`")
    if given is not None and (given.startswith("-") or not given.strip() or not given.isprintable()):
        raise UsageError(f"{given!r} is not the address of a git repository.")
    here = _folder(memory)
    url = (
        saved.url
        if given is None and saved
        else answer(here, "remote", "get-url", "--", given or "") or given or ""
    )
    for base in (Path(), Path(here)):
        url = str((base / url).resolve()) if ":" not in url and (base / url).exists() else url
    if saved and not name:
        branch = saved.branch
    elif memory.project.is_global:
        branch = "afterword/global"
    elif identity := name or normalized(answer(here, "config", "remote.origin.url")):
        branch = (
            f"afterword/{slug(identity.rpartition('/')[2], 40) or 'project'}-{digest(identity) % 2**40:010x}"
        )
    else:
        raise UsageError(
            "This project has no origin to be known by. Give it a name, the same on each machine: --name NAME"
        )
    if saved and (without_password(saved.url), saved.branch) == (without_password(url), branch):
        return replace(saved, url=url)
    return Remote(url, branch)


def _addresses(memory: ProjectMemory, url: str) -> tuple[str, str]:
    """The address to store, and the one to use. The password of one of git's remotes stays in git's files."""
    bare = without_password(url)
    for root in roots(memory.db, memory.project) if url.startswith("http") else ():
        for name in answer(root, "remote").split():
            own = answer(root, "remote", "get-url", "--", name)
            if own != bare and without_password(own) == bare and url in (own, bare):
                return bare, own
    return url, url


def _folder(memory: ProjectMemory) -> str:
    return (
        memory.project.root
        if Path(memory.project.root or "\n").is_dir()
        else str(make_private_dir(memory.data_dir.path))
    )


def author(memory: ProjectMemory) -> str:
    email = answer(_folder(memory), "config", "user.email").casefold()
    if not re.fullmatch(r"[^\s<>]{1,200}", email):
        raise UsageError(
            "Facts are shared under your git email, which is not set: git config --global user.email ADDRESS"
        )
    return email


def leaving(memory: ProjectMemory, remote: Remote, *, with_private: bool) -> list[Fact]:
    me = author(memory)
    private_ids = {fact.id for fact in facts.standing(memory.db, memory.project.id) if fact.private}
    waiting = sync.standings_of(memory.db, memory.project.id, me) | {
        each.fact_id: each for each in own_changes(memory, me, private_ids if with_private else ())
    }
    ids = [
        id_
        for id_, each in waiting.items()
        if each.status == "fact" and (each.is_unsent or remote.tip is None)
    ]
    found = (facts.get(memory.db, memory.project.id, id_) for id_ in ids)
    return [fact for fact in found if fact and (with_private or not fact.private)]


def exchange(
    memory: ProjectMemory, remote: Remote, timeout: float, private_ids: Collection[str] = ()
) -> Exchanged:
    """Of the private facts, only those in `private_ids` leave."""
    deadline, me, result = time.monotonic() + timeout, author(memory), Exchanged()
    folder = make_private_dir(memory.data_dir.clones) / f"{memory.project.id}.git"
    with folder.with_suffix(".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise JobError("sync_failed", "Another sync of this project is running.") from None
        stored, used = _addresses(memory, remote.url)
        remote = replace(remote, url=stored)
        clone = Clone(folder, used, remote.branch, deadline)
        for attempt in range(_ATTEMPTS):
            remote = _take_in(memory, me, clone, remote, result)
            if _send(memory, me, clone, remote, result, private_ids):
                if result.counts or result.skipped:
                    events.add(
                        memory.db,
                        memory.project.id,
                        "synced",
                        {**result.counts, "skipped": dict(result.skipped)},
                    )
                return result
            time.sleep(random.uniform(0, 0.05 * attempt))
    raise JobError("sync_failed", "Others kept pushing first. Nothing is lost; sync again.")


def _take_in(memory: ProjectMemory, me: str, clone: Clone, remote: Remote, result: Exchanged) -> Remote:
    db, project_id = memory.db, memory.project.id
    tip = clone.fetch()
    continues = bool(
        tip and remote.tip and remote.format == records.FORMAT and clone.descends_from(remote.tip, tip)
    )
    blobs = (
        clone.files(tip, remote.tip if continues else None)
        if tip and not (continues and tip == remote.tip)
        else []
    )
    incoming = [record for _, record in records.read(clone, blobs, result.skipped)]
    with changing(memory):
        projects.register(db, memory.project)
        if remote.format == 0:
            sync.start_afresh(db, project_id)
        if not continues:  # A new remote, or one whose history was rewritten.
            sync.send_all_again(db, project_id, me)
        if remote.version != projects.version(db, memory.project):
            sync.save_standings(db, project_id, own_changes(memory, me))
        merge = Merge(memory, me)
        merge.take(incoming)
        remote = replace(remote, tip=tip, version=projects.version(db, memory.project), format=records.FORMAT)
        sync.save_remote(db, project_id, remote)
    if merge.to_forget or merge.withdrawn:
        erasure.scrub(db)
    result.counts += merge.counts
    return remote


def _record(memory: ProjectMemory, standing: Standing) -> records.SyncRecord:
    fact = facts.get(memory.db, memory.project.id, standing.fact_id)
    about: dict[str, object] = {
        "version": records.FORMAT,
        "type": standing.status,
        "id": standing.fact_id,
        "author": standing.author,
        "machine": socket.gethostname()[:200],
        "generation": standing.generation,
        "clock": standing.clock,
        "private": bool(standing.is_private),
    }
    if standing.status == "fact":
        assert fact
        about |= {
            "time": fact.said_at,
            "text": fact.text,
            "kind": fact.kind,
            "source": fact.source,
            "protected": bool(fact.protected),
            "when": fact.applies_when,
        }
    else:
        about |= {"time": (fact and fact.retired_at) or time.time(), "successor": standing.successor}
    return records.SyncRecord.model_construct(**about)  # type: ignore[arg-type]


def _send(
    memory: ProjectMemory,
    me: str,
    clone: Clone,
    remote: Remote,
    result: Exchanged,
    private_ids: Collection[str],
) -> bool:
    db, project_id = memory.db, memory.project.id
    with db.transaction():
        # So that what was just forgotten stays here.
        if private_ids or remote.version != projects.version(db, memory.project):
            sync.save_standings(db, project_id, own_changes(memory, me, private_ids))
        unsent = sync.unsent(db, project_id, me, private_ids)
        added = dict(_record(memory, standing).as_file() for standing in unsent)
    if not unsent:
        return True
    taken_back = {each.fact_id for each in unsent if each.status == "retire" and each.is_private}
    wiped = taken_back | {each.fact_id for each in unsent if each.status == "forget"}
    old = (
        [blob for blob in clone.files(remote.tip) if records.id_in(blob.path) in wiped]
        if wiped and remote.tip
        else []
    )
    removed = [
        path
        for path, record in records.read(clone, old, Counter())
        if record.type == "fact" and record.standing.author == me
    ]
    tip = clone.push(remote.tip, added, removed, me)
    if tip:
        with db.transaction():
            sync.save_standings(
                db, project_id, [replace(each, is_shared=True, is_unsent=False) for each in unsent]
            )
            sync.save_remote(db, project_id, replace(remote, tip=tip))
        result.counts += Counter(sent=len(unsent) - len(taken_back), taken_back=len(taken_back))
    return tip is not None
