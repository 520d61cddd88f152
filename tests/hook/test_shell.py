"""Which commands a command line runs."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orchestrator.hook import shell

COMMITS = [
    "git commit",
    "git add . && git commit -m 'x'",
    "git add .;git commit",
    "git add .\ngit commit",
    "false || git commit",
    "echo x | git commit -F -",
    "sleep 1 & git commit",
    "(cd x && git commit)",
    "((cd x; ls) && git commit)",
    "{ git commit; }",
    "echo $(git commit)",
    'echo "done: $(git commit -m "x")"',
    "echo `git commit`",
    "echo ${X:-$(git commit)}",
    "diff <(git commit) x",
    "sh -c 'git commit'",
    '/bin/bash -lc "cd x && git commit"',
    "bash -euo pipefail -c 'git commit'",
    "eval 'git commit'",
    "A=1 B='x y' git commit",
    "env -u A B=1 git commit",
    "sudo -u me timeout -s KILL 5 nice -n 3 git commit",
    "ls | xargs -n 1 -I {} git commit {}",
    "time git commit",
    "time (git commit)",
    "command git commit",
    "! git commit",
    "if git commit; then :; fi",
    "if true; then git commit; else :; fi",
    "for x in a b; do git commit; done",
    "for ((i = 0; i < 2; i++)); do git commit; done",
    "while read x\ndo\n git commit\ndone < list",
    "case $x in a|b) ls;; (c) git commit;; esac",
    "case $x in a) ls\nesac; git commit",
    "save() { git commit; }; save",
    "function save { git commit; }; save",
    "[[ a < b && $x =~ ^(c|d)$ ]] && git commit",
    "/usr/bin/git commit",
    "git -C x -c user.name=y --no-pager commit",
    "git --git-dir=x commit",
    "'git' \"commit\"",
    "\\git com\\\nmit",
    "git \\\n  commit",
    "2>/dev/null git >log commit",
    "echo $((1 << 2))\ngit commit",
    "echo a#b; git commit",
    "echo $'it\\'s'; git commit",
    "# it's time\ngit commit",
    "cat <<EOF >x\nit's\nEOF\ngit commit",
    "cat <<-A <<'B'\n\tx\n\tA\ny\nB\ngit commit",
    "cat <<EOF | git commit -F -\nx\nEOF",
    "git commit -m \"$(cat <<'EOF'\nDon't (ever\n\"\nEOF\n)\"",
    "cat <<< x\ngit commit",
]
OTHERS = [
    "git status",
    "git commit-tree x",
    "git log --grep commit",
    "git --no-pager log commit",
    "git -C commit status",
    "legit commit",
    "X=/usr/bin/git commit",
    "echo git commit",
    "echo 'x; git commit'",
    'echo "x && git commit"',
    "echo '$(git commit)'",
    'echo "\\$(git commit) \\`git commit\\`"',
    "echo x \\; git commit",
    "echo then git commit",
    "ls # ; git commit",
    "cat <<EOF\ngit commit\nEOF",
    "cat <<'EOF'\n EOF\ngit commit\nEOF",
    "echo \"$(cat <<'EOF'\n)\ngit commit\nEOF\n)\"",
    "steps=(git commit)",
    "for x in git commit; do :; done",
    "command -v git commit",
    "bash script.sh -c 'git commit'",
    "python -c 'git commit'",
    "ls > git commit",
    "git commit -m 'never closed",
    "git commit )",
    "",
]


@pytest.mark.parametrize("command", COMMITS)
def test_a_command_is_found_wherever_a_shell_would_run_it(command):
    assert shell.runs(command, "git commit")


@pytest.mark.parametrize("command", OTHERS)
def test_words_that_a_shell_would_not_run_are_not_found(command):
    assert not shell.runs(command, "git commit")


@pytest.mark.parametrize(
    ("command", "wanted", "expected"),
    [
        ("sudo rm x", "sudo", True),
        ("pnpm install", "npm", False),
        ("case $x in npm) ls;; esac", "npm", False),
        ("uv run pytest", "pytest", False),
        ("npm --prefix web install", "npm install", True),
        ("gh pr -R a/b create", "gh pr create", True),
        ("make -j 4 V=1 lint", "make lint", True),
        ("git --no-pager stash push", "git push", False),
        ("git push origin main --force", "git push --force", True),
        ("git push --force-with-lease", "git push --force", False),
        ("python -u -m pytest", "python -m pytest", True),
        ("CI=1 make test", "CI=1 make test", True),
        ("cd scripts && ./test", "scripts/test", True),
        ("test -f x", "./test", False),
        ("git commit -m 'a b'", 'git commit -m "a b"', True),
        ("ls", "", False),
        ("ls && ls", "ls && ls", False),
    ],
)
def test_the_wanted_words_are_read_as_a_user_means_them(command, wanted, expected):
    assert shell.runs(command, wanted) is expected


def test_each_command_knows_its_arguments_and_its_folder():
    found = shell.split("cd web && (cd src; sudo cat 'a b.ts' 2>&1) && head -1 c > d; cd /x; ls")
    assert [(each.folder, each.program, each.arguments) for each in found if each.program != "cd"] == [
        ("web/src", "cat", ["a b.ts"]),
        ("web", "head", ["-1", "c"]),
        ("/x", "ls", []),
    ]


def test_a_command_is_found_behind_a_vast_text():
    assert shell.runs(
        f"cat <<EOF\n{'x' * 10_000_000}\nEOF\necho '{'x' * 1_000_000}'; git commit", "git commit"
    )


@pytest.mark.parametrize(
    "piece", ["(", "$(", '"${', "a ", "a && ", "eval ", "env ", "`", "<<a\n", "\\", "{ "]
)
def test_no_command_takes_long(piece):
    start = time.process_time()
    assert shell.split(piece * 2_000_000) == []
    assert time.process_time() - start < 1


@pytest.mark.parametrize(
    ("before", "after"), [("${a:-" * 200, "}" * 200), ("cd ", "; cd a" * 100)], ids=["value", "cd"]
)
def test_a_vast_word_is_not_copied_again_and_again(before, after):
    start = time.process_time()
    shell.split(f"{before}'{'x' * 10_000_000}'{after}")
    assert time.process_time() - start < 0.3


PIECES = [
    *"'\"`\\$(){}<>|&;#= \n-a2",
    "<<",
    "sh -c ",
    "case ",
    " in ",
    "esac",
    "for ",
    "do ",
    "[[ ",
    "env ",
    "cd ",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_text_raises(text):
    assert not shell.runs(text, "git commit")
    assert not shell.runs("git commit", text)
