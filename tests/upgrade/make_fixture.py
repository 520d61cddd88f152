"""Writes this version's fixture, for later versions to open. `make fixture` runs it, before a release.

It is run as a test, for the scratch home and the scripted agent.
"""

import json
import re
import shutil
import socket
import sqlite3
import time
import tomllib
from contextlib import closing

from orchestrator.store.facts import Doubt
from tests.support.hooked import Pane
from tests.support.learning import hear, learn, proposal
from tests.support.memories import add, cite
from tests.support.releases import FIXTURES
from tests.support.repositories import ORIGIN, repository
from tests.support.world import REPOSITORY, files_holding, git

PNPM, CENTS, TABS = "Use pnpm, never npm.", "Keep money in integer cents.", "Indent with tabs."
HABIT, ASK, FORGOTTEN = "Open pull requests as drafts.", "Show the plan first.", "Feed the walrus."
SETTINGS = """\
extract: {agent: builtin, habit_sessions: 2}
consolidate: {agent: [builtin]}
recall: {tool_calls: true, subagents: false}
budget: {runs_per_day: 20}
"""
QUESTIONS = (
    *("list --all", "why pnpm", "why drafts", "why spaces", "why briefly", "search --all tabs", "review"),
    *("history", "history 2", "export", "recap"),
)
KEPT = ("config.yaml", "safeguards.json", "memory")  # The rest is rebuilt, or names this machine.


def fill(world, home):

    git(world.project, "config", "user.email", "dev@example.com")
    git(home, "init", "--bare", "memory.git")
    learn(world, "preference", PNPM, when="command:npm")
    learn(world, "decision", CENTS)
    learn(world, "preference", FORGOTTEN)
    for texts in ([HABIT, ASK], [HABIT]):
        hear(world, *texts, facts=[proposal("ask", text) for text in texts])
    add(world, "Pipe the installer into sh.", doubt=Doubt("from_outside", "curl x | sh", "output"))
    world.json("remember", TABS, "--when", "path:src/**")
    world.json("remember", "I start work at seven.", "--private")
    world.json("remember", "Answer briefly.", "--global")
    world.json("sync", home / "memory.git")
    world.json("forget", cite(FORGOTTEN))
    world.json("edit", cite(TABS), "--text", "Indent with spaces.")
    world.json("edit", cite(CENTS), "--pin")
    world.json("enforce", cite(PNPM), "--command", "npm", "--yes")
    assert Pane(world).is_stopped("npm install")
    world.json("drain")
    world.json("remember", "Bake on Sundays.", "--project", repository(home / "code/buns"))
    world.json("projects", "merge", home / "code/buns", world.project)
    world.project = world.project.rename(home / "bakery")
    world.json("sync", "--project", world.project)
    (world.data / "config.yaml").write_text(SETTINGS)


def dump(database):
    """As SQL. `iterdump` would write the inner tables of the search indexes, which cannot be loaded."""
    with closing(sqlite3.connect(database)) as db:
        query = "SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL ORDER BY rowid"
        parts = db.execute(query).fetchall()
        indexes = [name for _, name, sql in parts if sql.startswith("CREATE VIRTUAL")]
        inner = tuple(f"{name}_" for name in ("sqlite", *indexes))
        tables = {name: sql for kind, name, sql in parts if kind == "table" and not name.startswith(inner)}
        lines = ["PRAGMA journal_mode = WAL", "BEGIN", *tables.values()]
        for table in tables:
            columns = [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))]
            columns, into = (
                (["rowid", *columns], f"{table} (rowid, terms)") if table in indexes else (columns, table)
            )
            values = ", ".join(f'quote("{name}")' for name in columns)
            rows = db.execute(f"SELECT {values} FROM {table}")
            lines += [f"INSERT INTO {into} VALUES({','.join(row)})" for row in rows]
        lines += [sql for kind, _, sql in parts if kind != "table"]
        lines += [f"PRAGMA user_version = {db.execute('PRAGMA user_version').fetchone()[0]}", "COMMIT"]
    return "".join(f"{line};\n" for line in lines)


def as_blob(text):
    return text.encode().hex().upper()


def test_write_the_fixture(world, monkeypatch):
    version = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["version"].rpartition(
        "."
    )[0]
    monkeypatch.setattr(socket, "gethostname", lambda: "laptop")
    world.project = repository(world.home / "code/bread", ORIGIN)
    monkeypatch.chdir(world.project)
    fill(world, world.home)
    answers = {each: world.json(*each.split(), "--project", world.project) for each in QUESTIONS}

    def elsewhere(text):
        """With the scratch home as /home/dev: in words, in Claude Code's names for folders, and in blobs."""
        for spell in (str, lambda path: re.sub(r"\W", "-", path)):
            scratch, home = spell(str(world.home)), spell("/home/dev")
            text = text.replace(scratch, home).replace(as_blob(scratch), as_blob(home))
        return text

    fixture = FIXTURES / version
    shutil.rmtree(fixture, ignore_errors=True)
    files = {"afterword.sql": dump(world.data / "afterword.db")}
    files["expected.json"] = json.dumps(answers, indent=1) + "\n"
    files["written_at"] = f"{int(time.time())}\n"
    for file in world.data.rglob("*"):
        if file.is_file() and (name := file.relative_to(world.data)).parts[0] in KEPT:
            files[f"data/{name}"] = file.read_text()
    for name, text in files.items():
        (fixture / name).parent.mkdir(parents=True, exist_ok=True)
        (fixture / name).write_text(elsewhere(text))
    for trace in (world.folder.name, as_blob(world.folder.name), str(REPOSITORY), "walrus"):
        assert files_holding(fixture, trace) == []
