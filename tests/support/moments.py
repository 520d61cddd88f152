"""Races, played in a fixed order."""

from contextlib import contextmanager
from unittest import mock


@contextmanager
def once_after(owner, step, meanwhile):
    """Let something else happen at an exact moment of a command that runs in this process."""
    original, due = getattr(owner, step), [meanwhile]

    def interrupted(*arguments, **options):
        result = original(*arguments, **options)
        while due:
            due.pop()()
        return result

    with mock.patch.object(owner, step, interrupted):
        yield
    assert not due
