"""Past revisions take little room, come back byte for byte, and lose what is forgotten."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from orchestrator.project import Project
from orchestrator.store import packed_revisions, revisions
from orchestrator.store.database import Database
from orchestrator.store.facts import fact_id
from tests.support.world import REPOSITORY, files_holding
from tests.test_properties import examples

FIXTURE = REPOSITORY / "tests/upgrade/0.1"
BAKERY = Project("/home/dev/bakery")
SCOPES = {BAKERY.id: ["--project", BAKERY.root], "global": ["--global"]}
WHOLE = "SELECT project_id, number, path, text FROM revision_files JOIN contents USING (hash)"


def stored_whole(world):
    found = {}
    for row in world.sql(WHOLE):
        found.setdefault((row["project_id"], row["number"]), {})[row["path"]] = row["text"]
    return found


def read(world, keys):
    with closing(Database(world.data / "afterword.db")) as db:
        return {key: revisions.files(db, *key) for key in keys}


def write(db, files):
    with db.transaction():
        revisions.add(db, "p", files, "edit", "user", ())
        revisions.mark_written(db, "p")


@pytest.fixture
def old(world):
    """A data folder of version 0.1, not yet opened. Gives its files by project and revision."""
    shutil.copytree(FIXTURE / "data", world.data)
    with closing(sqlite3.connect(world.data / "afterword.db")) as db:
        db.executescript((FIXTURE / "afterword.sql").read_text())
    found = stored_whole(world)
    assert len(found) == len(world.sql("SELECT * FROM revisions")) == 6
    return found


def test_every_revision_of_version_0_1_is_carried_over_byte_for_byte(world, old):
    listed = world.sql("SELECT * FROM revisions")
    assert read(world, old) == old
    assert world.sql("SELECT * FROM revisions") == listed
    assert stored_whole(world).keys() == {(BAKERY.id, 5), ("global", 1)}


def test_every_revision_of_version_0_1_can_be_rolled_back_to(world, old):
    for (project_id, number), files in old.items():
        world.json("rollback", 0, *SCOPES[project_id])
        assert world.json("rollback", number, *SCOPES[project_id])["restores"] == number
        root = world.data / "memory" / project_id
        pages = (root / name for name in ("MEMORY.md", "memory_summary.md", "learned.md"))
        assert {page.name: page.read_bytes().decode() for page in pages if page.exists()} == files
    assert read(world, old) == old


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Never use floats for money, we keep amounts in integer cents.", "integer cents"),
        ("Don't commit or push unless I ask.", "unless I ask"),  # Its earlier wording is only in the past.
        ("Deploy only on weekdays.", "weekdays"),
    ],
)
def test_what_version_0_1_stored_is_forgotten_without_a_trace_and_the_rest_stays(world, old, text, word):
    assert world.data / "afterword.db" in files_holding(world.data, word)
    world.json("forget", fact_id(text), *SCOPES[BAKERY.id])
    assert files_holding(world.data, word) == []
    for key, files in read(world, old).items():
        entries = {line for each in old[key].values() for line in each.split("\n") if line.startswith("- ")}
        left = {line for each in files.values() for line in each.split("\n") if line.startswith("- ")}
        assert left == {line for line in entries if word not in line}


def test_a_migration_that_fails_while_packing_leaves_every_revision_as_it_was(world, old, monkeypatch):
    def fail(db):
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patch, pytest.raises(sqlite3.OperationalError):
        patch.setattr(packed_revisions, "delete_unused_contents", fail)
        Database(world.data / "afterword.db")
    assert (world.sql("PRAGMA user_version"), stored_whole(world)) == ([{"user_version": 1}], old)
    assert read(world, old) == old


def test_the_migration_gives_the_room_back(world, old):
    path, lines = world.data / "afterword.db", [f"- Fact {number}: {'word ' * 40}" for number in range(300)]
    with closing(sqlite3.connect(path)) as db, db:
        for number in range(1, 301):
            db.execute("INSERT INTO revisions VALUES ('p', ?, 0, 'edit', 'user', 1, NULL)", [number])
            db.execute("INSERT INTO contents VALUES (?, ?)", [number, "\n".join(lines[:number])])
            db.execute("INSERT INTO revision_files VALUES ('p', ?1, 'MEMORY.md', ?1)", [number])
    before, size = stored_whole(world), path.stat().st_size
    assert read(world, before) == before
    assert sum(file.stat().st_size for file in world.data.glob("afterword.db*")) < size / 10


def test_a_program_of_version_0_1_that_is_still_running_cannot_forget_by_halves(world, old):
    with closing(sqlite3.connect(world.data / "afterword.db")) as running:
        read(world, old)
        with pytest.raises(sqlite3.IntegrityError, match="nothing was forgotten"):
            running.execute(
                "INSERT INTO events VALUES (NULL, 0, ?, 'forgotten', ?)",
                [BAKERY.id, '{"facts": [], "thread_id": null}'],
            )


def test_a_revision_adds_a_few_bytes_for_each_line_that_it_repeats(world):
    lines = [f"- Fact {number}: {'word ' * 40}" for number in range(300)]
    with closing(Database(world.data / "afterword.db")) as db:
        sizes = []
        for number in range(200, 300):
            write(db, {"MEMORY.md": "\n".join(lines[:number])})
            db.compact()
            sizes.append(db.path.stat().st_size)
    assert sizes[-1] - sizes[0] < 10 * sum(range(201, 300))


texts = st.lists(st.sampled_from(["\n", "\r\n", "- a", " ", "\0", "\u2028", "\ufeff", "é"])).map("".join)


@examples(50)
@given(st.lists(st.dictionaries(st.sampled_from(["MEMORY.md", "topics/é.md"]), texts), max_size=5))
@example([{"MEMORY.md": ""}, {}, {"MEMORY.md": "a\0b\r\n\n"}, {"MEMORY.md": "a"}])
def test_any_text_comes_back_as_it_was(world, history):
    with closing(Database(world.data / "afterword.db")) as db:
        first = revisions.head(db, "p").number + 1
        for files in history:
            write(db, files)
        assert [revisions.files(db, "p", first + step) for step in range(len(history))] == history


def test_a_lost_line_is_reported_and_no_rollback_is_made_without_it(world, old):
    read(world, old)
    world.sql("DELETE FROM packed_lines WHERE text LIKE '%floats%'")
    result = world.afterword("rollback", 1, *SCOPES[BAKERY.id])
    assert (result.code, "damaged" in result.err) == (1, True)
    assert len(world.sql("SELECT * FROM revisions")) == len(old)
