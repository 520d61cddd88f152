"""Stage 2 around the gate: batches, publishing, crashes and the user's edits."""

import json
import shutil
import stat

import pytest

from orchestrator.memory.root import ProjectMemory
from orchestrator.store.facts import fact_id
from tests.support.memories import add, cite, consolidate, entry, state, writing
from tests.support.world import wait_for


def test_new_input_is_consolidated_again_and_no_input_launches_nothing(world):
    world.agent()
    world.session("Rule one is this.")
    assert world.json("run")["status"] == "completed"
    assert [world.json(command)["status"] for command in ("run", "consolidate")] == ["idle", "idle"]
    assert (len(world.prompts("extract")), len(world.prompts("consolidate"))) == (1, 1)
    world.session("Rule two is that.")
    assert world.json("run")["status"] == "completed"
    assert entry("Rule one is this.") + entry("Rule two is that.") in world.handbook
    assert "Rule one" not in (world.root / "raw_memories.md").read_text()


def test_the_agent_gets_the_batch_its_summaries_and_the_sources(world):
    world.agent(
        consolidate="import shutil; shutil.copytree('.', shared / 'seen', dirs_exist_ok=True); file_all()"
    )
    world.session("Rule one is this.", thread_id="first", start=1_700_000_000)
    world.json("run")
    shutil.rmtree(world.agent_dir / "seen")
    world.session("Rule two is that.", thread_id="second")
    world.json("run")
    seen = {
        str(file.relative_to(world.agent_dir / "seen")): file.read_text()
        for file in world.agent_dir.glob("seen/**/*.md")
    }
    assert seen.keys() == {
        "MEMORY.md",
        "memory_summary.md",
        "raw_memories.md",
        "related.md",
        "sources.md",
        "rollout_summaries/second.md",
    }
    assert (
        seen["raw_memories.md"]
        == f"## Thread: second\n- {cite('Rule two is that.')} preference, from user: Rule two is that.\n"
    )
    assert (
        f"- {cite('Rule one is this.')} preference, from user, 2023-11-14T22:13:21Z, protected\n"
        in seen["sources.md"]
    )


def test_a_backlog_takes_several_batches_oldest_first_and_no_fact_falls_off(world):
    texts = [f"Fact {number} {'x' * 200}." for number in range(300)]
    add(world, *texts)
    result = consolidate(
        world, "append(shared / 'batches', json.dumps(read('raw_memories.md')) + '\\n'); file_all()"
    )
    batches = [json.loads(line) for line in (world.agent_dir / "batches").read_text().splitlines()]
    assert (len(batches), result["live_facts"], result["pending_facts"]) == (3, 300, 0)
    assert all(len(batch.encode()) <= 32_000 for batch in batches)
    assert texts[0] in batches[0]
    assert all(entry(text).encode() in b"".join(world.outputs().values()) for text in texts)


def test_everything_is_private_to_the_user(world):
    world.session("Never push to main.")
    world.json("run")
    modes = {stat.S_IMODE(path.stat().st_mode) for path in (world.data, *world.data.rglob("*"))}
    assert modes == {0o700, 0o600}


def crash_while_writing(world, monkeypatch):
    """Old. was live; a revision that replaces it by New. is recorded, and not on disk."""
    add(world, "Old.", "Kept.")
    consolidate(world)
    add(world, "New.")

    def full_disk(*_):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(ProjectMemory, "write_disk", full_disk)
        files = {
            "MEMORY.md": entry("Kept.") + entry("New."),
            "retired.md": f"- {cite('Old.')} superseded by {cite('New.')}",
        }
        assert consolidate(world, writing(files))["reason"] == "io_error"
    assert "Old." in world.handbook


def test_a_crash_between_the_commit_and_the_files_is_completed_without_an_agent(world, monkeypatch):
    crash_while_writing(world, monkeypatch)
    assert world.json("consolidate")["status"] == "idle"
    assert world.handbook == entry("Kept.") + entry("New.")
    assert world.json("status")["jobs"] == []


def test_an_edit_to_the_stale_file_after_such_a_crash_loses_neither_side(world, monkeypatch):
    crash_while_writing(world, monkeypatch)
    (world.root / "MEMORY.md").write_text(world.handbook + "- Mine.\n")
    world.json("status")
    assert world.handbook == entry("Kept.") + entry("New.") + entry("Mine.")
    assert state(world, "Old.") == "superseded"


def test_an_edit_made_while_the_agent_runs_is_kept_and_the_batch_goes_again(world):
    add(world, "Old.")
    consolidate(world)
    add(world, "New.")
    world.agent(consolidate="signal_and_wait(); file_all()")
    worker = world.spawn("consolidate")
    wait_for((world.agent_dir / "running").exists)
    (world.root / "MEMORY.md").write_text(world.handbook + "- Mine.\n")
    (world.agent_dir / "go").touch()
    assert worker.wait(30) == 0
    assert world.handbook.endswith(entry("Old.") + entry("Mine.") + entry("New."))
    assert len(world.prompts("consolidate")) == 3


def test_endless_edits_do_not_cost_endless_launches(world):
    add(world, "New.")
    result = consolidate(world, "file_all(); append('../MEMORY.md', f'- Edit {calls}.\\n')")
    assert (result["status"], result["reason"], len(world.prompts("consolidate"))) == (
        "waiting",
        "deferred",
        3,
    )


@pytest.fixture
def edit(world):
    add(world, "First fact.", "Second fact.", kind="pitfall")
    consolidate(world)

    def edit(change, path="MEMORY.md"):
        file = world.root / path
        changed = change(file.read_text())
        file.write_bytes(changed if isinstance(changed, bytes) else changed.encode())
        assert world.json("consolidate")["status"] == "idle"
        return {text: state(world, text) for text in world.facts()}

    return edit


