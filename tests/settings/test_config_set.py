"""`config set` and `config unset`."""

import json

import pytest

from orchestrator.commands.config import change
from orchestrator.errors import UsageError

KEY = "recall.max_bytes"


@pytest.fixture
def file(world):
    world.data.mkdir()
    return world.data / "config.yaml"


def after(file, before, key, value):
    file.write_bytes(before.encode())
    change(file, key, value, None)
    return file.read_bytes().decode()


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("", "recall:\n  max_bytes: 2000\n"),
        ("# Mine", "# Mine\nrecall:\n  max_bytes: 2000\n"),
        ("---\n", "---\nrecall:\n  max_bytes: 2000\n"),
        ("{}\n", "{recall: {max_bytes: 2000}}\n"),
        ("recall:  # r\n  max_bytes:   '3000'  # m\n", "recall:  # r\n  max_bytes:   2000  # m\n"),
        ("recall:\n  max_bytes:  # m\n", "recall:\n  max_bytes: 2000  # m\n"),
        ("recall:  # r\n# end\n", "recall:  # r\n  max_bytes: 2000\n# end\n"),
        ("recall: ~ # r\n", "recall: # r\n  max_bytes: 2000\n"),
        ("recall: {}", "recall: {max_bytes: 2000}"),
        ("recall: {enabled: no}  # r\n", "recall: {enabled: no, max_bytes: 2000}  # r\n"),
        (
            "recall:\n    enabled: no # e\n\n# Sync\nsync: {}\n",
            "recall:\n    enabled: no # e\n    max_bytes: 2000\n\n# Sync\nsync: {}\n",
        ),
        (
            "capture:\r\n    exclude:\r\n    - a  # a",
            "capture:\r\n    exclude:\r\n    - a  # a\r\nrecall:\r\n    max_bytes: 2000\r\n",
        ),
        ("recall:\n\xa0\xa0enabled: no\n", "recall:\n\xa0\xa0enabled: no\n  max_bytes: 2000\n"),
    ],
)
def test_set_changes_nothing_else(file, before, expected):
    assert after(file, before, KEY, "2000") == expected


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("# Top\nrecall:\n  max_bytes: 2000\n# End\n", "# Top\n# End\n"),
        ("recall:\r\n  max_bytes: 2000 # m\r\n  enabled: no", "recall:\r\n  # m\r\n  enabled: no"),
        ("\ufeffrecall: {max_bytes: 2000}\nsync: {}\n", "\ufeffsync: {}\n"),
        ("recall: {max_bytes: 2000, enabled: no}", "recall: {enabled: no}"),
        ("recall: {enabled: no, max_bytes: 2000}", "recall: {enabled: no}"),
        ("recall: {enabled: no}", "recall: {enabled: no}"),
    ],
)
def test_unset_changes_nothing_else(file, before, expected):
    assert after(file, before, KEY, None) == expected


def test_a_list_that_is_replaced_leaves_its_comments(file):
    before = "capture:\n  exclude:  # why\n    - 'a#b'  # first\n    - c  # second\n  # on\n  enabled: yes\n"
    expected = 'capture:\n  exclude: [x, "y z"]  # second  # why  # first\n  # on\n  enabled: yes\n'
    assert after(file, before, "capture.exclude", "[x, y z]") == expected


