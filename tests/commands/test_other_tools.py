"""The pi family's sessions, `watch`, and importing other tools' memory."""

import json
import os
import re
import time

import pytest

from tests.support.stores import ROW, STORES, database
from tests.support.world import REPOSITORY, make_repository, wait_for


def pi_session(world, *entries, folder=".pi/agent/sessions/--shop--"):
    file = world.home / folder / "1_s.jsonl"
    file.parent.mkdir(parents=True, exist_ok=True)
    header = [
        {"type": "title", "title": "x"},
        {"type": "session", "version": 3, "id": folder, "cwd": str(world.project)},
    ]
    file.write_text("".join(json.dumps(record) + "\n" for record in (*header, *entries)))
    return file


def message(id_, parent, content, role="user", **more):
    return {
        "type": "message",
        "id": id_,
        "parentId": parent,
        "message": {"role": role, "content": content, **more},
    }


def test_only_the_active_branch_of_a_pi_session_is_read(world):
    call = [
        {"type": "thinking", "thinking": "hm"},
        {"type": "toolCall", "id": "c", "name": "bash", "arguments": {"command": "make"}},
    ]
    file = pi_session(
        world,
        message("a", None, "first"),
        message("b", "a", "abandoned"),
        {"type": "custom_message", "id": "c", "parentId": "a", "content": "injected"},
        message("d", "c", call, "assistant"),
        message("e", "d", "boom", "toolResult", toolCallId="c", isError=True),
        message("f", "on a broken line", "last"),
    )
    assert [turn["text"] for turn in world.json("read", file)["turns"]] == ["first", "make", "boom", "last"]


def test_a_cycle_in_a_session_tree_is_named_and_changes_nothing(world):
    pi_session(world, message("a", "b", "Never push to main."), message("b", "a", "second"))
    result = world.json("run")
    assert (result["reason"], "form a cycle" in result["last_error"], world.facts()) == (
        "bad_transcript",
        True,
        {},
    )


def test_a_rewritten_transcript_is_reported_and_changes_nothing(world):
    entries = [message("a", None, "Never push to main."), message("b", "a", "second")]
    pi_session(world, *entries)
    world.json("run")
    pi_session(world, entries[0])
    result = world.json("run")
    assert (result["status"], result["live_facts"], "was rewritten" in result["notes"][0]) == (
        "idle",
        1,
        True,
    )


def test_watch_reads_the_sessions_of_tools_without_hooks_as_they_go_idle(world):
    world.agent()
    world.configure(capture={"min_idle_minutes": 0}, consolidate={"min_interval_minutes": 0})
    watcher = world.spawn("watch", "--interval", "0.2")
    assert "Watching" in watcher.stderr.readline()
    time.sleep(0.05)
    for folder in (".pi/agent/sessions/x", ".omp/agent/sessions/x", ".openclaw/agents/main/sessions"):
        pi_session(world, message("a", None, f"Rule of {folder}."), folder=folder)
    wait_for(lambda: (world.root / "MEMORY.md").exists() and world.handbook.count("Rule of") == 3)
    watcher.terminate()
    assert watcher.wait(10) == 0


@pytest.mark.parametrize(
    ("tables", "told"),
    [
        ({"stage1_outputs": [ROW]}, "has no table threads"),
        (
            {"threads": [{"id": 1, "cwd": 2}], "stage1_outputs": [{"thread_id": 1}]},
            "no column rollout_summary",
        ),
    ],
)
def test_a_store_of_another_shape_is_named_and_changes_nothing(world, tables, told):
    database(world.home / ".omp/agent/agent.db", **tables)
    result = world.afterword("import", "--from", "omp")
    assert (result.code, told in result.err, world.facts()) == (1, True, {})


