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


@pytest.mark.parametrize("fix", ["uv run pytest tests", "PYTHONPATH=. pytest tests", "pytest tests --forked"])
def test_a_command_that_worked_with_a_changed_flag_variable_or_runner(world, fix):
    turns = ["test it", ran("pytest tests", "ImportError: shop", 1), ran("ls", "shop"), ran(fix, "3 passed")]
    assert learned(world, *turns) == [f"`pytest tests` fails here; `{fix}` works."]
    assert "`pytest tests` fails" in world.handbook


@pytest.mark.parametrize(
    "later",
    [
        [ran("pytest tests", "ok")],
        [ran("pytest other", "ok")],
        [ran("pytest tests --help", "usage")],
        [ran("pytest tests -x", "boom", 1)],
        [ran("pytest tests || true", "boom")],
        [ran("pip install shop", "ok"), ran("pytest tests -q", "ok")],
    ],
)
def test_a_success_that_the_change_does_not_explain_is_no_lesson(world, later):
    assert learned(world, "test it", ran("pytest tests", "boom", 1), *later) == []
