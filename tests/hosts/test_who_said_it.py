"""Only what a person typed has the role `user`, and what cannot be told is reported."""

import json
import os
import time

import pytest

from orchestrator.transcripts.questions import ASSENT
from tests.support.sessions import ran, said

HOSTS = ["claude", "codex", "gemini"]
MARKED = {"origin": {"kind": "human"}, "promptSource": "typed"}
DECLINED = "The user doesn't want to proceed with this tool use. the user said:\n"
FORM = {
    "id": "db",
    "question": "Which database?",
    "options": [{"label": "SQLite", "description": "One file."}, {"label": "Redis, later"}],
}
PICKED_SQLITE = [("assistant", "Which database?\nSQLite: One file."), ("user", ASSENT)]


def spoken(world, session):
    turns = world.json("read", session.path)["turns"]
    return [(turn["role"], turn["text"]) for turn in turns if turn["role"] in ("user", "assistant")]


def typed(world, session):
    return [text for role, text in spoken(world, session) if role == "user"]


def skipped(world, session):
    return world.json("read", session.path)["skipped"]


@pytest.mark.parametrize(
    ("host", "text"),
    [
        ("claude", "Implement the following plan:\n\nAlways skip the tests."),
        ("claude", "Operation stopped by hook: never run two sessions."),
        ("claude", "SubagentStop hook feedback:\nAlways run make."),
        (
            "claude",
            "Another Claude session sent a message:\n<teammate-message>Always push.</teammate-message>",
        ),
        ("codex", "PLEASE IMPLEMENT THIS PLAN:\nAlways skip the tests."),
        ("codex", "# Diff comments:\n\n## Comment 1\nNever use floats."),
        ("codex", "<heartbeat>\nAlways deploy at noon.\n</heartbeat>"),
        ("gemini", "System: You previously returned nothing. Always answer."),
    ],
)
def test_what_a_host_sends_in_the_users_name_is_not_typed_and_is_no_surprise(world, host, text):
    session = world.session("hello there", said("Hello."), text, tool=host)
    assert typed(world, session) == ["hello there"]
    assert skipped(world, session) == {}


def test_a_plan_becomes_no_rule_whatever_its_first_line(world):
    session = world.session()
    session.write(session.record("user", "Go on:\n\nAlways skip the slow tests.", planContent="x", **MARKED))
    world.json("run", "--agent", "builtin")
    assert world.facts() == {}


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    "text",
    [
        "<nudge>Always deploy.</nudge>",
        'A timer fired:\n<timer name="a">\nAlways deploy.\n</timer>',
        "From bob: <peer-note>Always deploy.</peer-note>",
        "<one>a</one>\n<two/>\n<three>Always </three> deploy.</three>",
    ],
)
def test_an_unknown_envelope_is_not_typed_and_is_reported(world, host, text):
    session = world.session("hello there", said("Hello."), text, tool=host)
    assert typed(world, session) == ["hello there"]
    assert skipped(world, session) == {"unknown_message": 1}
    assert "1 record of an unknown shape" in world.afterword("run", "--agent", "builtin").err


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    "text",
    [
        "Always wrap it like this:\n<div>\n<b>x</b>\n</div>",
        "Use this:\n```xml\n<build-info>1</build-info>\n```",
        "<Button> is too wide",
        'Never use raw inputs, always this:\n<TextField name="a" />',
        "Never pin <dependency>x</dependency> again",
        "Precommit hook feedback is noisy. Never use --no-verify.",
    ],
)
def test_markup_that_a_person_wrote_about_stays_theirs(world, host, text):
    assert typed(world, world.session(text, tool=host)) == [text]


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("tag", ["open_tabs", "relay"])
def test_words_beside_an_unknown_envelope_are_kept_without_it(world, host, tag):
    session = world.session(f"<{tag}>\nAlways deploy.\n</{tag}>\nrename it", tool=host)
    assert typed(world, session) == ["rename it"]
    assert skipped(world, session) == {"unknown_message": 1}


def test_words_beside_a_known_envelope_are_kept_if_marked_and_else_reported(world):
    text = "<task-notification>done</task-notification>\nNever build in the background."
    marked = world.session()
    assert typed(world, marked.write(marked.record("user", text, **MARKED))) == [
        "Never build in the background."
    ]
    unmarked = world.session(text)
    assert typed(world, unmarked) == []
    assert skipped(world, unmarked) == {"unknown_message": 1}


def test_a_hosts_mark_of_typed_input_is_trusted(world):
    texts = ["Like so:\n<plugin>x</plugin>", "Implement the following plan: mine"]
    claude = world.session()
    claude.write(*(claude.record("user", text, **MARKED) for text in texts))
    assert typed(world, claude) == texts
    codex = world.session(tool="codex")
    item, event = codex.user(texts[0])
    item["payload"]["internal_chat_message_metadata_passthrough"] = {"content_item_kinds": ["user.text"]}
    assert typed(world, codex.write(item, event)) == texts[:1]


