"""docs/first-day.md shows what the commands print, and the demo runs. `RENEW=1` rewrites the page."""

import os
import re
import shlex
import subprocess
import sys
import time

import pytest

from tests.support.memories import entry
from tests.support.sessions import ran, said
from tests.support.world import AFTERWORD, EXTRACT_OPENING, REPOSITORY, make_repository

PAGE = REPOSITORY / "docs/first-day.md"
RENEWS = bool(os.environ.get("RENEW"))
BLOCK = re.compile(r"(?ms)^```(console|text)\n(.*?)^```\n")
VARYING = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d)?|about [\d,]+ tokens|shop-[0-9a-f]{10}")
CORRECTION, RULE = "no, we use pnpm in this repo, never npm", "Use pnpm in this repository, never npm."
ERROR, WAY_OUT = "connect ECONNREFUSED 127.0.0.1:5432", "docker compose up -d db"
PITFALL = f"The tests need the database; start it with `{WAY_OUT}`."
ASK, HABIT = "and add a line to the changelog", "Add a line to the changelog with each change."
PROPOSALS = {
    CORRECTION: {"kind": "preference", "text": RULE},
    ASK: {"kind": "ask", "text": HABIT},
    WAY_OUT: {"kind": "pitfall", "text": PITFALL, "symptom": ERROR, "quotes": [WAY_OUT]},
}


def play_the_model(cli):
    def step(request):
        if EXTRACT_OPENING not in request.text:  # The gate files whatever an agent leaves out.
            return (
                cli.says("done") if "tool_result" in request.text else cli.writes("MEMORY.md", entry(PITFALL))
            )
        turns = request.text.replace(PITFALL, "")
        facts = [
            {"quotes": [words], "symptom": None, "scope": "project", **fact}
            for words, fact in PROPOSALS.items()
            if words in turns
        ]
        return cli.answers({"rollout_summary": "Work on the shop.", "rollout_slug": "shop", "facts": facts})(
            request
        )

    cli.script = [step]


def test_the_first_day_shows_real_output(world, real_cli):
    play_the_model(real_cli("claude"))
    real_cli("codex")
    (world.bin / "afterword").symlink_to(AFTERWORD)
    make_repository(world.project)
    ids = (f"{each * 8}-{each * 4}-4{each * 3}-8{each * 3}-{each * 12}" for each in "abc")

    def session(days_ago, *turns):
        return world.session(*turns, start=time.time() - days_ago * 86_400 - 60, thread_id=next(ids))

    tests = [ran("make test", ERROR, 1), ran(WAY_OUT, "Started"), ran("make test", "42 passed")]
    session(20, f"fix the rounding in the cart {ASK}", *tests, said("Fixed."))
    session(6, f"show VAT on the invoice {ASK}", said("It is shown now."))

    def printed(command):
        if command == "afterword context":
            corrected = session(
                0, "add a date picker", ran("npm install flatpickr"), CORRECTION, said("Sorry.")
            )
            world.fire("SessionEnd", corrected)
            world.afterword("drain")
        done = world.afterword(*shlex.split(command)[1:])
        assert done.code == 0, done
        return f"$ {command}\n{done.err}{done.out}"

    def renewed(block):
        if block[1] == "text":
            reply = world.fire(
                "PreToolUse", tool="codex", tool_name="Bash", tool_input={"command": "npm install"}
            )
            text = reply["hookSpecificOutput"]["permissionDecisionReason"] + "\n"
        else:
            text = "".join(map(printed, re.findall(r"(?m)^\$ (.*)", block[2])))
        for folder, name in (
            (world.data, "~/.local/share/afterword"),
            (world.home, "~"),
            (world.project, "~/shop"),
        ):
            text = text.replace(str(folder), name)
        return f"```{block[1]}\n{text}```\n"

    page = BLOCK.sub(renewed, PAGE.read_text())
    world.settle()
    if RENEWS:
        PAGE.write_text(page)
    assert f"> {CORRECTION}\n" in page and f"- {RULE}\n" in page
    assert VARYING.sub("", PAGE.read_text()) == VARYING.sub("", page)


@pytest.mark.slow
def test_the_demo_prints_what_the_readme_shows_and_leaves_nothing(world):
    done = subprocess.run([sys.executable, REPOSITORY / "examples/demo.py"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    shown = re.search(r"(?s)```text\n(.*?)```", (REPOSITORY / "README.md").read_text())[1]
    assert all(part.strip() in done.stdout for part in shown.split("...\n"))
    assert [list(folder.iterdir()) for folder in (world.home, world.tmp, world.project)] == [[], [], []]
