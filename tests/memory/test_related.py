"""Finding the facts that are about the same thing as a text."""

import pytest

from orchestrator.memory.related import closest
from tests.support.memories import add, memory_of


def close_to(world, text, limit=3, **options):
    with memory_of(world) as memory:
        return [fact.text for fact in closest(memory, text, limit, **options)]


def test_a_rare_word_finds_an_old_fact_behind_many_that_share_a_common_one(world):
    add(world, "We deploy to Heroku.", *(f"Deploy step {number} is slow." for number in range(300)))
    assert close_to(world, "We deploy to Fly now, Heroku is gone.")[0] == "We deploy to Heroku."


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Tests run in containers.", "Never run a test in a container."),
        ("Sicherungen laufen nachts.", "Keine Sicherung mehr."),
        ("Запускай миграции вручную.", "Забудь про миграцию."),
        ("提交前运行测试。", "不要运行测试。"),
        ("デプロイは金曜日にしない。", "デプロイはいつでもよい。"),
    ],
)
def test_another_form_of_a_word_is_found_and_nothing_unrelated(world, old, new):
    add(world, old, "We never use the cache.")
    assert close_to(world, new) == [old]


@pytest.mark.parametrize("change", ["trusted = 0", "state = 'retired'", "project_id = 'other'"])
def test_what_is_held_back_retired_or_another_projects_is_left_out(world, change):
    add(world, "Use testify.")
    world.sql(f"UPDATE facts SET {change}")
    assert close_to(world, "Never use testify.") == []


def test_a_pending_fact_is_left_out_only_on_request(world):
    add(world, "Use testify.")
    assert [len(close_to(world, "testify", only_live=flag)) for flag in (False, True)] == [1, 0]


@pytest.mark.parametrize("text", ["Use testify.", "", 'the " OR * NEAR('])
def test_a_text_finds_neither_itself_nor_an_error(world, text):
    add(world, "Use testify.")
    assert close_to(world, text) == []
