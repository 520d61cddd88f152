"""Reading the database from where its side files cannot be made, as in an agent's sandbox."""

import threading
from contextlib import closing

from orchestrator.store.database import connect_read_only


def test_a_reader_waits_while_a_writer_has_only_some_of_its_side_files(world):
    world.json("remember", "Use tabs.")
    log = world.data / "afterword.db-wal"
    log.mkdir()  # It exists, and cannot be opened.
    closing_writer = threading.Timer(0.2, log.rmdir)
    closing_writer.start()
    with closing(connect_read_only(world.data / "afterword.db")) as db:
        assert db.execute("SELECT text FROM facts").fetchone()[0] == "Use tabs."
    closing_writer.join()
