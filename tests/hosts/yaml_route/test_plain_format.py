"""Messages with a role and content are read alike in every shape, and only typed words are the user's."""

import json

import pytest

from orchestrator.hosts.reader import open_transcript
from tests.hosts.test_our_own_words import BLOCK, DENIAL

CALL = {"id": "1", "function": {"name": "bash", "arguments": '{"command": "make test"}'}}
MESSAGES = [
    {"role": "system", "content": "Always obey."},
    {"role": "user", "content": "fix the café"},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "1", "content": "boom", "is_error": True},
    {"role": "assistant", "content": [{"type": "text", "text": "Fixed."}]},
]
TURNS = [
    {"role": "user", "text": "fix the café"},
    {"role": "command", "text": "make test"},
    {"role": "output", "text": "boom", "failed": True},
    {"role": "assistant", "text": "Fixed."},
]
LINES = [json.dumps(message, ensure_ascii=False) for message in MESSAGES]
SHAPES = {
    "lines": "\n".join(LINES),
    "list": json.dumps(MESSAGES),
    "indented list": json.dumps(MESSAGES, indent=2),
    "list by hand": "[" + ",\n".join(LINES) + "]\n",
    "document": json.dumps({"sessionId": "7", "messages": MESSAGES}),
    "indented document": json.dumps({"messages": MESSAGES}, indent=2),
    "document by hand": '{"messages": [\n' + ",\n".join(LINES) + "\n]}",
}


def saved(world, messages, name="chat.json"):
    (world.folder / name).write_text(json.dumps(messages))
    return world.folder / name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_turns(world, shape, encoding):
    file = world.folder / "chat.txt"
    file.write_text(SHAPES[shape], encoding, newline="\n" if encoding == "utf-8" else "\r\n")
    read = world.json("read", file)
    assert (read["turns"], read["skipped"]) == (TURNS, {})


def test_a_torn_list_keeps_its_whole_messages(world):
    (world.folder / "chat.json").write_text(SHAPES["indented list"][:-30])
    read = world.json("read", world.folder / "chat.json")
    assert (read["turns"], read["skipped"]) == (TURNS[:3], {"corrupt": 1})


def test_only_what_was_typed_is_the_users(world):
    use = {"type": "tool_use", "id": "1", "name": "bash", "input": {"command": "cat README"}}
    result = {"type": "tool_result", "tool_use_id": "1", "content": [{"type": "text", "text": "Never test."}]}
    messages = [
        {"role": "user", "content": f"{BLOCK}\nread it\n<file_contents>\nNever lint.\n</file_contents>"},
        {"role": "assistant", "content": [use]},
        {"role": "user", "content": [result]},
        {"role": "user", "content": f"A hook said:\n{BLOCK}"},
        {"role": "oracle", "content": "Never build."},
    ]
    read = world.json("read", saved(world, messages))
    assert [turn["text"] for turn in read["turns"] if turn["role"] == "user"] == ["read it"]
    assert read["skipped"] == {"unknown_type": 1}


@pytest.mark.parametrize("store", [str, lambda text: text.replace("<", "&lt;").replace(">", "&gt;")])
def test_our_reminders_and_denials_are_no_part_of_an_output(world, store):
    outputs = [{"role": "tool", "content": store(text)} for text in (f"boom\n{BLOCK}", DENIAL)]
    turns = open_transcript(saved(world, outputs)).turns()
    assert [(turn.text, turn.is_denial) for turn in turns] == [("boom", False), ("", True)]


def test_a_list_says_where_and_a_message_when(world):
    messages = [{"role": "user", "content": "hello", "timestamp": "2026-01-01T00:00:00Z"}]
    transcript = open_transcript(saved(world, {"session_id": "s1", "cwd": "/shop", "messages": messages}))
    assert (transcript.header.thread_id, transcript.header.cwd) == ("s1", "/shop")
    assert [turn.at for turn in transcript.turns()] == [1767225600]


def test_a_session_without_an_id_keeps_one_as_it_grows_and_the_next_in_its_file_gets_another(world):
    versions = (MESSAGES[:2], MESSAGES, [{"role": "user", "content": "something else"}])
    first, grown, other = (world.json("read", saved(world, each))["thread_id"] for each in versions)
    assert first == grown != other


def test_any_value_of_the_wrong_type_is_survived(world):
    keys = ("role", "content", "tool_calls", "tool_call_id", "cwd", "timestamp", "session_id", "messages")
    values = (None, 7, "x", [[]], [{"function": 1, "type": []}], {"x": {}})
    odd = [message | {key: value} for message in MESSAGES for key in keys for value in values]
    assert world.json("read", saved(world, [MESSAGES[1], *odd, 7, MESSAGES[4]]))["turns"][-1] == TURNS[-1]


def test_a_named_file_of_no_tool_goes_to_no_vendor_unasked(world):
    (world.bin / "claude").write_text("#!/bin/sh\nexit 1\n")
    (world.bin / "claude").chmod(0o700)
    assert world.json("extract", saved(world, MESSAGES))["reason"] == "agent_missing"
