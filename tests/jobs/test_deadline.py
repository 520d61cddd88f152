"""The one way to run a program with a deadline."""

import sys
import time

from orchestrator.jobs.deadline import ask, run_with_deadline
from tests.support.world import wait_for


def test_input_and_output_far_larger_than_a_pipe_pass_whole():
    data = bytes(range(256)) * 8000
    assert run_with_deadline(["cat"], deadline=None, stdin=data).stdout == data


def test_a_program_that_ignores_its_input_still_gives_its_code_and_its_errors():
    ended = run_with_deadline(["sh", "-c", "echo no >&2; exit 3"], deadline=None, stdin=b"x" * 500_000)
    assert ended.returncode == 3
    assert ended.stderr == b"no\n"
    assert not ended.timed_out


def test_at_the_deadline_the_program_and_its_children_end_and_its_output_is_kept(world):
    ended = run_with_deadline(["sh", "-c", "echo begun; sleep 60 & sleep 60"], deadline=time.monotonic() + 1)
    assert ended.timed_out
    assert ended.stdout == b"begun\n"
    wait_for(lambda: not world.processes(), seconds=5)


def test_the_deadline_holds_for_a_program_that_has_closed_its_outputs():
    argv = ["sh", "-c", "exec >&- 2>&-; sleep 60"]
    assert run_with_deadline(argv, deadline=time.monotonic() + 0.3).timed_out


def test_a_server_keeps_its_input_until_it_has_answered(world):
    server = (
        "import select, sys; input()\n"
        "print('too early' if select.select([0], [], [], 0.3)[0] else 'the answer', flush=True)\n"
        "sys.stdin.read()"
    )
    assert ask([sys.executable, "-c", server], world.tmp, "question\n", until=b"answer") == (0, "the answer")