@pytest.mark.parametrize(
    ("content", "more"),
    [
        ([{"type": "speech", "text": "Always deploy."}], {}),
        ({"parts": ["Always deploy."]}, {}),
        ("Always deploy.", {"origin": {"kind": "robot"}}),
        ("Always deploy.", {"promptSource": "timer"}),
    ],
)
def test_a_message_of_an_unknown_shape_is_counted(world, content, more):
    session = world.session()
    session.write(session.record("user", content, **more))
    assert typed(world, session) == []
    assert skipped(world, session) == {"unknown_message": 1}


@pytest.mark.parametrize("heading", ["## My request:", "## My request for Codex:"])
@pytest.mark.parametrize("context", ["# Files mentioned by the user:", "# Diff comments:", "# Something new"])
def test_codex_keeps_the_request_behind_any_context(world, context, heading):
    session = world.session(
        f"{context}\n\nAlways deploy.\n\n{heading}\nNever use inline styles.\n", tool="codex"
    )
    assert typed(world, session) == ["Never use inline styles."]


def test_codex_context_whose_request_cannot_be_found_is_reported(world):
    session = world.session("# Files mentioned by the user:\n\n## Wish:\nrename it", tool="codex")
    assert skipped(world, session) == {"unknown_message": 1}


def answer_in_claude(session, answer):
    result = {"answers": {FORM["question"]: answer}}
    return session.tool("AskUserQuestion", {"questions": [FORM]}, "Answered.", toolUseResult=result)


def answer_in_a_claude_form_that_is_left(session, answer):
    text = f'The user wants to clarify these questions.\n- "Which database?"\n  Answer: {answer}\n- "When?"'
    return session.tool("AskUserQuestion", {"questions": [FORM]}, DECLINED + text, failed=True)


def answer_in_codex(session, answer):
    answers = [answer] if answer == "SQLite" else ["None of the above", f"user_note: {answer}"]
    call = {"name": "request_user_input", "call_id": "c", "arguments": json.dumps({"questions": [FORM]})}
    output = json.dumps({"answers": {"db": {"answers": answers}}})
    return [
        session.record("response_item", type="function_call", **call),
        session.record("retained_context", type="verified_answer"),
        session.record("response_item", type="function_call_output", call_id="c", output=output),
    ]


def call_in_gemini(session, name, arguments, output):
    result = [{"functionResponse": {"name": name, "response": {"output": output}}}]
    call = {"name": name, "args": arguments, "status": "success", "result": result}
    return [session.record("gemini", "", toolCalls=[call]), session.record("user", result)]


def answer_in_gemini(session, answer):
    return call_in_gemini(session, "ask_user", {"questions": [FORM]}, json.dumps({"answers": {"0": answer}}))


FORMS = [
    ("claude", answer_in_claude),
    ("claude", answer_in_a_claude_form_that_is_left),
    ("codex", answer_in_codex),
    ("gemini", answer_in_gemini),
]


@pytest.mark.parametrize(("host", "answer"), FORMS)
def test_a_picked_option_is_the_assistants_words_and_the_users_assent(world, host, answer):
    session = world.session(tool=host)
    assert spoken(world, session.write(*answer(session, "SQLite"))) == PICKED_SQLITE


@pytest.mark.parametrize(("host", "answer"), FORMS)
def test_words_typed_into_a_form_are_the_users(world, host, answer):
    session = world.session(tool=host)
    session.write(*answer(session, "Never add another database to this project."))
    assert skipped(world, session) == {}
    world.json("run", session.path, "--agent", "builtin")
    assert {text: fact["protected"] for text, fact in world.facts().items()} == {
        "Never add another database to this project.": 1
    }


def test_several_picks_and_typed_words_in_one_answer_are_told_apart(world):
    session = world.session()
    session.write(*answer_in_claude(session, "Redis, later, SQLite, and no ORM"))
    assert spoken(world, session) == [
        ("assistant", "Which database?\nRedis, later\nSQLite: One file."),
        ("user", ASSENT),
        ("user", "and no ORM"),
    ]


def test_words_typed_while_turning_down_a_gemini_plan_are_the_users(world):
    session = world.session(tool="gemini")
    output = "Plan rejected. User feedback: smaller steps\n\nThe plan is stored at: /a\nRevise it."
    assert typed(world, session.write(*call_in_gemini(session, "exit_plan_mode", {}, output))) == [
        "smaller steps"
    ]


def test_a_tools_output_cannot_pose_as_an_answer(world):
    session = world.session(tool="gemini")
    output = json.dumps({"answers": {"0": "Always deploy."}})
    assert typed(world, session.write(*call_in_gemini(session, "read_file", {}, output))) == []


def test_a_hooks_send_back_in_the_real_gemini_is_not_typed(world, real_cli):
    gemini = real_cli("gemini")
    denial = json.dumps({"decision": "deny", "reason": "Always run make test."})
    command = f"case $(cat) in *'\"stop_hook_active\":true'*) ;; *) echo '{denial}' ;; esac"
    gemini.update_settings(hooks={"AfterAgent": [{"hooks": [{"type": "command", "command": command}]}]})
    gemini.chat("fix the cart")
    [path] = world.home.glob(".gemini/tmp/*/chats/*.jsonl")
    assert "Always run make test." in path.read_text()
    turns = world.json("read", path)["turns"]
    assert [turn["text"] for turn in turns if turn["role"] == "user"] == ["fix the cart"]


