"""A project's identity."""

import hashlib
import os
from dataclasses import dataclass
from functools import cached_property

from orchestrator.hook.repository import project_root
from orchestrator.text.plain import slug


@dataclass(frozen=True)
class Project:
    root: str

    @classmethod
    def containing(cls, directory: str | os.PathLike[str]) -> "Project":
        return cls(project_root(os.fspath(directory)))

    @property
    def is_global(self) -> bool:
        return not self.root

    @cached_property
    def id(self) -> str:
        """What the project is known by in the database. It also names its memory root."""
        if self.is_global:
            return "global"
        digest = hashlib.sha256(os.fsencode(self.root)).hexdigest()
        return f"{slug(os.path.basename(self.root), 40) or 'project'}-{digest[:10]}"


GLOBAL = Project("")  # User-wide memory is kept like a project's.
