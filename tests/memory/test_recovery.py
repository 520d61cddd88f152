"""A damaged database is set aside, and memory and the user's promises come back without it."""

import sqlite3

import pytest

from orchestrator.hook.data_dir import DataDir
from orchestrator.memory.database_repair import explain
from tests.support.memories import add, cite, consolidate, entry, writing
from tests.support.world import files_holding

DAMAGE = {
    "garbage": lambda data: b"garbage" * 999,
    "bad pages": lambda data: data[:4096] + b"garbage!" * (len(data) // 8 - 512),
    "one byte left": lambda data: data[:1],
    "bad text": lambda data: data.replace(b"A rule.", b"A \xff\xfele."),
    "bad schema": lambda data: data.replace(b"stuck_since REAL", b"stuck_sinse REAL").replace(
        b"trusted INT", b"trustad INT"
    ),
    "bad header": lambda data: data[:47] + b"\x09" + data[48:],
}


def destroy(world):
    (world.data / "afterword.db").write_bytes(b"garbage" * 999)


def recover(world):
    destroy(world)
    assert "came back" in world.afterword("status").err


@pytest.mark.parametrize("damage", [*DAMAGE, "deleted"])
def test_a_damaged_database_is_set_aside_and_memory_comes_back_from_the_files(world, damage):
    add(world, "A rule.", source="user")
    add(world, "A guess.")
    world.json("consolidate")
    world.json("remember", "--global", "Everywhere.")
    before, database = world.afterword("context").out, world.data / "afterword.db"
    damaged = [DAMAGE[damage](database.read_bytes())] if damage in DAMAGE else []
    database.unlink()
    for data in damaged:
        database.write_bytes(data)

    result = world.afterword("status")

    assert (result.code, "3 entries came back" in result.err) == (1, True), result.err
    assert "What could not: evidence" in result.err
    assert [file.read_bytes() for file in world.data.glob("afterword.damaged-*.db")] == damaged
    assert world.afterword("context").out == before
    assert [world.facts()[text]["protected"] for text in ("A rule.", "A guess.")] == [1, 0]
    add(world, "Later.")
    assert (consolidate(world)["live_facts"], entry("A guess.") in world.handbook) == (3, True)


def test_a_damaged_search_index_is_rebuilt_and_nothing_is_set_aside(world):
    world.json("remember", "Sign your commits.")
    world.sql("UPDATE fact_index_data SET block = x'ffffffffffffffffffff' WHERE id = 10")
    assert "index rebuilt" in world.afterword("search", "sign").err
    assert (len(world.json("search", "sign")), list(world.data.glob("*damaged*"))) == (1, [])


def test_an_error_that_is_no_damage_sets_nothing_aside(world):
    world.json("remember", "Sign your commits.")
    assert "no such thing" in explain(DataDir.locate(), sqlite3.OperationalError("no such thing"))
    assert (len(world.json("history")), list(world.data.glob("*damaged*"))) == (1, [])


def test_what_was_read_or_forgotten_is_not_read_again_but_what_is_new_is(world):
    world.agent()
    kept = world.session("Rule: sign your commits.", "Rule: the codename is Zanzibar.")
    gone = world.session("Rule: the client is Initech.")
    world.json("run")
    world.json("forget", cite("Rule: the codename is Zanzibar."))
    world.json("forget", "--session", gone.thread_id)
    recover(world)
    kept.add("Rule: rebase first.")

    assert world.json("run")["live_facts"] == 2

    assert [
        prompt.rpartition("one turn a line")[2].count("Rule:") for prompt in world.prompts("extract")[2:]
    ] == [1]
    assert world.json("run", "--redo")["live_facts"] == 2
    assert files_holding(world.data, "Zanzibar") == files_holding(world.data, "Initech") == []


def test_a_recovery_in_the_background_keeps_a_pause_and_is_reported_once(world):
    world.agent()
    world.json("remember", "Sign your commits.")
    world.afterword("install", "claude")
    world.afterword("pause")
    destroy(world)
    for _ in range(2):
        world.fire("SessionEnd", world.session("Rule: said in private."))
        world.settle()
    assert (world.json("status")["paused"], world.prompts("extract")) == (True, [])
    told = [world.fire("SessionStart").get("systemMessage", "") for _ in range(2)]
    assert [line.count("was damaged") for line in told] == [1, 0]


def test_forget_names_the_database_that_was_set_aside(world):
    id_ = world.json("remember", "Sign your commits.")["id"]
    recover(world)
    [kept] = world.data.glob("afterword.damaged-*.db")
    assert str(kept) in world.afterword("forget", id_).err


def test_an_exported_file_is_still_kept_up_to_date(world):
    world.json("remember", "Sign your commits.")
    world.json("export", "AGENTS.md")
    recover(world)
    world.json("remember", "Rebase first.")
    assert "Rebase first." in (world.project / "AGENTS.md").read_text()


def test_a_fact_in_several_wordings_comes_back_as_one(world):
    [old] = add(world, "We cache in redis.")
    skill = f"---\nname: warm\ndescription: Warm it\n---\nRun it. {old}\n"
    files = {
        "MEMORY.md": f"## Notes\n- The cache is redis. {old}\n",
        "memory_summary.md": f"- Redis cache {old}\n",
    }
    consolidate(world, writing(files | {"skills/warm/SKILL.md": skill}))
    for path, text in files.items():  # Version 0.1 let an agent reword an entry.
        (world.root / path).write_text(text)
    recover(world)
    assert list(world.facts()) == ["The cache is redis."]
    world.json("forget", cite("The cache is redis."))
    assert [path for path, content in world.outputs().items() if b"edis" in content or "skill" in path] == []


def test_a_root_whose_project_is_not_known_at_the_recovery_makes_no_rules_of_guesses(world):
    add(world, "A guess.")
    world.json("consolidate")
    for file in world.data.glob("recall/*.json"):
        file.write_text("")
    recover(world)
    assert (world.json("status")["live_facts"], world.facts()["A guess."]["protected"]) == (1, 0)


@pytest.mark.parametrize("is_filed", [False, True])
def test_a_private_fact_stays_out_of_an_exported_file_after_a_recovery(world, is_filed):
    file = world.project / "AGENTS.md"
    world.json("remember", "Sign your commits.")
    world.json("remember", "Initech pays late.", "--private")
    held = world.json("remember", "Ask Kim about billing.")["id"]
    released = world.json("remember", "Use pnpm.", "--private")["id"]
    if is_filed:
        world.json("consolidate")
    world.json("edit", held, "--private")
    world.json("edit", released, "--no-private")
    world.json("export", file)
    before = file.read_text()

    recover(world)

    assert "Initech" in world.afterword("context").out
    assert file.read_text() == before and "Use pnpm." in before
    private = {text for text, fact in world.facts().items() if fact["private"]}
    assert private == {"Initech pays late.", "Ask Kim about billing."}
    assert "Initech" not in (world.data / "safeguards.json").read_text()
