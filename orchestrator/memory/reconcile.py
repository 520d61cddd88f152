"""Bringing the files on disk and the database into line, in both directions.

A revision is committed first and written to disk afterwards, so this is also the second half of
publishing, and finishes one that a crash interrupted.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from orchestrator.hook import json_files
from orchestrator.memory import recovery, rollouts
from orchestrator.memory.book import HANDBOOK, is_page
from orchestrator.memory.edits import record_edits
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import merges, revisions
from orchestrator.store.revisions import Files
from orchestrator.text.plain import NotUnicodeError, clean


@contextmanager
def changing(memory: ProjectMemory) -> Iterator[None]:
    """Hold a transaction for `memory.commit`: the user's edits are taken in before, the files written after.

    If the block raises, nothing of it is kept.
    """
    reconcile(memory)
    with memory.db.transaction():
        yield
    reconcile(memory)


def reconcile(memory: ProjectMemory) -> bool:
    """Take in the user's edits, restore what is missing, write out the latest revision.

    True if any was due. While a page is not Unicode this raises, and no file is written.
    """
    notice = memory.data_dir.unreadable(memory.project.id)
    try:
        was_due = _reconcile(memory)
    except NotUnicodeError as error:
        json_files.write(notice, {"line": f"{error}."})
        raise
    Path(notice).unlink(missing_ok=True)
    return was_due


def _reconcile(memory: ProjectMemory) -> bool:
    db, project_id = memory.db, memory.project.id
    if merges.was_merged(db, project_id):  # Its files are about to go, and must not pass for a lost memory.
        return False
    rollouts.restore_if_missing(memory)
    if revisions.head(db, project_id).written and memory.read_disk() == memory.head_files():
        return False
    while True:
        with db.transaction():
            if recovery.is_orphaned(memory):
                recovery.adopt(memory)
            head, on_disk = memory.head_files(), memory.read_disk()
            edited = _as_edit_of_head(memory, head, on_disk)
            if edited != head:
                record_edits(memory, head, edited)
            number = revisions.head(db, project_id).number
        with db.transaction():
            if revisions.head(db, project_id).number == number and memory.read_disk() == on_disk:
                memory.write_disk(memory.head_files(), on_disk)
                revisions.mark_written(db, project_id)
                return True


def _as_edit_of_head(memory: ProjectMemory, head: Files, on_disk: Files) -> Files:
    """What the disk would hold if the latest revision had been written before the user's edits."""
    written = revisions.files(
        memory.db, memory.project.id, revisions.last_written(memory.db, memory.project.id)
    )
    edited = {}
    for path in head.keys() | on_disk.keys():
        text = on_disk.get(path, "")
        if text == written.get(path, ""):
            text = head.get(path, "")
        elif not clean(text).strip():
            # More often an accident than a wish, except for a skill in a root that is otherwise there.
            text = head.get(path, "") if is_page(path) or HANDBOOK not in on_disk else ""
        elif is_page(path) and written.get(path) != head.get(path):
            text = _rebase(text, written.get(path, ""), head.get(path, ""))
        if text:
            edited[path] = text
    return edited


def _rebase(edited: str, old: str, new: str) -> str:
    """Carry an edit over to the newer version of a file, if it was made to the older."""
    edited_lines, old_lines, new_lines = (text.splitlines() for text in (edited, old, new))
    mine, base, theirs = set(edited_lines), set(old_lines), set(new_lines)
    if len(mine ^ theirs) < len(mine ^ base):
        return edited
    kept = [line for line in new_lines if line in mine or line not in base]
    return "\n".join([*kept, "", *(line for line in edited_lines if line not in base | theirs)]) + "\n"
