"""The function with which an extension runs our hook never breaks or stalls its host."""

import json
import subprocess

from orchestrator.text.templates import render
from tests.support.real_clis import PINNED_BIN, require_pinned_clis

LINE = """read -r payload; case "$payload" in
  *hang*) /bin/sleep 60; true ;;
  *rubbish*) echo '<html>' ;;
  *shape*) echo '{"hookSpecificOutput": 7, "systemMessage": ["a"]}' ;;
  *missing*) /no/such/afterword-hook 2>/dev/null || true ;;
  *) printf '%s' "$payload" ;;
esac"""


def test_an_answer_is_passed_on_and_anything_else_is_no_answer(world):
    require_pinned_clis()
    calls = [["Stop", {"case": case}] for case in ("hang", "rubbish", "shape", "missing")]
    calls += [
        ["NotInstalled", {"reason": "No."}],
        ["Stop", {"reason": "Go on, café.", "systemMessage": "$HOME"}],
    ]
    answers = f"await Promise.all({json.dumps(calls)}.map((each) => callHook(...each)))"
    script = world.tmp / "extension.mjs"
    script.write_text(
        render("call_hook.js", line=LINE, seconds={"Stop": 2}) + f"console.log(JSON.stringify({answers}))"
    )
    done = subprocess.run([PINNED_BIN / "node", script], capture_output=True, timeout=30, check=True)
    assert json.loads(done.stdout) == [*[{}] * 5, {"sendBack": "Go on, café.", "notice": "$HOME"}]
    assert not world.processes()