@pytest.mark.parametrize("name", ["a--b", "long" * 30])
def test_a_ccw_store_is_placed_among_projects_of_like_names(world, name):
    project, sibling = (make_repository(world.folder / f"{name}{end}") for end in "12")
    world.afterword("remember", "Known.", "--project", sibling)
    STORES["ccw"](world, project)
    assert world.json("import", "--from", "ccw")["projects"] == {str(project): 1}


@pytest.mark.parametrize(
    ("store", "file"),
    [
        ("omp", ".omp/agent/agent.db"),
        ("codex", ".codex/state_5.sqlite"),
        ("ccw", ".ccw/projects/shop/core-memory/core_memory.db"),
    ],
)
def test_a_database_without_memory_tables_holds_no_memory(world, store, file):
    database(world.home / file, threads=[{"id": "t", "cwd": "/"}], settings=[{"key": 1}])
    assert world.afterword("import", "--from", store).out == f"No memory of {store} was found.\n"


def test_omps_lessons_are_imported_when_its_database_has_no_memory_tables(world):
    database(world.home / ".omp/agent/agent.db", auth_credentials=[{"key": 1}])
    folder = world.home / ".omp/agent/memories" / f"-{str(world.project).replace('/', '-')}--"
    folder.mkdir(parents=True)
    (folder / "learned.md").write_text("- Use pnpm.\n")
    assert world.json("import", "--from", "omp")["new_facts"] == 1


def test_geminis_user_wide_memories_are_only_proposed_as_global(world):
    (world.home / ".gemini").mkdir()
    (world.home / ".gemini/GEMINI.md").write_text(
        "My instructions.\n\n## Gemini Added Memories\n- I like tea.\n"
    )
    world.json("import", "--from", "gemini")
    assert [(item["type"], item["text"]) for item in world.json("review")] == [("global", "I like tea.")]


def test_a_store_that_the_real_claude_wrote(world, real_cli):
    cli = real_cli("claude")
    folder = cli.folder / "projects" / re.sub("[^A-Za-z0-9]", "-", str(world.project)) / "memory"
    note = (
        "---\nname: pnpm\ndescription: Use pnpm\ntype: feedback\n---\nUse pnpm.\n\n**Why:** npm broke it.\n"
    )
    cli.script = [cli.writes(folder / "pnpm.md", note), cli.says("Saved.")]
    cli.chat("remember pnpm")
    assert "originSessionId" in (folder / "pnpm.md").read_text()
    assert world.json("import", "--from", "claude")["projects"] == {str(world.project): 1}
    assert list(world.facts()) == ["Use pnpm. **Why:** npm broke it."]


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_a_store_that_the_real_codex_wrote(world, real_cli, version):
    cli = real_cli("codex")
    cli.chat("always use pnpm")
    # Codex learns only from interactive sessions that have been idle for hours.
    [rollout] = cli.folder.rglob("rollout-*.jsonl")
    rollout.write_text(rollout.read_text().replace('"source":"exec"', '"source":"cli"'))
    os.utime(rollout, (time.time() - 12 * 3600,) * 2)
    for file in cli.folder.glob("state_*.sqlite*"):
        file.unlink()
    cli.configure(f'features.memories = true\nmemories.version = "{version}"\n')

    def step(request):
        if schema := (request.body.get("text") or {}).get("format", {}).get("schema"):
            return cli.answers(dict.fromkeys(schema["properties"], "Use pnpm."))
        if "keep waiting" in request.text:
            wait_for(lambda: list(cli.folder.glob("memories*/rollout_summaries/*.md")))
        return cli.says("Done.")

    cli.script = [step]
    cli.chat("keep waiting")
    assert world.json("import", "--from", "codex")["projects"] == {str(world.project): 1}
    assert list(world.facts()) == ["Use pnpm."]


def test_the_example_for_a_local_model_is_valid_settings(world):
    world.data.mkdir()
    (world.data / "config.yaml").write_text((REPOSITORY / "examples/local-model.yaml").read_text())
    assert world.json("config")["agents"]["local"]["extract"]["argv"][-2:] == ["--temp", "0"]
