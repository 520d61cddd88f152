"""A project, as seen from one of the places where it stands."""

import hashlib
import os
from dataclasses import dataclass, field

from orchestrator.hook.repository import project_root
from orchestrator.text.plain import slug


@dataclass(frozen=True)
class Project:
    """Clones that share a memory are equal, though each has its own root and so its own settings.

    `identity.resolver` tells which project a folder belongs to.
    """

    root: str = field(compare=False)
    # What it is known by in the database. It also names its memory root. It is made of the first root.
    id: str = ""
    former_roots: tuple[str, ...] = field(default=(), compare=False)  # Where it stood before it moved.
    subfolder: str | None = field(default=None, compare=False)  # The one that was asked for, outside git.

    def __post_init__(self) -> None:
        if not self.id:
            object.__setattr__(self, "id", new_id(self.root))

    @classmethod
    def containing(cls, directory: str | os.PathLike[str]) -> "Project":
        """What a folder's project would be if nothing were known of it."""
        return cls(project_root(os.fspath(directory)))

    @property
    def is_global(self) -> bool:
        return not self.root

    @property
    def folders(self) -> tuple[str | None, ...]:
        """All that its settings depend on."""
        return self.root, self.subfolder, *self.former_roots


def new_id(root: str, salt: str = "") -> str:
    """The id for the first project at a root, or with a salt for a later one."""
    digest = hashlib.sha256(os.fsencode(root + salt)).hexdigest()
    return f"{slug(os.path.basename(root), 40) or 'project'}-{digest[:10]}"


GLOBAL = Project("", "global")  # User-wide memory is kept like a project's.
