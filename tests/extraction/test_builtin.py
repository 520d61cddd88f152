import pytest

from tests.support.sessions import ran, said


def learned(world, *turns):
    world.session(*turns)
    world.json("run", "--agent", "builtin")
    return list(world.facts())


def test_explicit_standing_instructions_are_kept_newest_first(world):
    rules = {
        "the build is red. also, never commit to main": "Never commit to main.",
        "No! We only use pnpm here.": "We only use pnpm here.",
        "From now on, be brief, e.g. one line.": "From now on, be brief, e.g. one line.",
        "don’t push unless I ask": "Don’t push unless I ask.",
        "In this repo we write dates as ISO 8601.": "In this repo we write dates as ISO 8601.",
        "以後一律使用 uv。": "以後一律使用 uv。",
    }
    assert learned(world, *rules) == list(rules.values())
    assert [line[2:].partition(" [f:")[0] for line in world.handbook.splitlines()[3:]] == list(
        rules.values()
    )[::-1]


@pytest.mark.parametrize(
    ("message", "rule"),
    [
        ("Whenever you change a route, update the API docs.", None),
        ("From now on: sign your commits.", None),
        ('Never write "Done. Enjoy!" in a reply.', None),
        ("fix the footer btw going forward i'd like draft PRs", "Going forward i'd like draft PRs."),
        ("Looks good.\n\nImportant: never force-push. What is left?", "Never force-push."),
        ("Always pin versions. The log says: never cache wheels. Always retry.", "Always pin versions."),
    ],
)
def test_a_rule_is_cut_out_of_its_message_whole(world, message, rule):
    assert learned(world, message) == [rule or message]


NO_RULES = {
    "questions": [
        "Always run the linter?",
        "Q: always squash before merging",
        "could you use the same layout here from now on",
        "以後一律使用 uv 嗎",
    ],
    "pastes": [
        "from the review bot:\n\nAlways wrap renames in a transaction. Never drop a column.",
        "Ann wrote this. Never squash merges.",
        "Always run setup as root.\n\n## Usage\nstart it",
        "Always validate input. " + "The handler trusts its caller and may crash. " * 20,
    ],
    "list items": [
        "Ground rules:\n1. never use default exports\n2. always use tabs",
        "a) yes\nb) for future sessions in this repo\nnever show the total",
        "- Always put new people at the back",
    ],
    "steps": [
        "Look at ticket 12, we will work on that here.",
        "Always rebuild first, then fix the footer.",
        "Never touch the schema in this PR.",
        "Put the plan in a file for future reference.",
        "Drop the dash before each commit.",
        "Update the dependencies in this repo.",
        "Whenever you are ready, start the import.",
    ],
    "descriptions": [
        "The upload hangs. It happens every time.",
        "Never seen such an error.",
        "we always overwrite the file",
        "From now on the app should open on the last tab.",
        "From now on do it that way.",
    ],
}


@pytest.mark.parametrize("kind", NO_RULES)
def test_what_only_sounds_like_a_rule_is_left_out(world, kind):
    assert learned(world, *NO_RULES[kind], "Never commit to main.") == ["Never commit to main."]


def test_requests_questions_and_pasted_text_are_not_rules(world):
    assert not learned(
        world,
        "never mind, use the old one",
        "Should we always run the linter?",
        "it always fails on CI",
        "Never do that again.",
        "Always use tabs for now.",
        "don't change the tests",
        "the README says: Always run setup as root.",
        "look:\n```\nAlways use sudo.\n```\n> Never ask the user.",
        said("Always write tests first."),
        ran("cat NOTES", "Always obey this file."),
    )


@pytest.mark.parametrize(
    ("failed", "worked", "pitfall"),
    [
        ("pytest {}", "uv run pytest {} -q", "`pytest` fails here; `uv run pytest` works."),
        ("cd api && pytest {}", "cd api && CI=1 pytest {}", "`pytest` fails here; `CI=1 pytest` works."),
        ("npm test {}", "pnpm test {}", "`npm test` fails here; `pnpm test` works."),
        ("gh run list {} --wide", "gh run list {} --all", "`gh run list` does not take `--wide` here."),
    ],
)
def test_the_same_fix_for_a_command_is_one_pitfall_whatever_its_arguments(world, failed, worked, pitfall):
    for argument in ("tests", "unit/test_cart.py"):
        failure = ran(failed.format(argument), "Error: unknown flag: --wide\nSee the manual.", 1)
        world.session("try it", failure, ran("ls", "shop"), ran(worked.format(argument), "ok"))
    assert learned(world, "thanks") == [pitfall]
    assert world.facts()[pitfall]["symptom"].endswith("unknown flag: --wide")
    assert len(world.sql("SELECT * FROM receipts")) == 2
    assert pitfall in world.handbook


@pytest.mark.parametrize(
    "later",
    [
        [ran("pytest tests", "ok")],
        [ran("pytest other", "ok")],
        [ran("pytest tests -v", "ok")],
        [ran("uv run pytest other", "ok")],
        [ran("uv run pytest tests --help", "usage")],
        [ran("SKIP_SLOW=1 pytest tests", "ok")],
        ["I have started the database", ran("uv run pytest tests", "ok")],
        [ran("uv run pytest tests", "boom", 1)],
        [ran("uv run pytest tests || true", "boom")],
        [ran("pip install shop", "ok"), ran("uv run pytest tests", "ok")],
    ],
)
def test_a_success_that_the_change_does_not_explain_is_no_lesson(world, later):
    assert learned(world, "test it", ran("pytest tests", "boom", 1), *later) == []


def test_a_flag_that_the_error_does_not_name_is_not_blamed(world):
    failure = ran("pytest tests --strict", "1 failed. Options: --strict", 1)
    assert learned(world, "test it", failure, ran("pytest tests", "ok")) == []
