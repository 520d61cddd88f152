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

QUIET_SECONDS = 2.0
_SPINNER = "line"  # The default is not ASCII, which some terminals cannot show.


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


def _can_redraw() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


@contextmanager
def progress(doing: str) -> Iterator[Callable[[str], None]]:
    """A line on stderr for each step; in a terminal, with a clock below that shows it is alive.

    `doing` tells what goes on until the first step. A pipe gets it only if that takes long.
    """
    if not _can_redraw():
        from threading import Timer

        timer = Timer(QUIET_SECONDS, warn, [doing])

        def show_in_a_pipe(message: str) -> None:
            timer.cancel()
            warn(message)

        timer.start()
        try:
            yield show_in_a_pipe
        finally:
            timer.cancel()
            timer.join()
        return
    from rich.progress import SpinnerColumn, TextColumn, TimeElapsedColumn

    with _display(SpinnerColumn(_SPINNER), TimeElapsedColumn(), TextColumn("{task.description}")) as display:
        task = display.add_task(doing)

        def show(message: str) -> None:
            display.update(task, description="", refresh=True)
            _print_above(display, message)

        yield show


@contextmanager
def progress_bar(done: int, total: int) -> Iterator[tuple[Callable[[str], None], Callable[[int, int], None]]]:
    """As `progress`, with a bar in a terminal. The second function sets how much is done, of how much."""
    if not _can_redraw():
        yield warn, lambda done, total: None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, SpinnerColumn, TimeElapsedColumn

    with _display(
        SpinnerColumn(_SPINNER), BarColumn(), MofNCompleteColumn(" of "), TimeElapsedColumn()
    ) as display:
        task = display.add_task("", completed=done, total=total)
        yield (
            lambda message: _print_above(display, message),
            lambda done, total: display.update(task, completed=done, total=total, refresh=True),
        )


def _print_above(display: "Progress", message: str) -> None:
    display.console.print(clean(message), soft_wrap=True)  # A path that Rich breaks cannot be copied.


def _display(*columns: "ProgressColumn") -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    return Progress(*columns, console=console, transient=True, redirect_stdout=False)
