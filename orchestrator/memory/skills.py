"""Skills: drafts until the user approves their exact content."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path

from orchestrator.errors import AfterwordError
from orchestrator.files import make_private_dir, remove, write_atomically
from orchestrator.memory.book import skill_name
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import reviews
from orchestrator.store.installation import Installation
from orchestrator.store.revisions import Files


@dataclass(frozen=True)
class Skill:
    name: str
    files: Files
    digest: str
    approved: bool | None  # None until it is reviewed.


def of(memory: ProjectMemory, head: Files) -> list[Skill]:
    verdicts = reviews.verdicts(memory.db, memory.project.id)
    skills = []
    for name in sorted({name for path in head if (name := skill_name(path))}):
        files = {path: head[path] for path in sorted(head) if skill_name(path) == name}
        digest = hashlib.sha256(json.dumps(files).encode()).hexdigest()[:16]
        skills.append(Skill(name, files, digest, verdicts.get(digest)))
    return skills


def _copies(memory: ProjectMemory) -> Path:
    return memory.root / ".approved"


def link(memory: ProjectMemory, skill: Skill, folders: list[Path]) -> list[Path]:
    """Tools get a link to a frozen copy, so that a later draft cannot reach them unreviewed."""
    copy = _copies(memory) / skill.digest
    links = [folder / skill.name for folder in folders]
    if taken := [each for each in links if os.path.lexists(each) and each.resolve() != copy]:
        raise AfterwordError(
            f"{taken[0]} exists already, so the skill is approved but not linked. Move it away."
        )
    for path, text in skill.files.items():
        write_atomically(copy / path.split("/", 2)[2], text, mode=0o700 if "/scripts/" in path else 0o600)
    installation = Installation.load(memory.data_dir)
    installation.links = sorted({*installation.links, *map(str, links)})
    installation.save(memory.data_dir)
    for each in links:
        if not each.is_symlink():
            make_private_dir(each.parent)
            each.symlink_to(copy)
    return links


def take_over_links(memory: ProjectMemory, old_root: Path) -> None:
    """Point the links into a memory root that was merged into this one at copies of its own."""
    approved = {skill.digest: skill for skill in of(memory, memory.head_files()) if skill.approved}
    for each in map(Path, Installation.load(memory.data_dir).links):
        if each.is_symlink() and (copy := each.readlink()).is_relative_to(old_root):
            each.unlink()
            if copy.name in approved:
                link(memory, approved[copy.name], [each.parent])


def withdraw_outdated(memory: ProjectMemory, skills: list[Skill]) -> None:
    approved = {skill.digest for skill in skills if skill.approved}
    for copy in _copies(memory).glob("*"):
        if copy.name not in approved:
            for each in map(Path, Installation.load(memory.data_dir).links):
                if each.is_symlink() and each.resolve() == copy:
                    each.unlink()
            remove(copy)