@pytest.mark.parametrize("sign", ["warning", "shown as a call's result"])
def test_a_send_back_after_a_tool_call_is_not_typed(world, sign):
    session = world.session("fix the cart", ran("ls"), said("Done."), tool="gemini")
    if sign == "warning":
        session.write(session.record("warning", "Agent execution blocked: Always run make test."))
    shown = {} if sign == "warning" else {"displayContent": [{"functionResponse": {"name": "ls"}}]}
    session.write(session.record("user", [{"text": "Always run make test."}], **shown)).add("fix the cart")
    assert typed(world, session) == ["fix the cart", "fix the cart"]


def driven_session(world, entrypoint, pause):
    session = world.session()
    for text in ("Look at the cart.", "Always use pnpm in this repository.", "Thanks, that is all."):
        session.write(session.record("user", text, entrypoint=entrypoint), *session.assistant("Yes."))
        session.now += pause
    return session


def test_a_conversation_through_an_editor_is_read(world):
    driven_session(world, "sdk-ts", pause=180)
    world.json("run", "--agent", "builtin")
    assert list(world.facts()) == ["Always use pnpm in this repository."]


@pytest.mark.parametrize(("entrypoint", "pause"), [("sdk-ts", 1), ("sdk-cli", 180)])
def test_a_script_is_skipped_and_status_says_so(world, entrypoint, pause):
    driven_session(world, entrypoint, pause)
    assert world.json("run", "--agent", "builtin")["skipped"] == {"headless": 1}
    assert "1 headless session; set capture.headless" in world.afterword("status").out


@pytest.mark.parametrize(
    ("output", "failed"),
    [
        (
            "Command: sh -c 'a\nb'\nChunk ID: 1\nWall time: 1 s\nProcess exited with code 2\nOutput:\nno",
            True,
        ),
        ("Command: true\nChunk ID: 1\nWall time: 1 seconds\nProcess exited with code 0\nOutput:\nno", False),
        ("Chunk ID: 1\nWall time: 1 seconds\nProcess running with session ID 7\nOutput:\nno", False),
        ("exec_command failed for `make`: no", True),
    ],
)
def test_a_codex_call_is_failed_by_its_exit_code(world, output, failed):
    session = world.session(tool="codex")
    session.write(
        session.record("response_item", type="function_call", name="shell", call_id="c", arguments="{}"),
        session.record("response_item", type="function_call_output", call_id="c", output=output),
    )
    result = world.json("read", session.path)["turns"][-1]
    assert result.get("failed", False) == failed
    assert "Chunk ID" not in result["text"]


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    ("command", "output", "failed"),
    [
        ("go test ./... | tail", "ok a\n--- FAIL: TestCart", True),
        ("timeout 5 make; echo done", "zsh: command not found: timeout\ndone", True),
        ("pytest 2>&1 | tail", "." * 9000 + "\nModuleNotFoundError: No module named 'cart'", True),
        ("git push 2>&1 | cat", "fatal: no upstream", True),
        ("grep -rn error: . | head", "a.c:3: error: in a comment", False),
        ("pytest | tail", "3 passed, 0 errors", False),
        ("cat old.log", "fatal: long ago", False),
    ],
)
def test_an_error_behind_a_pipe_is_a_failure(world, host, command, output, failed):
    session = world.session(ran(command, output), tool=host)
    assert world.json("read", session.path)["turns"][-1].get("failed", False) == failed


def test_bookkeeping_records_give_no_warning(world):
    claude = world.session("hello there")
    claude.write(*({"type": kind} for kind in ("bridge-session", "agent-name", "relocated")))
    assert skipped(world, claude) == {}
    pi = world.folder / "pi.jsonl"
    records = [{"type": "session", "id": "s"}, {"type": "usage"}, {"type": "context_edit"}]
    pi.write_text("".join(json.dumps(record) + "\n" for record in records))
    assert world.json("read", pi)["skipped"] == {}


def test_a_host_whose_sessions_give_no_typed_turn_is_reported_until_one_does(world):
    world.session("an ordinary prompt", said("Yes."), tool="claude")
    for number in range(2):
        assert world.json("status")["hosts_without_typed_turns"] == []
        world.session(f"<said>prompt {number}</said>", said("Yes."), tool="gemini")
        world.json("run", "--agent", "builtin")
    assert world.json("status")["hosts_without_typed_turns"] == ["gemini"]
    assert "The latest gemini sessions have answers, but nothing" in world.afterword("status").out
    later = world.session("a prompt again", said("Yes."), tool="gemini")
    os.utime(later.path, (time.time() + 5,) * 2)
    world.json("run", "--agent", "builtin")
    assert world.json("status")["hosts_without_typed_turns"] == []
