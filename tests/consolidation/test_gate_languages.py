"""Rules get the same protection in each language, and a reversal is found and goes through."""

from typing import NamedTuple

import pytest

from orchestrator.consolidation import related
from orchestrator.recall import notice
from orchestrator.store import facts
from tests.support.gate import Gate, consolidate_writing, line, superseded
from tests.support.memories import add, cite, entry, injected, memory_of, publish


class Said(NamedTuple):
    rule: str
    opposite: str
    other: str  # It has one word in common with the rule.
    old: str
    new: str
    filler: str  # It has one word in common with the new decision.


LANGUAGES = {
    "English": Said(
        "Never commit secrets.",
        "Commit secrets.",
        "Commit after each step.",
        "We deploy to Heroku.",
        "We deploy to Fly now, Heroku is gone.",
        "Deploy service {} at night.",
    ),
    "German": Said(
        "Niemals Geheimnisse einchecken.",
        "Geheimnisse einchecken.",
        "Nach jedem Schritt einchecken.",
        "Sitzungen speichern wir in der Datenbank.",
        "Eine Sitzung wird jetzt im Cache gespeichert, nicht mehr in Datenbanken.",
        "Dienst {} hat einen Cache.",
    ),
    "Russian": Said(
        "Никогда не коммить секреты.",
        "Коммить секреты.",
        "Коммить после каждого шага.",
        "Сессии храним в базе.",
        "Сессию теперь пишем в кэш, база больше не нужна.",
        "У сервиса {} есть кэш.",
    ),
    "Chinese": Said(
        "不要提交密钥。",
        "提交密钥。",
        "每一步之后都要提交。",
        "会话保存在数据库里。",
        "会话现在放进缓存，不再用数据库。",
        "服务{}有缓存。",
    ),
    "Japanese": Said(
        "秘密鍵をコミットしないでください。",
        "秘密鍵をコミットしてください。",
        "こまめにコミットしてください。",
        "セッションはデータベースに保存する。",
        "セッションは今後キャッシュに置き、データベースは使わない。",
        "サービス{}にはキャッシュがある。",
    ),
}
pytestmark = pytest.mark.parametrize("said", LANGUAGES.values(), ids=LANGUAGES)


def test_a_rule_is_not_reworded_merged_dropped_or_displaced(said):
    rule, other = said.rule, said.other
    for written in (
        {"handbook": line(said.opposite, rule) + entry(other)},
        {"summary": line(said.opposite, rule)},
        {"handbook": entry(other, rule)},
        {"handbook": entry(other), "retired": f"- {cite(rule)} dropped: stale"},
        {"handbook": entry(other), "retired": superseded(rule, other)},
    ):
        memory = Gate().hear(rule).run().hear(other).run(**written)
        assert sorted(memory.entries) == sorted([rule, other])
        assert entry(rule) in memory.files["memory_summary.md"]


def test_a_negation_that_the_agent_overlooked_is_a_conflict(said):
    assert Gate().hear(said.rule).run().hear(said.opposite).run().conflicts == [(said.rule, said.opposite)]


def test_a_reversal_is_shown_its_old_decision_replaces_it_and_is_announced(world, said):
    add(world, said.old, *map(said.filler.format, range(30)), source="user", kind="decision")
    publish(world)
    add(world, said.new, source="user", kind="decision")
    with memory_of(world) as memory:
        [close] = related.find(memory, facts.pending(memory.db, memory.project.id)).values()
    assert said.old in [fact.text for fact in close]

    consolidate_writing(world, {"MEMORY.md": entry(said.new), "retired.md": superseded(said.old, said.new)})
    assert {said.old, said.new} & set(injected(world)) == {said.new}
    with memory_of(world) as memory:
        assert f'"{said.old}" {cite(said.old)} gave way to "{said.new}"' in notice.untold(memory)["line"]
