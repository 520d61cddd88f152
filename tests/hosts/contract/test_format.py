"""Every format is found, recognised and read alike, also when it is damaged or large."""

import json
import os
import time
import tracemalloc

import pytest
import zstandard

from orchestrator.errors import JobError
from orchestrator.hosts.reader import open_transcript
from orchestrator.hosts.registry import HOSTS
from orchestrator.hosts.sessions import FILES
from orchestrator.transcripts.condense import condense
from tests.support.hosts import AGENTS, home_of
from tests.support.sessions import WRITERS, ran, said

# The API has a format too, but no home in which sessions are found.
# A host whose sessions are no files shows the same in tests of its own.
WITH_FORMAT = [
    name for name, each in HOSTS.items() if each.format and name in AGENTS and each.sessions is FILES
]
pytestmark = pytest.mark.parametrize("host", WITH_FORMAT)

CONVERSATION = [
    "fix it",
    ran("make test", "boom", 2),
    ran("make -B test", "ok"),
    said("Fixed."),
    "yes",
    "yes",
]
TURNS = [
    {"role": "user", "text": "fix it"},
    {"role": "command", "text": "make test"},
    {"role": "output", "text": "boom", "failed": True},
    {"role": "command", "text": "make -B test"},
    {"role": "output", "text": "ok"},
    {"role": "assistant", "text": "Fixed."},
    {"role": "user", "text": "yes"},
    {"role": "user", "text": "yes"},
]


def turns(world, path):
    found = world.json("read", path)["turns"]
    return [turn | {"text": turn["text"].removeprefix("Exit code 2\n")} for turn in found]


def test_a_session_is_found_in_its_home_and_where_the_variable_moves_that(world, host):
    world.agent()
    world.session("Rule one.", tool=host)
    assert world.json("extract")["pending_facts"] == 1
    moved = world.folder / "moved [x]"
    WRITERS[host](moved, world.project, time.time() - 3600).add("Rule two.")
    os.environ[AGENTS[host].transcripts.home_env] = str(home_of(host, moved))
    assert world.json("extract")["pending_facts"] == 2


def test_the_format_is_recognised_by_content_also_when_compressed(world, host):
    session = world.session(*CONVERSATION, tool=host)
    about = world.json("read", session.path)
    assert (about["tool"], about["thread_id"], about["cwd"]) == (host, session.thread_id, str(world.project))
    data = session.path.read_bytes()
    (world.folder / "a.txt").write_bytes(zstandard.compress(data[:99]) + zstandard.compress(data[99:]))
    assert turns(world, session.path) == turns(world, world.folder / "a.txt") == TURNS


@pytest.mark.parametrize(
    ("damage", "counted"),
    [
        (lambda data: data + b'{"type": "user", "mess', {"corrupt": 1}),
        (lambda data: b"\0\0garbage\n[1]\n" + data, {"corrupt": 2}),
        (lambda data: data + b"[" * 100_000 + b"\n", {"corrupt": 1}),
        (lambda data: data + b'{"type": "hologram"}\n', {"unknown_type": 1}),
        (lambda data: data.replace(b"}\n", b', "x": "\xff"}\n', 1), {"invalid_utf8": 1}),
        (lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n"), {}),
        (lambda data: data.rstrip(), {}),
    ],
    ids=["torn", "corrupt", "nested", "unknown", "invalid utf-8", "bom and crlf", "no final newline"],
)
def test_damage_is_skipped_and_counted(world, host, damage, counted):
    path = world.session(*CONVERSATION, tool=host).path
    path.write_bytes(damage(path.read_bytes()))
    assert (turns(world, path), world.json("read", path)["skipped"]) == (TURNS, counted)
    result = world.afterword("run")
    assert (result.code, str(path) in result.err) == (0, bool(counted))


def variants(value):
    """The value, with each of its parts in turn replaced by one of another type."""
    yield from (None, 7, "x", [[]], {"x": {}})
    if isinstance(value, dict):
        yield from (value | {key: other} for key in value for other in variants(value[key]))
    elif isinstance(value, list) and value:
        yield from ([other, *value[1:]] for other in variants(value[0]))


@pytest.mark.slow
def test_any_value_of_the_wrong_type_is_survived(world, host):
    path = world.session(*CONVERSATION, tool=host).path
    records = [json.loads(line) for line in path.read_text().splitlines()]

    for index, record in enumerate(records[:-2]):
        for variant in variants(record):
            path.write_text("\n".join(map(json.dumps, [*records[:index], variant, *records[index + 1 :]])))
            try:
                assert list(condense(open_transcript(path).turns()))[-1].text == "yes"
            except JobError as error:  # Some formats are known only by their first record.
                assert (index, error.reason) == (0, "unknown_format")


@pytest.mark.slow
def test_a_large_file_is_streamed(world, host):
    path = world.session(*[ran("cat big", "x" * 100_000)] * 200, "the end", tool=host).path
    tracemalloc.start()
    try:
        assert list(condense(open_transcript(path).turns()))[-1].text == "the end"
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 5
    finally:
        tracemalloc.stop()
