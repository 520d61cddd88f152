"""Writing the memory that each host keeps itself: one note, with a secret in it, about one project."""

import hashlib
import re
import sqlite3
from contextlib import closing


def database(path, **tables):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        for name, rows in tables.items():
            db.execute(f"CREATE TABLE {name} ({', '.join(rows[0])})")
            db.executemany(
                f"INSERT INTO {name} VALUES ({', '.join('?' * len(rows[0]))})",
                [[*row.values()] for row in rows],
            )


TEXT = "Deploy with DB_PASSWORD=Zq7Zq7 set."
ROW = {
    "thread_id": "t",
    "source_updated_at": 1_700_000_000,
    "raw_memory": f"- {TEXT}",
    "rollout_summary": "Work.",
    "new": 1,
}


def ccw_name(project):
    name = re.sub("[-/]+", "-", str(project).lstrip("/"))
    return name if len(name) <= 100 else f"{name[:90]}_{hashlib.sha256(bytes(project)).hexdigest()[:8]}"


def _markdown(folder):
    folder.mkdir()
    (folder / "MEMORY.md").write_text("- [Deploy](deploy.md) - how\n")
    (folder / "deploy.md").write_text(f"---\nname: deploy\nmetadata:\n  type: project\n---\n{TEXT}\n")


def claude(world, project):
    _markdown(world.session("hi", tool="claude", cwd=project).path.parent / "memory")


def codex(world, project):
    database(world.home / ".codex/state_5.sqlite", threads=[{"id": "t", "cwd": str(project)}])
    database(world.home / ".codex/memories_1.sqlite", stage1_outputs=[ROW])


def gemini(world, project):
    _markdown(world.session("hi", tool="gemini", cwd=project).path.parents[1] / "memory")


def omp(world, project):
    database(
        world.home / ".omp/agent/agent.db",
        stage1_outputs=[ROW],
        threads=[{"id": "t", "cwd": str(project)}],
        auth_credentials=[{"key": "Zq7Zq7"}],
    )


def ccw(world, project):
    world.afterword("remember", "Known.", "--project", project)
    folder = world.home / ".ccw/projects" / ccw_name(project)
    database(folder / "core-memory/core_memory.db", stage1_outputs=[ROW])


STORES = {"claude": claude, "codex": codex, "gemini": gemini, "omp": omp, "ccw": ccw}
