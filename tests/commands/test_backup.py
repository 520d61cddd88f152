"""`backup` and `restore`."""

from contextlib import closing

from orchestrator.commands.backup import back_up_before
from orchestrator.hook.data_dir import DataDir
from orchestrator.store.archive import Archive
from orchestrator.store.database import Database


def test_an_archive_taken_before_a_change_is_private_and_holds_memory(world):
    world.afterword("remember", "Never push to main.")
    data_dir = DataDir.locate()
    with closing(Database(data_dir.database)) as db:
        file = back_up_before(db, data_dir, "merge")

    members = Archive.read(file).members
    assert file.stat().st_mode & 0o777 == 0o600
    assert b"Never push to main." in members["afterword.db"].content
    assert b"Never push to main." in members[f"memory/{world.root.name}/learned.md"].content
