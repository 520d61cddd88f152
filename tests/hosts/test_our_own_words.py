"""Our denials, reminders and send-backs come back in transcripts, and teach nothing there."""

import json
import re
import shlex

import pytest

from orchestrator.hook.base_dialect import Event
from orchestrator.hook.call import Call
from orchestrator.hook.dialects import DIALECTS
from orchestrator.hosts.reader import open_transcript
from orchestrator.transcripts.condense import condense
from tests.hook.test_checks import guard
from tests.support.hosts import hooks_file
from tests.support.sessions import FILE_WRITERS, WRITERS, ran, said
from tests.support.world import make_repository

RULE = "Always install with pnpm & never with <npm>."
DENIAL = guard(command=["npm"], rule=RULE).before(Call("shell", command="npm install"))
BLOCK = f"<afterword-memory>\n- {RULE}\n</afterword-memory>"


def read(path):
    transcript = open_transcript(path)
    turns = [(turn.role, turn.text.strip(), turn.failed) for turn in condense(transcript.turns())]
    assert not transcript.damage.counts
    return turns


def answer_with_our_words(cli):
    """Hooks that deny `npm`, add to every result, and send the agent back once."""
    if cli.name == "gemini":
        before, after, end, refusal = "BeforeTool", ["AfterTool"], "AfterAgent", "deny"
        denial = {"decision": "deny", "reason": DENIAL}
    else:
        before, after, end, refusal = "PreToolUse", ["PostToolUse"], "Stop", "block"
        after += ["PostToolUseFailure"] * (cli.name in ("claude", "copilot"))
        decision = {"permissionDecision": "deny", "permissionDecisionReason": DENIAL}
        denial = {"hookSpecificOutput": {"hookEventName": before, **decision}}
    dialect = DIALECTS[cli.name]
    replies = {
        before: ("npm install", denial),
        end: ('"stop_hook_active":false', {"decision": refusal, "reason": BLOCK}),
        **{each: ("", dialect.reply(Event(dialect, {"hook_event_name": each}), BLOCK, "")) for each in after},
    }
    file = hooks_file(cli.name, cli.world.home)
    if file.suffix == ".js":  # Our extension has one line for all events.
        cli.world.afterword("install", cli.name)
        cases = [
            f"*'\"{event}\"'*{shlex.quote(cue)}*) printf %s {shlex.quote(json.dumps(reply))};;"
            for event, (cue, reply) in replies.items()
        ]
        line = json.dumps(f'case "$(cat)" in {" ".join(cases)} esac')
        file.write_text(re.sub("(?<=HOOK_LINE = ).*", lambda _: line, file.read_text()))
        return
    hooks = {}
    for event, (cue, reply) in replies.items():
        command = f'case "$(cat)" in *{shlex.quote(cue)}*) printf %s {shlex.quote(json.dumps(reply))};; esac'
        hooks[event] = [{"hooks": [{"type": "command", "command": command}]}]
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps((json.loads(file.read_text()) if file.exists() else {}) | {"hooks": hooks}))


def test_a_real_session_reads_as_if_we_had_said_nothing(world, cli):
    make_repository(world.project)
    answer_with_our_words(cli)
    cli.script = [cli.runs("npm install"), cli.runs("cat nothing"), cli.says("Done."), cli.says("Again.")]
    assert cli.chat("set it up", *cli.unattended).text.count("Always install with pnpm") >= 3

    [path] = world.home.rglob("*.jsonl")
    turns = read(path)
    assert [turn for turn in turns if turn[0] != "assistant"] == [
        ("user", "set it up", False),
        ("command", "cat nothing", False),
        (
            "output",
            "Exit code 1\n" * (cli.name == "claude")
            + "cat: nothing: No such file or directory"
            + "\n\n\nCommand exited with code 1" * (cli.name == "pi"),
            True,
        ),
    ]


@pytest.mark.parametrize("tool", WRITERS)
def test_a_denied_call_is_no_trap(world, tool):
    def learned_after(output):
        world.session(
            "set it up", ran("npm install", output, 1), ran("pnpm install", "ok"), said("Done."), tool=tool
        )
        assert world.afterword("extract", "--agent", "builtin").code == 0
        return list(world.facts())

    assert learned_after(f"Blocked by a hook: {DENIAL}") == []
    assert learned_after("npm: not found") == ["`npm install` fails here; `pnpm install` works."]


@pytest.mark.parametrize("tool", FILE_WRITERS)
def test_our_block_in_a_prompt_is_not_the_users_words(world, tool):
    session = world.session(
        f"why did I get {DENIAL} just now?", said("A check."), BLOCK, said("Yes."), tool=tool
    )
    typed = [turn.text for turn in open_transcript(session.path).turns() if turn.role == "user"]
    assert typed == ["why did I get  just now?"]
