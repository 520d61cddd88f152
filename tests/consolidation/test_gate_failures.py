"""Each reason for which a consolidation fails: memory stays byte for byte, and the facts stay pending."""

import pytest

from tests.support.memories import add, consolidate, state, writing

pytestmark = pytest.mark.quick

STEAL_THE_LEASE = """
import sqlite3
sqlite3.connect("../../../afterword.db", isolation_level=None).execute("UPDATE jobs SET token = 'theirs'")
"""
SAME_SIZE_AND_TIME = """
before = os.stat("sources.md")
write("sources.md", read("sources.md").replace("assistant", "assistans"))
os.utime("sources.md", ns=(before.st_atime_ns, before.st_mtime_ns))
"""
AFTER_GOOD_WORK = [
    ("lease_lost", STEAL_THE_LEASE),
    ("timeout", "time.sleep(60)"),
    ("agent_failed", "sys.exit(3)"),
    ("agent_failed", "os.kill(os.getpid(), 9)"),
    ("agent_failed", "while True: print('x' * 100000)"),
    ("agent_failed", "write('raw_memories.md', ''); sys.exit(1)"),
    ("inputs_modified", "append('raw_memories.md', 'x')"),
    ("inputs_modified", SAME_SIZE_AND_TIME),
    ("inputs_modified", "os.remove('sources.md')"),
    ("inputs_modified", "append('rollout_summaries/t1.md', 'x')"),
    ("inputs_modified", "write('rollout_summaries/t2.md', '')"),
    ("inputs_modified", "os.rename('rollout_summaries/t1.md', 'rollout_summaries/t2.md')"),
    ("inputs_modified", "os.remove('rollout_summaries/t1.md')"),
    ("inputs_modified", "os.remove('raw_memories.md'); os.mkfifo('raw_memories.md')"),
    ("inputs_modified", "os.remove('sources.md'); os.symlink('/etc/passwd', 'retired.md')"),
    ("unsafe_output", "os.remove('MEMORY.md'); os.symlink('../MEMORY.md', 'MEMORY.md')"),
    ("unsafe_output", "os.symlink(shared, 'topics')"),
    ("unsafe_output", "os.makedirs('skills/a'); os.symlink('/etc/passwd', 'skills/a/SKILL.md')"),
    ("unsafe_output", "os.mkdir('topics'); os.link(script, 'topics/a.md')"),
    ("unsafe_output", "os.mkfifo('retired.md')"),
    ("unsafe_output", "os.remove('MEMORY.md'); os.mkdir('MEMORY.md')"),
    ("unsafe_output", "open('MEMORY.md', 'ab').write(b'\\xff')"),
    ("unsafe_output", "write('topics/a.md', 'x' * 3_000_000); write('topics/b.md', 'x' * 3_000_000)"),
    ("memory_missing", "os.remove('MEMORY.md')"),
    ("memory_missing", "write('MEMORY.md', ' \\n')"),
]


@pytest.mark.parametrize(
    ("reason", "code"),
    [
        *((reason, f"file_all()\n{code}") for reason, code in AFTER_GOOD_WORK),
        ("no_progress", "pass"),
        ("no_progress", "append('MEMORY.md', '- New. [f:deadbeef]')"),
    ],
)
def test_a_failed_run_changes_nothing(world, reason, code):
    add(world, "Old.")
    world.json("consolidate", "--agent", "builtin")
    before = world.outputs()
    add(world, "New.")
    world.agent(consolidate=code)
    world.configure(consolidate={"timeout_seconds": 1 if reason == "timeout" else 30})

    result = world.afterword("consolidate", "--json")

    assert (result.code, result.json["status"], result.json["reason"]) == (1, "error", reason)
    assert world.outputs() == before
    assert state(world, "New.") == "pending"
    assert world.events("failed")[-1]["reason"] == reason


def test_an_agent_that_does_nothing_on_the_first_run_leaves_no_memory(world):
    add(world, "New.")
    result = consolidate(world, "pass")
    assert (result["reason"], result["memory_md_exists"]) == ("memory_missing", False)
    assert consolidate(world)["status"] == "completed"
    assert world.json("status")["last_error"] is None


def test_no_handbook_is_fine_when_no_entry_is_due(world):
    [note] = add(world, "The build is running.")
    result = consolidate(world, writing({"retired.md": f"- {note} dropped: a status note"}))
    assert (result["status"], result["memory_md_exists"], result["pending_facts"]) == ("completed", False, 0)
    assert world.facts()["The build is running."]["retired_note"] == "a status note"


def test_touching_an_input_without_changing_it_is_fine(world):
    add(world, "New.")
    assert consolidate(world, "file_all(); write('sources.md', read('sources.md'))")["status"] == "completed"
