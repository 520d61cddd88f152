"""`doctor` names why no hook would run, and fails only for what is installed."""

import json
import shutil
import subprocess

import pytest

from tests.support.sessions import said
from tests.support.world import AFTERWORD


def found(world, check):
    return next(each["found"] for each in world.json("doctor")["checks"] if each["check"] == check)


def test_an_unused_tool_is_no_problem_and_models_and_budget_are_named(world, real_cli):
    real_cli("claude")
    (world.home / ".gemini").mkdir()
    world.configure(agents={"claude": {"consolidate": {"model": "opus"}}}, budget={"runs_per_day": 7})
    world.afterword("install", "claude")
    result = world.afterword("doctor")
    assert result.code == 0
    for words in ("claude, with haiku", "claude, with opus", "7 of 7 launches", "started a detached worker"):
        assert words in result.out


@pytest.mark.parametrize(
    ("tool", "file", "text", "setting"),
    [
        ("claude", ".claude/settings.local.json", '{"disableAllHooks": true}', "disableAllHooks"),
        ("codex", ".codex/config.toml", "features.hooks = false", "features.hooks"),
        ("gemini", ".gemini/settings.json", '{"hooksConfig": {"enabled": false}}', "hooksConfig.enabled"),
    ],
)
def test_a_project_that_switches_hooks_off_is_named(world, tool, file, text, setting):
    world.afterword("install", tool)
    (world.project / file).parent.mkdir()
    (world.project / file).write_text(text)
    assert found(world, "hooks") == f"switched off by {setting} in {world.project / file}"


@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_a_managed_policy_that_stops_our_hooks_is_named(world, real_cli):
    cli = real_cli("claude")
    world.afterword("install", "claude")
    policy = world.folder / "policy.json"
    policy.write_text(json.dumps({"allowManagedHooksOnly": True}))
    managed = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/etc", "--ro-bind", "/etc/passwd", "/etc/passwd"]
    managed += ["--ro-bind", policy, "/etc/claude-code/managed-settings.json"]
    subprocess.run([*managed, "claude", *cli.headless()], input=b"hello", check=True, timeout=60)
    assert not (world.data / "sessions").exists()
    told = subprocess.run([*managed, AFTERWORD, "doctor"], capture_output=True, text=True).stdout
    assert "switched off by allowManagedHooksOnly in /etc/claude-code/managed-settings.json" in told


def test_a_host_whose_sessions_give_no_typed_turn_is_a_problem(world):
    world.afterword("install", "gemini")
    for number in range(2):
        world.session(f"<said>prompt {number}</said>", said("Yes."), tool="gemini")
    world.json("run", "--agent", "builtin")
    [check] = [each for each in world.json("doctor")["checks"] if each["check"] == "transcripts"]
    assert (check["tool"], check["ok"]) == ("gemini", False)


def test_an_interpreter_that_is_gone_is_named(world):
    world.afterword("install", "claude")
    hook, file = world.folder / "afterword-hook", world.home / ".claude/settings.json"
    hook.write_text("#!/gone/python3\n")
    hook.chmod(0o755)
    file.write_text(file.read_text().replace(f"{AFTERWORD}-hook", str(hook)))
    assert found(world, "round trip") == "the hook's interpreter is gone: /gone/python3"
