"""Several data folders that sync through a real bare repository."""

import os

from tests.support.memories import entry
from tests.support.world import World, git, make_repository


class Machine(World):
    def __init__(self, folder, email, origin):
        folder.mkdir()
        super().__init__(folder)
        make_repository(self.project)
        git(self.project, "config", "user.email", email)
        git(self.project, "remote", "add", "origin", origin)

    def afterword(self, *arguments):
        os.environ["AFTERWORD_HOME"] = str(self.data)
        return super().afterword("--project", self.project, *arguments)

    def held(self):
        return {
            row["text"] for row in self.sql("SELECT text FROM facts WHERE state != 'retired' AND trusted")
        }

    def replace(self, old, new):
        self.json("consolidate")
        (self.root / "MEMORY.md").write_text(
            self.handbook.replace(old, new) if new else self.handbook.replace(entry(old), "")
        )
        self.json("status")


def everything_on(remote):
    return git(remote, "log", "--all", "--patch")
