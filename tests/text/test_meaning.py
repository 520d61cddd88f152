"""Content words and clauses, in each language that rules are protected in."""

import pytest

from orchestrator.text.clauses import contradicts
from orchestrator.text.content_words import content_words


@pytest.mark.parametrize(
    ("one", "other", "shared"),
    [
        ("Never commit secrets", "We committed a secret", 2),
        ("Never commit secrets", "Never commit build output", 1),
        ("Please don't do that again", "Don't do it, please", 0),
        ("Keine großen Dateien einchecken", "Die Datei ist zu groß", 2),
        ("Всегда запускай тесты", "Не трогай тест", 1),
        ("不要提交密钥", "密钥在哪里", 1),
        ("テストを必ず実行する", "テストは不要です", 1),
    ],
)
def test_texts_share_the_stems_that_carry_meaning(one, other, shared):
    assert len(content_words(one) & content_words(other)) == shared


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Never push to main without asking me.", "Push to main without asking."),
        ("Never push to main without asking me.", "Push to main."),
        ("Use testify.", "Never use testify."),
        ("Commit without signing.", "Commit with signing."),
        ("Use pnpm, never npm.", "Use npm for installs."),
        ("Commit with `--no-verify`.", "Never commit with `--no-verify`."),
        ("No use of floats.", "Use floats."),
        ("We use Postgres, not MongoDB.", "We use MongoDB, not Postgres."),
        ("Niemals direkt auf main pushen.", "Direkt auf main pushen."),
        ("Никогда не коммить секреты.", "Коммить секреты."),
        ("不要直接推送到主分支。", "直接推送到主分支。"),
        ("メインブランチにプッシュしないでください。", "メインブランチにプッシュしてください。"),
    ],
)
def test_a_clause_less_its_negation_contradicts(one, other):
    assert contradicts(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Never push to main without asking me.", "Ask before pushing to main."),
        ("Don't use npm, use pnpm.", "Use pnpm instead of npm."),
        ("Never commit secrets.", "Commit after each step."),
        ("Never commit secrets.", "Do not commit secrets."),
        ("File notes in the wiki, not in a board comment.", "When opening a ticket, put it on the board."),
        ("Write release notes without emoji.", "Write short release notes."),
        (
            "Bump the version at a release, not with each change.",
            "Fit the manual and the samples to the change.",
        ),
    ],
)
def test_other_words_for_the_same_or_for_something_else_do_not_contradict(one, other):
    assert not contradicts(one, other)
