"""Earlier releases: their code, from git, and the data folders that they wrote."""

import json
import os
import shutil
import sqlite3
import subprocess
import sysconfig
import tomllib
import venv
from contextlib import closing

from tests.support.world import REPOSITORY

COMMIT_OF_0_1 = "fb05d3d9292bb4c58a4cd0bf95c1975174f8d386"
FIXTURES = REPOSITORY / "tests/upgrade"
FIXTURE_PROJECT = "/home/dev/bakery"


def load_fixture(world, version, root=None):
    """Make a release's data folder the world's. With a root, its one project stands there."""
    shutil.copytree(FIXTURES / version / "data", world.data)
    with closing(sqlite3.connect(world.data / "afterword.db")) as db:
        db.executescript((FIXTURES / version / "afterword.sql").read_text())
        if root:
            db.execute("UPDATE projects SET root = ? WHERE id != 'global'", (bytes(root),))
            db.commit()


def is_at_hand(commit):
    """A shallow clone and a source archive lack it."""
    return (
        subprocess.run(["git", "-C", REPOSITORY, "show", "-s", commit], capture_output=True).returncode == 0
    )


def unpack(commit, folder):
    subprocess.run(["git", "-C", REPOSITORY, "archive", "-o", folder / "source.tar", commit], check=True)
    subprocess.run(["tar", "-xf", "source.tar"], cwd=folder, check=True)
    return folder


class Installation:
    """A virtual environment with a source tree's programs. Tests have no network, so it borrows the rest."""

    def __init__(self, folder, source):
        self.folder = folder
        venv.create(folder, symlinks=True)
        self.replace_with(source)

    def replace_with(self, source):
        """As in a real upgrade, the programs keep their paths."""
        [packages] = self.folder.glob("lib/python*/site-packages")
        (packages / "afterword.pth").write_text(f"{source}\n{sysconfig.get_path('purelib')}\n")
        for name, entry in tomllib.loads((source / "pyproject.toml").read_text())["project"][
            "scripts"
        ].items():
            module, function = entry.split(":")
            program = self.folder / "bin" / name
            program.write_text(f"#!{self.folder}/bin/python\nfrom {module} import {function}\n{function}()\n")
            program.chmod(0o755)

    def run(self, world, *arguments):
        return subprocess.run(
            [self.folder / "bin/afterword", *map(str, arguments)],
            cwd=world.project,
            env=os.environ | {"AFTERWORD_HOME": str(world.data)},
            capture_output=True,
            text=True,
        )

    def json(self, world, *arguments):
        done = self.run(world, *arguments, "--json")
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)
