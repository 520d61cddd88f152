"""Real repositories, each with a history of its own."""

import uuid

from tests.support.world import git

ORIGIN = "https://example.com/team/shop.git"
RULE = "Always run the linter before a commit."


def repository(folder, origin=None, commit=True):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    if commit:
        git(folder, "commit", "--allow-empty", "-m", str(uuid.uuid4()))
    if origin:
        git(folder, "remote", "add", "origin", origin)
    return folder


def clone(source, folder, origin=ORIGIN, *options):
    git(source, "clone", *options, f"file://{source}", folder)
    git(folder, "remote", *(("set-url", "origin", origin) if origin else ("remove", "origin")))
    return folder


def teach(world, folder, rule=RULE):
    assert world.afterword("remember", rule, "--project", folder).code == 0
    return folder


def context(world, folder):
    return world.json("context", "--project", folder)["context"]
