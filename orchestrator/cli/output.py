"""Printing. All text passes `clean`, so nothing from a transcript can steer the terminal."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, TextIO

from orchestrator.errors import AfterwordError
from orchestrator.text.plain import clean

if TYPE_CHECKING:
    from rich.progress import Progress, ProgressColumn


def _write(stream: TextIO, text: str) -> None:
    encoding = stream.encoding or "utf-8"
    stream.write(clean(text).encode(encoding, "backslashreplace").decode(encoding))
    stream.flush()


def say(text: str = "", end: str = "\n") -> None:
    try:
        _write(sys.stdout, text + end)
    except BrokenPipeError:  # The reader has had enough, as `head` has. Typer ends the command quietly.
        raise
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python would try again as it exits.
        raise AfterwordError(f"the output cannot be written: {error.strerror}.") from None


def warn(text: str) -> None:
    _write(sys.stderr, text + "\n")


def say_json(value: object) -> None:
    text = json.dumps(value, indent=2, ensure_ascii=False)
    is_safe = clean(text) == text and (sys.stdout.encoding or "").lower() == "utf-8"
    say(text if is_safe else json.dumps(value, indent=2))


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def local_time(iso: str) -> str:
    return datetime.fromisoformat(iso).astimezone().strftime("%Y-%m-%d %H:%M")


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A line on stderr for each step; in a terminal, with a clock below that shows it is alive."""
    if not sys.stderr.isatty():
        yield warn
        return
    from rich.progress import SpinnerColumn, TimeElapsedColumn

    with _display(SpinnerColumn(), TimeElapsedColumn()) as display:
        display.add_task("")
        yield lambda message: display.console.print(clean(message))


@contextmanager
def progress_bar(done: int, total: int) -> Iterator[tuple[Callable[[str], None], Callable[[int, int], None]]]:
    """As `progress`, with a bar in a terminal. The second function sets how much is done, of how much."""
    if not sys.stderr.isatty():
        yield warn, lambda done, total: None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, SpinnerColumn, TimeElapsedColumn

    with _display(SpinnerColumn(), BarColumn(), MofNCompleteColumn(" of "), TimeElapsedColumn()) as display:
        task = display.add_task("", completed=done, total=total)
        yield (
            lambda message: display.console.print(clean(message)),
            lambda done, total: display.update(task, completed=done, total=total, refresh=True),
        )


def _display(*columns: "ProgressColumn") -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    return Progress(*columns, console=console, transient=True)
