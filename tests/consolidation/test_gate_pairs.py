"""Which two facts may share an entry, and which may take another's place."""

import pytest

from tests.support.gate import Gate, line, superseded

NEAR_DUPLICATES = [
    ("Never force-push.", "No force-pushes, ever."),
    ("Never commit secrets.", "Do not commit secrets."),
    ("Don't mock the database.", "Please never mock the database."),
    ("Always run the tests before committing.", "Run tests before you commit."),
    ("Use pnpm.", "Always use pnpm, not npm."),
    ("Use pnpm instead of npm.", "We use pnpm, not npm."),
    ("Run `make lint` before pushing.", "Always run make lint before a push."),
    ("Niemals direkt auf main pushen.", "Bitte nie direkt auf main pushen."),
    ("Никогда не коммить секреты.", "Пожалуйста, не коммить секреты."),
    ("Не пушь в main.", "Никогда больше не пушь в main."),
    ("Don't forget to run the tests.", "Always run the tests."),
    ("不要提交密钥。", "请永远不要提交密钥。"),
    ("メインブランチにプッシュしないでください。", "メインブランチにプッシュしないこと。"),
]
DIFFERENT = [
    ("Never commit secrets.", "Never commit build output."),
    ("Use testify.", "Never use testify."),
    ("Never push to main without asking.", "Push to main without asking."),
    ("Never push to main.", "Never force-push to main."),
    ("Never rebase main.", "Never rebase on main."),
    ("Never deploy.", "Never deploy on Fridays."),
    ("Never deploy.", "On Fridays, never deploy."),
    ("Use pnpm, not npm.", "Use pnpm."),
    ("Run the tests before committing.", "Run the tests after committing."),
    ("Prefer pnpm over npm.", "Prefer npm over pnpm."),
    ("We use Postgres, not MongoDB.", "We use MongoDB, not Postgres."),
    ("Delete branches with `git branch -d`.", "Delete branches with `git branch -D`."),
    ("Commit with --verify.", "Commit with --no-verify."),
    ("Target Python 3.11.", "Target Python 3.12."),
    ("Write the driver in C.", "Write the driver in C++."),
    ("Keep coverage > 80.", "Keep coverage < 80."),
    ("Turn tracing on.", "Turn tracing off."),
    ("No push to main.", "No, push to main."),
    ("Tests vor dem Commit ausführen.", "Tests nach dem Commit ausführen."),
    ("Keine Geheimnisse einchecken.", "Geheimnisse einchecken."),
    ("Не коммить секреты.", "Не коммить логи."),
    ("Никогда не пушь в main.", "Всегда пушь в main."),
    ("不要提交密钥。", "不要提交日志。"),
    ("不要直接推送到主分支。", "直接推送到主分支。"),
    ("提交之前运行测试。", "提交之后运行测试。"),
    ("ログをけす。", "ログをのこす。"),
    ("メインブランチにプッシュしないでください。", "メインブランチにプッシュしてください。"),
]
REVERSALS = [
    ("Use testify.", "Never use testify."),
    ("Use make.", "Never use make."),
    ("We deploy to Heroku.", "We deploy to Fly now, Heroku is gone."),
    ("Pull requests target the nightly branch.", "Pull requests must target trunk."),
    ("Always format Python files with yapf.", "Format Python with ruff."),
    ("Lokale Cluster immer mit minikube starten.", "Lokale Cluster ab sofort mit k3d starten."),
    ("Запускай тесты через pytest.", "Тесты теперь запускаем через tox."),
    ("使用 Heroku 部署。", "现在部署到 Fly，不再用 Heroku。"),
    ("不要直接推送到主分支。", "可以直接推送到主分支。"),
    ("テストはJestで実行する。", "テストはVitestで実行する。"),
]
UNRELATED = [
    ("Never commit .env.", "Commit after each step."),
    ("Never commit secrets.", "Never commit build output."),
    ("Always write a changelog entry.", "The dev server listens on port 8080."),
    ("Use testify.", "Use pnpm."),
    ("Use make.", "Never use tabs."),
    ("Niemals Geheimnisse einchecken.", "Bitte immer kleine Änderungen einchecken."),
    ("Никогда не коммить секреты.", "Всегда коммить после каждого шага."),
    ("不要删除数据库。", "数据库要每天备份。"),
    ("秘密鍵をコミットしないでください。", "こまめにコミットしてください。"),
]


def merged(older, later):
    return Gate().hear(older).run().hear(later).run(line("Whatever.", older, later))


def replaced(older, later):
    return Gate().hear(older).run().hear(later).run(retired=superseded(older, later))


@pytest.mark.parametrize(("older", "later"), NEAR_DUPLICATES)
def test_near_duplicates_merge_and_read_as_the_later(older, later):
    assert merged(older, later).entries == [later]


@pytest.mark.parametrize(("older", "later"), DIFFERENT)
def test_rules_that_differ_stay_two_entries(older, later):
    assert merged(older, later).entries == [later, older]


@pytest.mark.parametrize(("older", "later"), REVERSALS)
def test_a_later_rule_on_the_same_thing_supersedes(older, later):
    memory = replaced(older, later)
    assert memory.entries == [later]
    assert memory.conflicts == []


@pytest.mark.parametrize(("older", "later"), UNRELATED)
def test_a_rule_on_something_else_displaces_nothing_and_the_pair_is_a_conflict(older, later):
    memory = replaced(older, later)
    assert memory.entries == [older, later]
    assert memory.conflicts == [(older, later)]
