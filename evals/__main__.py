"""Replays a history of sessions with an agent, in a scratch data folder, and scores what memory made of it.

The agent comes from your own settings, and a real one is paid for by your login, with no daily budget.
"""

import argparse
import sys
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from evals import history as histories
from evals.replay import Replay
from evals.scores import score
from orchestrator.cli.output import say, warn
from orchestrator.errors import AfterwordError, Cancelled, UsageError
from orchestrator.hook.data_dir import DataDir
from orchestrator.text.plain import count

SAMPLE = Path(__file__).with_name("sample")


def _options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m evals", description=__doc__)
    add = parser.add_argument
    add("--agent", default="builtin", help="an agent from the settings; builtin by default")
    add("--history", type=Path, default=SAMPLE, metavar="DIR", help="a folder laid out like evals/sample")
    add("--settings", type=Path, metavar="FILE", help="settings to use in place of your own")
    add("--keep", type=Path, metavar="DIR", help="work in this folder and keep it; run again to go on")
    add("--first", type=int, metavar="N", help="stop after this many sessions")
    add("--misses", action="store_true", help="list what each score missed")
    add("--context", action="store_true", help="print what a session would be told at the end")
    options = parser.parse_args(arguments)
    if options.first is not None and options.first < 1:
        parser.error("--first must be at least 1")
    return options


def _evaluate(options: argparse.Namespace, folder: Path) -> int:
    history = histories.load(options.history)
    if options.settings and not options.settings.is_file():
        raise UsageError(f"{options.settings} is not a file.")
    replay = Replay(folder, options.history, options.agent, options.settings or DataDir.locate().config_file)
    names = list(history.sessions)[: options.first]
    if any(step.session != name for step, name in zip(replay.steps, names, strict=False)):
        raise UsageError(f"The sessions have changed since the replay in {folder}. Name a new folder.")
    for number in range(len(replay.steps), len(names)):
        warn(f"{number + 1} of {len(names)}: {names[number]}")
        replay.read(history.sessions[names[number]])

    steps = replay.steps[: len(names)]
    for each in score(history, steps):
        say(f"{each.title:<42} {each.hits:>3} of {each.total}")
        for miss in each.misses if options.misses else ():
            say(f"    {miss}")
    for stage in ("extract", "consolidate"):
        sizes = [each.size for each in replay.prompts if each.stage == stage and each.session in names]
        say(f"{f'prompts to {stage}':<42} {sum(sizes):,} bytes in {count(len(sizes), 'call')}")
    problems = [f"{step.session}: {problem}" for step in steps for problem in step.problems]
    for problem in problems:
        warn(problem)
    if options.context:
        say(f"\nAfter {count(len(replay.steps), 'session')}, the next is told:\n")
        say(replay.context() or "nothing")
    return 1 if problems else 0


def main(arguments: list[str]) -> int:
    """Returns 1 if a session failed or the replay had to stop, and 2 for bad input."""
    options = _options(arguments)
    try:
        with nullcontext(options.keep) if options.keep else TemporaryDirectory() as folder:
            return _evaluate(options, Path(folder))
    except (Cancelled, KeyboardInterrupt):
        return 130
    except (AfterwordError, OSError) as error:
        warn(str(error))
        return 2 if isinstance(error, UsageError) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
