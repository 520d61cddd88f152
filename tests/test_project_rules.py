"""The direction of imports, the command reference, and opening what an earlier release stored."""

import ast
import json
import re
import shutil
import sqlite3
from contextlib import closing

import typer

from orchestrator.cli.main import app
from orchestrator.project import Project
from tests.support.world import REPOSITORY

# Each may import those of its own row and of the rows below. All that is not named is at the bottom.
LAYERS = [
    *[("api",), ("cli",), ("commands",), ("background", "worker"), ("extraction",), ("consolidation",)],
    *[("agents",), ("hosts",), ("recall",), ("sync",), ("memory",), ("jobs",), ("transcripts",), ("store",)],
]


def depth(name):
    return next((number for number, layer in enumerate(LAYERS) if name in layer), len(LAYERS))


def test_imports_point_one_way():
    upward = []
    for file in (REPOSITORY / "orchestrator").rglob("*.py"):
        importer = file.relative_to(REPOSITORY / "orchestrator").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("orchestrator"):
                names = node.module.split(".")[1:2] or [alias.name for alias in node.names]
                upward += [(file.name, name) for name in names if depth(name) < depth(importer)]
    assert upward == []


def test_the_reference_names_every_command_and_the_manual_no_option_that_is_not_there():
    commands = typer.main.get_command(app).commands
    table = (REPOSITORY / "docs/commands.md").read_text().partition("\n\n`run` and")[0]
    assert set(re.findall(r"(?m)(?:^\| |`, )`([a-z]+)", table)) == commands.keys()
    manual = "".join(file.read_text() for file in (REPOSITORY / "README.md", *REPOSITORY.glob("docs/*.md")))
    for name, rest in re.findall(r"(?m)(?:`|^)afterword ([a-z]+)([^`#\n]*)", manual):
        options = {option for parameter in commands[name].params for option in parameter.opts}
        assert set(re.findall(r"--[a-z-]+", rest)) <= options, (name, rest)


def test_a_data_folder_and_settings_of_version_0_1_open_whole(world):
    fixture = REPOSITORY / "tests/upgrade/0.1"
    shutil.copytree(fixture / "data", world.data)
    with closing(sqlite3.connect(world.data / "afterword.db")) as db:
        db.executescript((fixture / "afterword.sql").read_text())
    project = ["--project", "/home/dev/bakery"]
    handbook = world.data / "memory" / Project("/home/dev/bakery").id / "MEMORY.md"
    before = handbook.read_text()

    assert world.json("config", *project)["budget"]["runs_per_day"] == 20
    assert world.json("run", REPOSITORY / "examples/sessions", *project)["status"] == "idle"
    for command, expected in json.loads((fixture / "expected.json").read_text()).items():
        assert world.json(*command.split(), *project) == expected
    assert handbook.read_text() == before
    assert world.json("rollback", *project)["restores"] == 4