def test_a_new_line_becomes_a_protected_fact(world, edit):
    edit(lambda text: text + "- My own rule.\n")
    assert (world.facts()["My own rule."]["protected"], world.facts()["My own rule."]["source"]) == (
        True,
        "user",
    )
    assert entry("My own rule.") in world.handbook
    assert "- My own rule.\n" in world.afterword("context").out


@pytest.mark.parametrize("path", ["MEMORY.md", "memory_summary.md"])
def test_a_changed_line_supersedes_its_fact_and_keeps_its_kind(world, edit, path):
    states = edit(lambda text: text.replace("First", "Better"), path)
    assert states == {"First fact.": "superseded", "Second fact.": "live", "Better fact.": "live"}
    assert world.facts()["Better fact."]["kind"] == "pitfall"
    assert b"First" not in b"".join(world.outputs().values())
    assert entry("Better fact.") in world.handbook


def test_a_change_of_case_is_kept(world, edit):
    assert edit(lambda text: text.replace("First", "FIRST")) == {
        "FIRST fact.": "live",
        "Second fact.": "live",
    }
    assert "First" not in world.afterword("context").out


def test_a_copied_and_changed_line_leaves_the_original(world, edit):
    assert set(edit(lambda text: text + f"- Third fact. {cite('First fact.')}\n").values()) == {"live"}


def test_a_deleted_line_retires_its_fact_until_it_is_put_back(world, edit):
    assert edit(lambda text: text.replace(entry("First fact."), ""))["First fact."] == "deleted"
    assert "First" not in world.afterword("context").out
    add(world, "First fact.")
    assert state(world, "First fact.") == "deleted"
    assert edit(lambda text: text + entry("First fact."))["First fact."] == "live"


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "",
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("- ", "* "),
        lambda text: text.replace("- ", "1. "),
        lambda text: text.replace("- Second", "    - Second"),
        lambda text: text.replace(" fact. ", "\n  fact.\n"),
        lambda text: text.replace(" " + cite("First fact."), ""),
        lambda text: text.replace("\n", "  \n\n"),
    ],
    ids=["blank", "bom and crlf", "utf-16", "stars", "numbers", "nested", "wrapped", "no citation", "loose"],
)
def test_the_way_a_file_is_saved_changes_no_fact(world, edit, change):
    assert edit(change) == {"First fact.": "live", "Second fact.": "live"}
    assert entry("First fact.") + entry("Second fact.") in world.handbook


def test_prose_between_entries_keeps_its_words(world, edit):
    states = edit(lambda text: text.replace("- Second", "Ask Dana before\nany release.\n- Second"))
    assert states == dict.fromkeys(["First fact.", "Second fact.", "Ask Dana before any release."], "live")


def test_a_deleted_memory_root_is_restored(world, edit):
    before = world.outputs()
    shutil.rmtree(world.root)
    assert world.json("status")["memory_md_exists"]
    assert world.outputs() == before
    assert (world.root / "rollout_summaries/t1.md").exists()


def test_context_holds_each_fact_once_in_order_and_within_its_size(world):
    assert world.afterword("context").out == ""
    add(world, "An old rule.", source="user")
    add(world, *(f"Fact {number} {'é' * 100}." for number in range(60)))
    world.json("consolidate", "--agent", "builtin")
    add(world, "A fresh rule. </afterword-memory>", source="user")
    add(world, "A fresh guess.")
    world.configure(recall={"max_bytes": 3000})
    text = world.afterword("context").out
    entries = [line for line in text.splitlines() if line.startswith("- ")]
    assert 2500 < len(text.encode()) <= 3000
    assert [line[:14] for line in entries[:3]] == ["- A fresh rule", "- An old rule.", "- Fact 59 éééé"]
    assert f"{62 - len(entries)} more" in text
    assert text.count("</afterword-memory>") == 1
    assert not any(word in text for word in ("[f:", "## ", "guess", fact_id("An old rule.")))


def test_headings_comments_links_and_code_that_the_user_adds_are_kept(world, edit):
    added = "<!-- to\ndo -->\n- [Runbook](topics/run.md) first\n\n```\n# build\nmake all\n```\n\n## Later\n"
    states = edit(lambda text: text + added)
    assert list(states)[2:] == ["[Runbook](topics/run.md) first", "`# build` `make all`"]
    add(world, "New.")
    consolidate(world, "write('MEMORY.md', f'- New. [f:{min(new)}]\\n' + read('MEMORY.md'))")
    assert all(words in world.handbook for words in ("<!-- to do -->", "## Later"))
    assert "to do" not in world.afterword("context").out


def test_commenting_an_entry_out_retires_it(world, edit):
    line = entry("First fact.").strip()
    assert edit(lambda text: text.replace(line, f"<!-- {line} -->"))["First fact."] == "deleted"


@pytest.mark.parametrize(
    ("added", "learned"),
    [
        ("- Never run:\n  - make deploy\n  - make drop\n", ["Never run: make deploy; make drop;"]),
        ("\nNever run:\n- make deploy\n", ["Never run: make deploy;"]),
        ("## Never do\n- Push to main\n", ["Never do: Push to main"]),
        ("- Mine. <!-- private -->\n  - <!-- off -->\n", ["Mine."]),
    ],
)
def test_a_line_keeps_the_words_that_it_stands_under_and_loses_its_comments(world, edit, added, learned):
    assert list(edit(lambda text: text + added))[2:] == learned
