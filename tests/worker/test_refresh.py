"""Taking in edits while a session waits."""

from pathlib import Path

from orchestrator.hook.data_dir import DataDir
from orchestrator.project import GLOBAL
from orchestrator.worker import refresh


def test_a_fault_in_global_memory_does_not_keep_the_projects_edit_from_the_session(world):
    world.afterword("remember", "Always use tabs.")
    world.afterword("remember", "--global", "Always be brief.")
    (world.data / "memory" / GLOBAL.id / "learned.md").write_bytes(b"- Caf\xe9 is not Unicode.\n")
    with (world.root / "learned.md").open("a") as file:
        file.write("- Never deploy on Friday.\n")
    places = str(world.data), str(world.data / "config.yaml")
    refresh.main(*places, str(world.project))
    snapshot = Path(DataDir(*places).recall(str(world.project))).read_text()
    assert "Never deploy on Friday." in snapshot
    assert "Always be brief." in snapshot
