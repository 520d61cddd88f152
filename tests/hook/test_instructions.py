"""Which items an instruction file says word for word."""

import os
import time

import pytest

from orchestrator.hook.base_dialect import Event
from orchestrator.hook.dialects import DIALECTS
from orchestrator.hook.instruction_files import marks_of
from orchestrator.hook.instructions import MAX_CHARACTERS, items, normal
from orchestrator.hook.json_files import key
from orchestrator.recall.export import BEGIN, END

RULE = "Push to main."
BLOCK = f"{BEGIN.decode()}\n## Preferences\n- Mind `<!--` and ```.\n- {RULE}\n{END.decode()}\n"


@pytest.mark.parametrize(
    "text",
    [
        "- Push to main.",
        "* push to MAIN\n",
        "\ufeff12) Push to main.\r\n",
        "# Git\r\n\r\n+\tPush  to\r\n  main.\r\n- Other.\r\n",
        "Intro.\n\nPush to main.\n\nMore.",
        "Never use tabs.\n\nPush to main.",
        "- Never use tabs.\n- Push to main.",
        "Rules:\n- Git\n    - Push to main.",
        "## Never\n- Use tabs.\n## Always\n- Push to main.",
        "Don't:\n- Use tabs.\n\nDo:\n- Push to main.",
        "- Never:\n  - Use tabs.\n- Always:\n  - Push to main.",
        "```\ncode\n```\n<!-- a\nb -->\n- Push to main. <!-- c -->",
        "```make``` builds it.\n\n- Push to main.",
        f"# Never\n\nNever:\n\n{BLOCK}",
    ],
)
def test_an_item_counts_however_it_is_laid_out(text):
    assert normal(RULE) in items(text)


@pytest.mark.parametrize(
    "text",
    [
        "- Never push to main.",
        "- Push to main only on Fridays.",
        "- Push to main\n  only on Fridays.",
        "- Do not\n  push to main.",
        "Never\npush to main.",
        "- Push to main?",
        "- ~~Push to main.~~",
        "> - Push to main.",
        "```md\n- Push to main.\n```",
        "````\n```\n- Push to main.\n```\n````",
        "- ~~~\n  - Push to main.\n  ~~~",
        "Text.\n\n    - Push to main.",
        "<!--\n- Push to main.\n-->",
        "<!-- - Push to main. -->",
        "Never:\n- Push to main.",
        "Never:\n\nPush to main.",
        "**Don’t**\n\n1. Use tabs.\n\n2. Push to main.",
        "Do not do any of the following.\n\n- Push to main.",
        "Bad examples:\n\nFor git:\n- Push to main.",
        "# Outdated\n## Git\n- Push to main.",
        "Things to avoid\n---\n\nSome text.\n\n- Push to main.",
        "- Never\n  - in git\n    - Push to main.",
        "- Never:\n- Push to main.",
        "## ❌\n- Push to main.",
        "## 禁止\n- Push to main.",
        "## When the release is out\n- Push to main.",
        "<bad-example>\n- Push to main.\n</bad-example>",
        f"```\n{BLOCK}```",
        f"{BEGIN.decode()}\nNever:\n- Push to main.",
        f"# Never\n{BLOCK.replace(RULE, 'Other.')}- Push to main.",
    ],
)
def test_what_is_only_nearly_said_or_is_taken_back_does_not_count(text):
    assert normal(RULE) not in items(text)


@pytest.mark.parametrize(
    ("one", "other"), [("Run git branch -d", "Run git branch -D"), ("Run git add .", "Run git add")]
)
def test_a_flags_case_and_a_lone_dot_count(one, other):
    assert normal(one) not in items(f"- {other}")


def test_an_item_that_the_limit_cuts_short_does_not_count():
    start = "- First.\n- " + "x" * (MAX_CHARACTERS - 26) + "\n- Push to main"
    assert len(start) == MAX_CHARACTERS
    found = items(start + " only on Fridays.")
    assert "first" in found
    assert normal(RULE) not in found


@pytest.mark.parametrize("unit", ["<!--", "a\n", "- a\n", "`", "#\n", "a\n\n"])
def test_a_huge_file_takes_bounded_time(unit):
    started = time.process_time()
    items(unit * 5_000_000)
    assert time.process_time() - started < 2


def test_only_a_plain_file_is_read(world):
    def marks():
        dialect = DIALECTS["claude"]
        return marks_of(
            dialect, Event(dialect, {}), str(world.project), str(world.project), with_exported=True
        )

    (world.project / "CLAUDE.md").write_bytes(b"\xef\xbb\xbf- Push to main.\r\n- \xff\r\n")
    assert key(normal(RULE)) in marks()
    (world.project / "CLAUDE.md").unlink()
    os.mkfifo(world.project / "CLAUDE.md")
    assert marks() == set()
