"""Past each limit in docs/limits.md comes a clear refusal, in a process that has little memory and time."""

import json
import resource
import subprocess
import tracemalloc

import pytest
import zstandard

from orchestrator.hosts.edits import jsonc
from orchestrator.text.redaction import redact
from tests.support.sessions import said
from tests.support.world import AFTERWORD

pytestmark = pytest.mark.slow

MEMORY_BYTES = 800_000_000
CPU_SECONDS = 20
DEEP = "[" * 100_000 + "]" * 100_000


def capped(*arguments):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    done = subprocess.run([AFTERWORD, *map(str, arguments)], capture_output=True, text=True, preexec_fn=limit)
    assert len(done.stderr) < 2000 and "internal error" not in done.stderr, done.stderr[-2000:]
    return done


def compressed(file, start, megabytes, end=b""):
    with zstandard.open(file, "wb") as stream:
        for part in (start, *[b"x" * 1_000_000] * megabytes, end):
            stream.write(part)
    return file


def test_a_line_of_a_gigabyte_or_of_endless_nesting_is_skipped_and_the_rest_is_read(world):
    start, end = (world.session(text).path.read_bytes() for text in ("Before.", "After."))
    file = compressed(world.tmp / "long.jsonl.zst", start + f'{{"a": {DEEP}}}\n'.encode(), 1000, b"\n" + end)
    shown = json.loads(capped("read", file, "--json").stdout)
    assert [turn["text"] for turn in shown["turns"]] == ["Before.", "After."]
    assert shown["skipped"] == {"corrupt": 1, "oversized": 1}


@pytest.mark.parametrize(
    ("start", "limit"), [(b'{\n"messages": ["', "256 MB"), (b'{"messages": ["', "32 MB")]
)
def test_a_transcript_that_is_one_huge_document_is_refused(world, start, limit):
    done = capped("run", compressed(world.tmp / "huge.json", start, 1000))
    assert (done.returncode, "too large" in done.stderr, limit in done.stderr) == (1, True, True)


def doubling(first, again):
    return f"a0: &a0 {first}\n" + "".join(
        f"a{n + 1}: &a{n + 1} {again.replace('N', str(n))}\n" for n in range(60)
    )


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ("#" * 1_000_001, "over 1 MB"),
        (f"budget: {DEEP}", "nests too deep"),
        (doubling("[x]", "[*aN, *aN]") + "capture: {enabled: *a60}", "*aliases"),
        (doubling("{k: x}", "{<<: [*aN, *aN]}"), "*aliases"),
        ("budget: &loop {runs_per_day: *loop}", "*aliases"),
        (f"capture: {{enabled: {'x' * 100_000}}}", "must be true or false"),
    ],
    ids=["size", "nesting", "aliases", "merges", "a loop", "a long value"],
)
def test_settings_past_a_limit_are_refused(world, content, told):
    world.configure()
    (world.data / "config.yaml").write_text(content)
    done = capped("config")
    assert (done.returncode, told in done.stderr) == (2, True), done.stderr


def test_settings_for_a_thousand_projects_with_a_shared_alias_load(world):
    shared = {"budget": {"runs_per_day": 7}}
    world.configure(projects={**{f"/work-{n}": shared for n in range(1000)}, str(world.project): shared})
    assert "*id" in (world.data / "config.yaml").read_text()
    assert json.loads(capped("config", "--json").stdout)["budget"]["runs_per_day"] == 7


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("reply(summary='x' * 2_000_000)", "over 2 MB"),
        ("while True: print('x' * 1_000_000)", "without end"),
        ("print('{\"facts\": ' * 150_000)", "did not answer with the JSON"),
    ],
    ids=["size", "a flood", "nesting"],
)
def test_a_reply_past_a_limit_is_refused_and_the_session_is_kept(world, code, told):
    world.session("Rule: sign your commits.", said("I will."))
    world.agent(extract=code)
    done = capped("run")
    assert (done.returncode, told in done.stderr) == (1, True), done.stderr
    world.agent()
    assert world.json("run")["live_facts"] == 1


def sparse(file, size):
    file.parent.mkdir(exist_ok=True)
    with file.open("wb") as stream:
        stream.truncate(size)
    return file


def test_an_import_past_a_limit_is_refused(world):
    assert "over 200 MB" in capped("import", sparse(world.tmp / "huge.jsonl", 10**10)).stderr
    (world.tmp / "deep.jsonl").write_text(DEEP)
    assert "line 1: not valid JSON" in capped("import", world.tmp / "deep.jsonl").stderr
    (world.home / ".gemini").mkdir()
    sparse(world.home / ".gemini/GEMINI.md", 10**10)
    assert "over 1 MB" in capped("import", "--from", "gemini").stderr


def test_a_tools_settings_past_a_limit_are_left_alone(world):
    file = sparse(world.home / ".claude/settings.json", 10**10)
    assert "over 50 MB" in capped("install", "claude").stderr
    file.write_text(content := f'{{"a": {DEEP}}}')
    assert "left alone" in capped("install", "claude").stderr
    assert file.read_text() == content


def test_a_huge_file_in_the_memory_root_is_refused_and_left_alone(world):
    world.json("remember", "Sign your commits.")
    file = sparse(world.root / "MEMORY.md", 10**10)
    done = capped("status")
    assert (done.returncode, "over 20 MB" in done.stderr, file.stat().st_size) == (1, True, 10**10)
    file.unlink()
    assert "Sign your commits." in capped("context").stdout


@pytest.mark.parametrize(
    ("read", "start", "end"), [(jsonc.parse, '"', '"'), (redact, "-----BEGIN PRIVATE KEY-----", "")]
)
def test_a_long_match_takes_no_memory_for_each_character(read, start, end):
    text = start + " " * 1_000_000 + end
    tracemalloc.start()
    try:
        read(text)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 10 * len(text)
