"""The repository paths that a fact names. When one is gone, the fact is stale."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace

from orchestrator.hook.lines import group_of, line_of
from orchestrator.store.facts import Fact
from orchestrator.text.plain import backticked

_WORD = re.compile(r"[^\s`'\"()<>,;:=]+")


def with_paths(fact: Fact, folders: Iterable[str]) -> Fact:
    """Note those that exist now, relative to the first of these working trees that has them."""
    found: dict[str, None] = {}
    quoted = set(backticked(fact.text))
    trees = list(folders)
    for word in _WORD.findall(fact.text):
        path = word.rstrip(".!?")
        # A plain word may be a folder's name by chance.
        if "/" in path or "." in path or (word in quoted and word[0].isupper()):
            for tree in trees:
                relative = os.path.relpath(os.path.join(tree, path), tree)
                if (
                    not relative.startswith("..")
                    and relative != "."
                    and os.path.exists(os.path.join(tree, relative))
                ):
                    found[relative] = None
    return replace(fact, paths="\n".join(found) or None)


def named(fact: Fact) -> list[str]:
    """The paths without which a fact is stale. A rule of the user's has none."""
    group = group_of(fact.kind, fact.source, fact.protected, fact.pinned, is_global=False)
    return line_of(fact.text, [], group, fact.paths, None).get("paths", [])
