"""A fact that was marked private stays out of exports."""

import pytest

from tests.support.memories import cite

SALARY, PLAIN = "Ask Kim about the salary.", "Never push to main."


@pytest.fixture
def exported(world):
    world.json("remember", PLAIN)
    world.json("export", world.project / "AGENTS.md")

    def exported():
        world.json("status")
        text = (world.project / "AGENTS.md").read_text()
        assert PLAIN in text
        return text

    return exported


def test_a_restore_does_not_take_the_mark_off(world, exported):
    world.json("remember", SALARY)
    world.json("backup", file := world.folder / "saved.tar.gz")
    world.json("edit", cite(SALARY), "--private")
    world.json("restore", file, "--yes")
    assert SALARY in world.json("context")["context"]
    assert SALARY not in exported()


def test_what_replaces_a_private_fact_is_private(world, exported):
    world.json("remember", SALARY, "--private")
    world.json("remember", "Ask Lee about the salary.", "--replaces", cite(SALARY))
    assert "Lee" in world.json("context")["context"]
    assert "Lee" not in exported()
