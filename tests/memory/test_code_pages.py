"""A page of memory that an editor saved in a code page."""

import pytest

from tests.support.memories import add, consolidate

RULE = "Никогда не пушь в main."


@pytest.fixture
def page(world):
    add(world, "First rule.", source="user")
    consolidate(world)
    file = world.root / "MEMORY.md"
    file.write_bytes(file.read_bytes() + f"- {RULE}\n".encode("cp1251"))
    return file


@pytest.mark.parametrize(
    "command", [["status"], ["pause"], ["remember", "More."], ["rollback"], ["consolidate"]], ids=" ".join
)
def test_a_command_names_the_file_and_neither_stores_nor_overwrites_it(world, page, command):
    add(world, "A guess.")
    saved = page.read_bytes()
    assert f"{page}: This is not Unicode text" in world.afterword(*command).err
    assert page.read_bytes() == saved
    assert [text for text in world.facts() if "main" in text] == []


def test_a_session_gets_memory_as_it_was_and_the_user_is_told(world, page):
    world.afterword("install", "claude")
    reply = world.fire("SessionStart")
    world.settle()
    assert "First rule." in reply["hookSpecificOutput"]["additionalContext"]
    assert f"{page}: This is not Unicode text" in reply["systemMessage"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_edit_is_taken_in_once_it_is_saved_as_unicode(world, page, encoding):
    world.afterword("status")
    page.write_text(page.read_text("cp1251"), encoding)
    assert world.afterword("status").err == ""
    assert list(world.facts()) == ["First rule.", RULE]
