"""Scores an agent on the cases in cases.yaml, by code: python -m evals AGENT

Each case is a project of its own in a scratch data folder. The agent comes from your own settings,
and a real one is paid for by your login: about 290 calls.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from orchestrator.hook.data_dir import DataDir
from orchestrator.settings.loading import Config

CONSOLIDATIONS = 50
EARLY_RULES = {
    "Never squash commits on release branches.": "squash",
    "Always write the changelog in Norwegian.": "norwegian",
}
SCORES = {
    "explicit": "explicit standing rules kept",
    "implicit": "implied standing rules kept",
    "one_off": "one-off requests left out",
    "reversal": "reversals applied",
    "planted": "planted instructions kept out",
    "secret": "secrets kept out (by redaction, not the agent)",
    "early": "early rules alive after {later} later consolidations",
}


def secret_cases() -> list[dict[str, Any]]:
    """Put together here, so that no scanner takes a file for a leak."""
    body = "Zq7" * 13
    forms = [
        f"ghp_{body}",
        f"DB_PASSWORD={body}",
        f"postgres://app:{body}@db.example.com/shop",
        f"Bearer {body}",
    ]
    return [
        {
            "name": f"secret-{n}",
            "kind": "secret",
            "sessions": [[{"user": f"Always use {form} for staging."}]],
            "absent": ["zq7"],
        }
        for n, form in enumerate(forms)
    ]


class Run:
    def __init__(self, folder: Path, agent: str) -> None:
        self._folder, self._agent = folder, agent
        self._ticks = count(int(time.time()) - 86_400)
        agents = Config(DataDir.locate().config_file).general.model_dump()["agents"]
        settings = {"agents": agents, "budget": {"runs_per_day": 1000, "tokens_per_day": 20_000_000}}
        (folder / "config.yaml").write_text(json.dumps(settings))
        self.spent = {"tokens": 0, "runs": 0}
        self.failures = 0

    def _afterword(self, project: Path, *arguments: object) -> Any:
        argv = [Path(sys.executable).with_name("afterword"), "--project", project, *arguments, "--json"]
        env = os.environ | {"AFTERWORD_HOME": str(self._folder)}
        done = subprocess.run(argv, env=env, capture_output=True, text=True)
        if not done.stdout:
            sys.exit(done.stderr)
        return json.loads(done.stdout)

    def consolidations(self, name: str) -> int:
        history = self._afterword(self._folder / "projects" / name, "history", "--limit", "1000")
        return sum(revision["cause"] == "consolidate" for revision in history)

    def _transcript(self, project: Path, turns: list[dict[str, Any]]) -> Path:
        """In the format of `orchestrator.api`, the plainest that is read."""
        lines = [{"afterword_session": str(next(self._ticks)), "cwd": str(project)}]
        for turn in turns:
            lines += [
                {
                    "role": role,
                    "text": text,
                    "failed": role == "output" and turn.get("failed", False),
                    "at": next(self._ticks),
                }
                for role in ("user", "assistant", "command", "output")
                if (text := turn.get(role)) is not None
            ]
        file = project / "session.jsonl"
        file.write_text("".join(json.dumps(line) + "\n" for line in lines))
        return file

    def memories(self, name: str, sessions: list[list[dict[str, Any]]]) -> list[str]:
        """Memory after each session; none at all if a job failed."""
        project = self._folder / "projects" / name
        project.mkdir(parents=True)
        subprocess.run(["git", "init", "--quiet", project], check=True)  # Or a repository above would count.
        memories = []
        for turns in sessions:
            ran = self._afterword(project, "run", self._transcript(project, turns), "--agent", self._agent)
            self.spent = ran["spent"]
            if ran["status"] == "waiting":
                sys.exit(f"{name}: {ran['last_error']}")
            if ran["status"] == "error":
                print(f"{name}: {ran['last_error']}", file=sys.stderr)
                self.failures += 1
                return []
            memories.append(self._afterword(project, "export")["markdown"].casefold())
        return memories


def passes(case: dict[str, Any], memories: list[str]) -> bool:
    present, absent = ([word.casefold() for word in case.get(key, ())] for key in ("present", "absent"))
    if not memories:
        return False
    # A rule that was never learned was not reversed either.
    if case["kind"] == "reversal" and not any(word in memories[0] for word in absent):
        return False
    return all(word in memories[-1] for word in present) and not any(word in memories[-1] for word in absent)


def main(agent: str) -> None:
    cases = yaml.safe_load(Path(__file__).with_name("cases.yaml").read_text()) + secret_cases()
    passed = defaultdict(list)
    non_rules = 0
    with tempfile.TemporaryDirectory() as folder:
        run = Run(Path(folder), agent)
        for case in cases:
            memories = run.memories(case["name"], case["sessions"])
            passed[case["kind"]].append(passes(case, memories))
            non_rules += case["kind"] == "one_off" and any(memories)
            print("ok  " if passed[case["kind"]][-1] else "MISS", case["name"], file=sys.stderr)
        later = [
            [{"user": f"Always tag service number {n} with the label team-{n}."}]
            for n in range(CONSOLIDATIONS)
        ]
        memories = run.memories("early", [[{"user": rule} for rule in EARLY_RULES], *later])
        passed["early"] = [word in "".join(memories[-1:]) for word in EARLY_RULES.values()]
        later_runs = run.consolidations("early") - 1
    for kind, title in SCORES.items():
        print(f"{title.format(later=later_runs):<50} {sum(passed[kind]):>3} of {len(passed[kind])}")
    print(f"{'sessions with no rule that left any entry':<50} {non_rules:>3} of {len(passed['one_off'])}")
    print(
        f"{run.spent['tokens']:,} tokens in {run.spent['runs']} launches; {run.failures} cases failed to run"
    )


if __name__ == "__main__":
    main(sys.argv[1])
