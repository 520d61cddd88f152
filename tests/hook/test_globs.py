"""Which paths a glob fits, and that no glob hangs or fits everything."""

import time

import pytest

from orchestrator.hook import globs


@pytest.mark.parametrize(
    ("glob", "fitting", "others"),
    [
        ("dist/**", ["dist/a.js", "dist/a/b.js"], ["src/dist/a.js", "distant/a.js", "mydist/a.js"]),
        ("dist", ["dist/a.js", "web/dist/a.js"], ["distant/a.js", "dist.js"]),
        ("dist/", ["dist/a.js", "web/dist/a.js"], ["distant/a.js"]),
        ("./dist", ["dist/a.js"], ["web/dist/a.js"]),
        ("/.env", [".env"], ["web/.env", ".envrc"]),
        ("*.sql", ["a.sql", "db/.hidden.sql"], ["a.sqlite", "sql"]),
        ("src/*.py", ["src/a.py"], ["src/a/b.py", "a.py"]),
        ("src/**/test_*.py", ["src/test_a.py", "src/a/b/test_.py"], ["src/a/best_a.py"]),
        ("*.{ts,tsx}", ["a.ts", "b/a.tsx"], ["a.tsv"]),
        ("v?.?.md", ["v1.2.md"], ["v1.md", "v12.3.md"]),
        ("app/[id].tsx", ["app/[id].tsx"], ["app/i.tsx"]),
        ("a*b*b", ["abb", "axbyb"], ["ab"]),
    ],
)
def test_a_glob_fits_as_in_gitignore(glob, fitting, others):
    assert [path for path in (*fitting, *others) if globs.matches(glob, path)] == fitting
    assert globs.is_selective(glob)


@pytest.mark.parametrize("glob", ["", "*", "**/*", "*.*", "?*", ".", "/", "{a,*}", "{,a}", "../a", "~/a"])
def test_a_glob_that_names_nothing_in_the_project_is_not_selective(glob):
    assert not globs.is_selective(glob)


@pytest.mark.parametrize("glob", ["*a" * 49 + "*b", "**/a/" * 19 + "b", "{a,a}" * 20])
def test_no_glob_takes_long(glob):
    started = time.process_time()
    assert not globs.matches(glob, "/".join(["a" * 200, "a"] * 20))
    assert time.process_time() - started < 0.5
