"""`install` adds only its own entries, and `uninstall` gives the user's bytes back."""

import json
import os
import re
import stat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.hook.dialects import DIALECTS
from orchestrator.hosts.edits import jsonc
from orchestrator.hosts.registry import WITH_HOOKS
from orchestrator.text.lists import in_words
from tests.hosts.contract.test_install import STYLES, THEIR_HOOK, place
from tests.support.hosts import hooks_file
from tests.support.memories import add


@pytest.mark.parametrize("again", [False, True], ids=["", "installed again"])
@pytest.mark.parametrize("text", STYLES.values(), ids=STYLES)
def test_uninstall_keeps_what_the_user_changed_since(world, text, again):
    file = place(world, "claude", text)
    world.afterword("install")
    file.write_bytes(file.read_bytes() + b"\n// mine")
    if again:
        world.afterword("install")
    world.afterword("uninstall")
    assert file.read_bytes().decode() == text + "\n// mine"


def test_the_users_hook_beside_ours_and_a_rule_that_they_had_already_survive(world):
    rule = f"Read(/{world.data}/memory/**)"
    file = place(world, "claude", json.dumps({"permissions": {"allow": [rule]}}))
    world.afterword("install")
    changed = json.loads(file.read_text())
    changed["hooks"]["Stop"][0]["hooks"].append(THEIR_HOOK["hooks"][0])
    changed["hooks"]["SessionEnd"].append(THEIR_HOOK)
    file.write_text(json.dumps(changed))
    world.afterword("uninstall")
    hooks = {"Stop": [THEIR_HOOK], "SessionEnd": [THEIR_HOOK]}
    assert json.loads(file.read_text()) == {"permissions": {"allow": [rule]}, "hooks": hooks}


def test_a_linked_dotfile_stays_a_link_and_keeps_its_mode(world):
    file, real = place(world, "claude", ""), world.folder / "dotfiles.json"
    file.unlink()
    real.write_text("{}")
    real.chmod(0o644)
    file.symlink_to(real)
    world.afterword("install")
    assert (file.is_symlink(), "afterword-hook" in real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (
        True,
        True,
        0o644,
    )


@pytest.mark.parametrize(
    "text", ['{"a": ', "[]", '{"hooks": []}', '{"hooks": {"SessionEnd": {}}}', "[" * 9999], ids=range(5)
)
def test_a_file_that_does_not_parse_is_refused_and_the_other_tools_are_done(world, text):
    file = place(world, "claude", text)
    result = world.afterword("install", "claude", "codex")
    assert (result.code, file.read_text(), f"{file} was left alone" in result.err) == (1, text, True)
    assert "afterword-hook" in world.hook_command("codex")


def test_a_dry_run_shows_the_diff_and_writes_nothing(world):
    file = place(world, "claude", '{\n  "env": {"MY_API_KEY": "Zq7Zq7Zq7"}\n}')
    shown = world.afterword("install", "--dry-run").out
    assert ('+    "SessionEnd": [' in shown, "Zq7" in shown) == (True, False)
    assert ("hooks" in file.read_text(), world.data.exists()) == (False, False)


def test_install_says_what_will_happen_and_uninstall_removes_files_that_it_made(world):
    assert f"None of {in_words(WITH_HOOKS, 'and')} was found" in world.afterword("install").err
    said = world.afterword("install", "codex", "gemini").out
    assert all(
        words in said
        for words in ("the tool that recorded it", "60 launches", "`afterword run`", "approve the hooks")
    )
    world.afterword("uninstall")
    assert [path for path in world.home.rglob("*") if path.is_file()] == []


def test_a_moved_installation_replaces_its_entries_in_place(world):
    file = place(world, "codex", "{}")
    world.afterword("install")
    before = json.loads(file.read_text())
    before["hooks"]["Stop"].append(THEIR_HOOK)
    file.write_text(json.dumps(before).replace("/afterword-hook", "/old/afterword-hook"))
    world.afterword("install")
    assert json.loads(file.read_text()) == before


def test_hooks_work_from_awkward_paths_and_use_the_link_that_outlives_an_upgrade(world):
    world.data = world.folder / "my $HOME's data"
    link = world.folder / "my bin/afterword-hook"
    link.parent.mkdir()
    link.symlink_to(os.path.join(os.path.dirname(os.sys.executable), "afterword-hook"))
    os.environ.update(AFTERWORD_HOME=str(world.data), PATH=f"{link.parent}:{os.environ['PATH']}")
    add(world, "A rule.", source="user")
    world.afterword("install", "claude")
    del os.environ["AFTERWORD_HOME"]
    assert f" '{link}' claude " in world.hook_command("claude")
    assert "$HOME" not in world.hook_command("claude")
    assert "A rule." in world.injected()
    world.settle()


values = st.recursive(
    st.none() | st.text('a"/*,]\\', max_size=4), lambda inner: st.lists(inner, max_size=3), max_leaves=5
)
gaps = st.sampled_from(["", " ", "\n", "\r\n\t", " // a, ] \n", '/* " */'])


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(gaps, values, gaps), max_size=3), st.booleans(), gaps, values, st.data())
@pytest.mark.slow
def test_splicing_changes_exactly_one_item_and_keeps_every_comment(items, trailing, gap, value, data):
    inside = ",".join(f"{before}{json.dumps(item)}{after}" for before, item, after in items)
    text = f'{{"a": [{inside}{"," * (trailing and bool(items))}{gap}]}}'
    expected = [item for _, item, _ in items] + [value]
    grown = jsonc.append(text, ["a"], value)
    assert jsonc.parse(grown) == {"a": expected}
    index = data.draw(st.integers(0, len(items)))
    shrunk = jsonc.remove(grown, ["a", index])
    assert jsonc.parse(shrunk) == {"a": expected[:index] + expected[index + 1 :]}
    assert [shrunk.count(comment) for comment in ("// a, ]", '/* " */')] == [
        text.count("// a, ]"),
        text.count('/* " */'),
    ]


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_tool_hooks_are_for_the_shell_and_file_tools_only_and_timeouts_are_numbers(world, host):
    assert "shell and the file tools" in world.afterword("install", host).out
    dialect = DIALECTS[host]
    for event, [group] in json.loads(hooks_file(host, world.home).read_text())["hooks"].items():
        assert isinstance(group["hooks"][0]["timeout"], int)
        assert ("matcher" in group) == dialect.events[event].endswith("_call")
        assert set(re.findall(r"\w+", group.get("matcher", ""))) <= set(dialect.tools)


def test_an_install_from_before_tool_hooks_is_well_and_doctor_says_what_it_misses(world):
    world.configure(extract={"agent": "builtin"}, consolidate={"agent": "builtin"})
    world.afterword("install", "claude")
    file = hooks_file("claude", world.home)
    settings = json.loads(file.read_text())
    old = {
        event: settings["hooks"][event]
        for event in ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd")
    }
    file.write_text(json.dumps(settings | {"hooks": old}))
    found = {each["check"]: each for each in world.json("doctor")["checks"]}
    assert (found["hooks"]["ok"], found["tool hooks"]["ok"]) == (True, True)
    assert "miss checks, reminders and rules for subagents" in found["tool hooks"]["found"]
    world.afterword("install", "claude")
    assert json.loads(file.read_text())["hooks"] == settings["hooks"]
