"""Exporting into a file that has rules of its own."""

import pytest

PNPM, MAIN = "Use pnpm, never npm.", "Never push to main."


@pytest.fixture
def file(world):
    world.json("remember", PNPM)
    world.json("remember", MAIN)
    return world.project / "AGENTS.md"


def block(file):
    return file.read_text().partition("afterword:begin")[2].partition("afterword:end")[0]


def test_what_the_file_says_is_not_repeated(world, file):
    own = b"\xef\xbb\xbf# Rules\r\n\r\n* never push to MAIN\r\n"
    file.write_bytes(own)
    for _ in range(2):  # What only our block says is not said.
        ran = world.afterword("export", file)
        assert "says so already: 1 entry." in ran.out
        assert (PNPM in block(file), MAIN in block(file), ran.err) == (True, False, "")
    assert file.read_bytes().startswith(own)


@pytest.mark.parametrize(
    "own", ["- Never push to main on Fridays.", f"Outdated:\n- {MAIN}", f"```\n{MAIN}\n```"]
)
def test_what_it_only_nearly_says_is_exported(world, file, own):
    file.write_text(own)
    assert world.json("export", file)["already_said"] == 0
    assert MAIN in block(file)


def test_later_updates_follow_the_file(world, file):
    file.write_text(f"- {MAIN}\n")
    world.json("export", file)
    file.write_text(file.read_text().replace(MAIN, "Indent with tabs."))
    world.json("remember", "Indent with tabs.")
    assert MAIN in block(file)
    assert "tabs" not in block(file)


def test_lines_that_may_contradict_are_pointed_out_by_their_number(world, file):
    world.json("export", file)
    own = "- Push to main when done.\n- The main menu is blue.\n\nNever:\n- Use pnpm.\n- Push to main.\n"
    file.write_text(file.read_text() + own)
    lines = file.read_text().splitlines()
    found = world.json("export", file)["contradictions"]
    assert [(lines[each["line"] - 1], each["entry"]) for each in found] == [
        ("- Push to main when done.", MAIN),
        ("- Use pnpm.", PNPM),
    ]
    assert (
        f"Line {found[0]['line']} may contradict [f:{found[0]['id']}]" in world.afterword("export", file).err
    )


def test_stopping_the_wrong_file_does_not_sound_like_success(world, file):
    world.json("export", file)
    (world.project / "CLAUDE.md").write_text("Mine.\n")
    assert world.afterword("export", "--stop", "AGENT.md").out == "There is no AGENT.md.\n"
    assert "has no block of ours" in world.afterword("export", "--stop", "CLAUDE.md").out
    assert "is no longer kept up to date" in world.afterword("export", "--stop", file).out
