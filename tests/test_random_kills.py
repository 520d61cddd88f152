"""Asks, habits, checks, edits, moves and merges in random order, each killed until it gets through.

A plain model says what memory must hold. `make soak` runs this at length.
"""

import copy
import random
import shutil

import pytest

from tests.conftest import SOAK
from tests.support.hooked import Pane
from tests.support.kills import is_killed_at
from tests.support.memories import cite
from tests.support.repositories import repository
from tests.support.world import files_holding, wait_for

pytestmark = pytest.mark.slow

HEARS_ASKS = "reply(*(fact(turn['text'], kind='ask') for turn in turns if turn['role'] == 'user'))"
ASKS = ("Open pull requests as drafts.", "Show the plan before coding.")
STANDING = ("live", "pending")
ACTIONS = ("remember", "ask", "ask", "enforce", "pin", "make_private", "reword", "forget", "move", "merge")


class Story:
    """Each action changes the model, and returns the command that must do the same to memory."""

    def __init__(self, world, chance):
        self.world, self.chance = world, chance
        self.model = {}  # For each project's folder, the traits of each fact.
        self.forgotten = []
        self._number = 100
        self.add_project(), self.add_project()

    def name(self, word):
        self._number += 1
        return f"{word}{self._number}"

    def add_project(self):
        folder = repository(self.world.folder / self.name("project"))
        self.model[folder] = {}
        assert self.world.afterword("--project", folder, *self.remember(folder)).code == 0

    def rule_in(self, folder):
        rules = [text for text, traits in self.model[folder].items() if traits["kind"] == "preference"]
        return self.chance.choice(rules)

    def remember(self, folder):
        text = f"Never run {self.name('tool')}."
        self.model[folder][text] = new_fact("preference")
        return "remember", text

    def ask(self, folder):
        self.world.session(text := self.chance.choice(ASKS), cwd=folder)
        count_sessions(self.model[folder].setdefault(text, new_fact("ask")), 1)
        return ("run",)

    def enforce(self, folder):
        text, program = self.rule_in(folder), self.name("program")
        self.model[folder][text]["check"] = [program]
        return "enforce", cite(text), "--command", program, "--yes"

    def pin(self, folder):
        return self._switch(folder, "pinned", "pin")

    def make_private(self, folder):
        return self._switch(folder, "private", "private")

    def _switch(self, folder, trait, flag):
        traits = self.model[folder][text := self.rule_in(folder)]
        traits[trait] = not traits[trait]
        return "edit", cite(text), f"--{flag}" if traits[trait] else f"--no-{flag}"

    def reword(self, folder):
        old, new = self.rule_in(folder), f"Stay away from {self.name('tool')}."
        self.model[folder][new] = self.model[folder].pop(old) | {
            "check": None
        }  # It passes only with consent.
        return "edit", cite(old), "--text", new

    def forget(self, folder):
        text = self.rule_in(folder)
        del self.model[folder][text]
        self.forgotten.append(text)
        return "forget", cite(text)

    def move(self, folder):
        """The repository has moved, and the first command there finds it out."""
        self.model[folder.rename(self.world.folder / self.name("moved"))] = self.model.pop(folder)
        return ("status",)

    def merge(self, folder):
        [other] = self.model.keys() - {folder}
        for text, traits in self.model.pop(other).items():
            if text in self.model[folder]:
                count_sessions(self.model[folder][text], traits["sessions"])
            else:
                self.model[folder][text] = traits
        return "projects", "merge", other, folder


def new_fact(kind):
    return {"kind": kind, "sessions": 0, "pinned": False, "private": False, "check": None}


def count_sessions(traits, more):
    traits["sessions"] += more
    traits["kind"] = "habit" if traits["sessions"] > 1 else "ask"


def stored(world, folder):
    listed = [each for each in world.json("--project", folder, "list", "--all") if each["state"] in STANDING]
    assert len({each["text"] for each in listed}) == len(listed)
    return {
        each["text"]: {name: each[name] for name in ("kind", "pinned", "private")}
        | {"sessions": each["sessions"] * (each["kind"] != "preference")}
        | {"check": each["check"] and each["check"]["command"]}
        for each in listed
    }


def assert_sessions_get(world, folder, facts, programs):
    """Each rule and habit is told once, and no ask. Only the checks that stand stop a call."""
    pane = Pane(world, cwd=folder)
    told = [line.partition(" (")[0] for line in pane.starts()]
    assert sorted(told) == sorted(text for text, traits in facts.items() if traits["kind"] != "ask")
    checked = {program for traits in facts.values() for program in traits["check"] or ()}
    assert {program for program in programs if pane.is_stopped(program)} == checked
    pane.session.path.unlink()


@pytest.mark.parametrize("seed", range(SOAK // 50 or 1))
def test_random_kills_leave_each_change_undone_or_done(world, seed):
    chance = random.Random(seed)
    world.agent(extract=HEARS_ASKS)
    world.configure(budget={"runs_per_day": 10_000}, consolidate={"agent": "builtin"})
    story, programs, kills = Story(world, chance), set(), 0
    for action in (
        chance.sample(ACTIONS * 3, 30) if SOAK else ("ask", "enforce", "reword", "forget", "move", "merge")
    ):
        folder = chance.choice(sorted(story.model))
        if action == "forget" and sum(text not in ASKS for text in story.model[folder]) < 2:
            action = "remember"  # The other actions need a rule.
        before = copy.deepcopy(story.model)
        command = getattr(story, action)(folder)
        if action == "move":
            [folder] = story.model.keys() - before.keys()
            before = story.model
        programs.update(each for each in command if str(each).startswith("program"))

        step = chance.randrange(30)
        while is_killed_at(step, world, "--project", folder, *command, counts_sql=True):
            kills += 1
            assert world.sql("PRAGMA integrity_check") == [{"integrity_check": "ok"}]
            assert world.sql("PRAGMA foreign_key_check") == []
            if stored(world, folder) != story.model[folder]:
                assert {each: stored(world, each) for each in before} == before, command
            elif action not in ("ask", "forget"):  # These two have more to do after that.
                break
            step += chance.randrange(1, 30)

        assert {each: stored(world, each) for each in story.model} == story.model, command
        assert len(world.json("projects")) == len(story.model)
        for each, facts in story.model.items():
            assert_sessions_get(world, each, facts, programs)
        if action == "merge":
            shutil.rmtree(world.data / "backups")
            story.add_project()
        assert [files_holding(world.data, text) for text in story.forgotten] == [[]] * len(story.forgotten)
        wait_for(lambda: not world.processes(), seconds=5)
    assert kills