@pytest.mark.parametrize("value", ["1.10", "no", "a: b # c", "~", "it's, é", "a\nb", "*x", "-"])
def test_a_value_stays_the_text_that_was_typed(world, file, value):
    file.write_text("agents: {claude: {extract: {model: x}}}\n")
    world.json("config", "set", "agents.claude.extract.model", value)
    assert world.json("config")["agents"]["claude"]["extract"]["model"] == value


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_file_keeps_its_encoding(file, encoding):
    file.write_bytes("# Café\r\nrecall:\r\n  max_bytes: 3000\r\n".encode(encoding))
    change(file, KEY, "2000", None)
    assert file.read_bytes() == "# Café\r\nrecall:\r\n  max_bytes: 2000\r\n".encode(encoding)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["set", "recal.max_byte", "2000"], "Did you mean recall.max_bytes?"),
        (["set", "tokens-per-day", "1"], "Did you mean budget.tokens_per_day?"),
        (["unset", "recall.max_byte"], "Did you mean recall.max_bytes?"),
        (["set", "agents.cluade.executable", "x"], "Did you mean agents.claude.executable?"),
        (["set", "recall.max_bytes.x", "1"], "is not a setting"),
        (["set", "", "1"], "is not a setting"),
        (["set", KEY, "-5"], "recall.max_bytes must be greater than or equal to 1000"),
        (["set", "recall", "no"], "recall must hold `key: value` pairs"),
        (["set", "extract.agent", "codx"], "Did you mean 'codex'?"),
        (["set", "extract.agent", "[codex"], "not valid YAML"),
        (["set", "consolidate.heartbeat_seconds", "86400"], "below its lease_seconds"),
        (["set", "projects.shop.recall.enabled", "no"], "must be a full path"),
        (["set", "agents.claude.executable", "--global"], "No such option"),
        (["set", KEY], "config set KEY VALUE"),
        (["unset", KEY, "1"], "config unset KEY"),
    ],
)
def test_bad_input_names_its_cause_and_leaves_the_file(world, file, arguments, message):
    file.write_text("# Mine\n")
    ran = world.afterword("config", *arguments)
    assert (ran.code, file.read_text()) == (2, "# Mine\n")
    assert message in ran.err


@pytest.mark.parametrize("key", ["projects./a.recall.enabled", "projects./b.recall.enabled"])
@pytest.mark.parametrize("value", ["yes", None])
def test_a_key_that_an_anchor_shares_is_left_alone(file, key, value):
    before = "projects:\n  /a: &off\n    recall: {enabled: no, max_bytes: 2000}\n  /b: *off\n"
    with pytest.raises(UsageError, match="by hand"):
        after(file, before, key, value)
    assert file.read_text() == before


def test_a_file_that_does_not_load_can_be_mended(world, file):
    file.write_text("recal: {enabled: no}\n")
    assert world.json("config", "unset", "recal")["changed"]
    file.write_text("recall: {max_bytes: 1}\n")
    assert world.json("config", "set", KEY, "2000")["changed"]


def test_a_folder_gets_the_entry_that_names_it_already(world, file):
    folder = world.home / "my.sync.app"
    folder.mkdir()
    file.write_text("projects:\n  ~/my.sync.app/: {sync: {automatic: no}}\n")
    world.json("config", "set", KEY, "2000", "--project", folder)
    assert "  ~/my.sync.app/: {sync: {automatic: no}, recall: {max_bytes: 2000}}\n" in file.read_text()
    assert world.json("config")["recall"]["max_bytes"] != 2000
    world.json("config", "unset", "projects.~/my.sync.app/")
    assert file.read_text() == ""


def test_a_new_agent_starts_with_its_command(world):
    world.json("config", "set", "agents.mine.extract.argv", "[my-llm, --json]")
    world.json("config", "set", "agents.mine.extract.env.MODE", "fast")
    recipe = world.json("config")["agents"]["mine"]["extract"]
    assert (recipe["argv"], recipe["env"]) == (["my-llm", "--json"], {"MODE": "fast"})


def test_every_projects_snapshot_follows(world):
    world.json("remember", "Use tabs.", "--project", world.tmp)
    world.json("config", "set", KEY, "2000")
    snapshots = [json.loads(each.read_text()) for each in (world.data / "recall").glob("*.json")]
    assert [each["max_bytes"] for each in snapshots if "root" in each] == [2000, 2000]


def test_commands_at_once_lose_no_change(world):
    keys = ["budget.runs_per_day", "budget.tokens_per_day", KEY]
    processes = [world.spawn("config", "set", key, "2000") for key in keys]
    assert [each.wait() for each in processes] == [0, 0, 0]
    assert (world.data / "config.yaml").read_text().count("2000") == 3
