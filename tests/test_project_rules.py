"""The direction of imports, where hosts are named, and the command reference."""

import ast
import re
from importlib.util import resolve_name

import pytest
import typer

from orchestrator.cli.main import app
from orchestrator.hosts.registry import HOSTS
from orchestrator.store.project_rows import DROPPED, HANDED_OVER
from tests.support.hosts import AGENTS
from tests.support.world import REPOSITORY

SOURCE = REPOSITORY / "orchestrator"
# Every package and loose module. Each may import only those that come after it.
LAYERS = [
    *("api", "cli", "commands", "background", "worker", "extraction", "consolidation", "agents", "hosts"),
    *(
        "recall",
        "sync",
        "memory",
        "identity",
        "jobs",
        "transcripts",
        "store",
        "settings",
        "project",
        "files",
        "hook",
    ),
    *("text", "shipped", "errors"),
]


def layer_of(file):
    return file.relative_to(SOURCE).parts[0].removesuffix(".py")


def imported_modules(code, package):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def upward_imports(code, layer, package):
    above = LAYERS[: LAYERS.index(layer)]
    ours = (module for module in imported_modules(code, package) if module.startswith("orchestrator."))
    return [module for module in ours if module.split(".")[1] in above]


def test_every_package_and_loose_module_has_a_layer():
    assert {layer_of(file) for file in SOURCE.rglob("*.py")} == {*LAYERS, "__init__"}


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    upward = []
    for file in SOURCE.rglob("*.py"):
        if layer_of(file) == layer:
            package = ".".join(file.parent.relative_to(REPOSITORY).parts)
            upward += [(file.name, module) for module in upward_imports(file.read_text(), layer, package)]
    assert upward == []


@pytest.mark.parametrize(
    "code",
    [
        "import orchestrator.cli.main",
        "import os, orchestrator.cli as cli",
        "from orchestrator import cli",
        "from orchestrator.cli.main import app",
        "from ..cli import main",
        "from .. import cli",
        "def later():\n    from orchestrator.cli import main",
    ],
)
def test_an_upward_import_is_found_in_every_form(code):
    assert len(upward_imports(code, "store", "orchestrator.store")) == 1


def may_name_hosts(file):
    return layer_of(file) == "hosts" or file == SOURCE / "hook/dialects.py"


def host_names_in(code):
    """The lines that spell a host's name as a value, or compare something with a host's constant.

    Any such literal counts, since one that is kept in a constant or a table is compared later.
    """
    names = "|".join({*HOSTS, *AGENTS})
    spelled = re.compile(rf"\A(?:{names})\Z|(?:=|\bIN \(|\bIS )\s*'(?:{names})'")  # Alone, or in SQL.
    constant = re.compile(f"HOST|{names.upper()}")
    lines = set()
    for node in ast.walk(ast.parse(code)):
        is_spelled = isinstance(node, ast.Constant) and spelled.search(str(node.value))
        is_compared = isinstance(node, ast.Compare | ast.MatchValue) and any(
            constant.fullmatch(getattr(each, "id", None) or getattr(each, "attr", ""))
            for each in ast.walk(node)
        )
        if is_spelled or is_compared:
            lines.add(node.lineno)
    return sorted(lines)


def test_only_hosts_and_dialects_compare_a_hosts_name():
    files = (file for file in SOURCE.rglob("*.py") if not may_name_hosts(file))
    found = [
        f"{file.relative_to(SOURCE)}:{line}" for file in files for line in host_names_in(file.read_text())
    ]
    assert found == []


@pytest.mark.parametrize(
    "code",
    [
        'host == "gemini"',
        '"pi" != host',
        'host in ("claude", "codex")',
        'host.startswith("openclaw")',
        '{"codex": 1}.get(host)',
        'SPECIAL = "claude"',
        'match host:\n    case "omp": pass',
        "host != transcript.HOST",
        "host == registry.CLAUDE.name",
        "match host:\n    case transcript.HOST: pass",
        "db.value(\"SELECT 1 FROM sessions WHERE tool = 'codex'\")",
    ],
)
def test_a_hosts_name_is_found_in_every_form(code):
    assert len(host_names_in(code)) == 1


@pytest.mark.parametrize(
    "code", ["host == other.host", 'say("Start `codex` once.")', "Header(transcript.HOST)"]
)
def test_a_host_that_is_only_mentioned_or_passed_on_is_not_found(code):
    assert host_names_in(code) == []


def test_the_reference_names_every_command_and_the_manual_no_option_that_is_not_there():
    commands = typer.main.get_command(app).commands
    table = (REPOSITORY / "docs/commands.md").read_text().partition("\n## ")[0]
    assert set(re.findall(r"(?m)(?:^\| |`, )`([a-z]+)", table)) == commands.keys()
    manual = "".join(file.read_text() for file in (REPOSITORY / "README.md", *REPOSITORY.glob("docs/*.md")))
    for name, rest in re.findall(r"(?m)(?:`|^)afterword ([a-z]+)([^`#\n]*)", manual):
        command = commands[name]
        if actions := getattr(command, "commands", None):
            command = actions.get((rest.split() or [""])[0], command)
        options = {option for each in command.params for option in (*each.opts, *each.secondary_opts)}
        assert set(re.findall(r"--[a-z-]+", rest)) <= options, (name, rest)


def test_merging_and_removing_a_project_deal_with_every_table_that_names_one(world):
    """List a new table in `store/project_rows.py`."""
    world.afterword("status")
    query = (
        "SELECT t.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c WHERE c.name = 'project_id'"
    )
    assert sorted(row["name"] for row in world.sql(query)) == sorted(HANDED_OVER + DROPPED)


def test_a_folders_project_is_not_worked_out_from_its_path():
    """Ask `identity.resolver`. These two only want the root, or have no database."""
    files = [file for file in SOURCE.rglob("*.py") if "Project.containing(" in file.read_text()]
    assert sorted(str(file.relative_to(SOURCE)) for file in files) == [
        "commands/opening.py",
        "settings/loading.py",
    ]


BRACKET = re.compile(r"\\.|\[\]?(?:\\.|[^\]\\\n])*\]|\(\)|(\((?:\?>)?)|(\))((?:[*+?]|\{+[\d,]+\}+)\+)?")


def repeats_a_plain_group_possessively(line):
    opened = []
    for opening, closing, possessive in BRACKET.findall(line):
        if opening:
            opened.append(opening)
        elif closing and (opened.pop() if opened else "(") != "(?>" and possessive:
            return True
    return False


def test_only_atomic_groups_are_repeated_possessively():
    """Python before 3.11.5, such as Debian 12's, matches `(?:ab)*+` wrongly. Write `(?>ab)*+`."""
    wrong = ["(?:ab)*+", "(a|b)++", "(?:ab){{1,9}}+", "(?:(?>a)b)*+", "(?>(?:ab)*+c)*+"]
    assert all(map(repeats_a_plain_group_possessively, wrong))
    lines = (line for file in SOURCE.rglob("*.py") for line in file.read_text().splitlines())
    assert list(filter(repeats_a_plain_group_possessively, lines)) == []
