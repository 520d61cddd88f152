"""The dotted names of settings, as `config set` takes them."""

import difflib
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import BaseModel

from orchestrator.errors import UsageError
from orchestrator.settings.schema import Settings

_SECTIONS = "|".join(Settings.model_fields)
_OF_A_FOLDER = re.compile(rf"projects\.(.+?)(?:\.((?:{_SECTIONS})(?:\.[^/]*)?))?")
_ANY = "*"


def split(key: str, folder: Path | None, named_folders: Collection[str]) -> list[str]:
    """The keys that lead to a setting. A folder goes by the name that the file has for it already."""
    name = str(folder) if folder else None
    if not folder and (match := _OF_A_FOLDER.fullmatch(key)):
        name, key = match[1], match[2] or ""
    if name is None:
        return key.split(".")
    same = [each for each in named_folders if _resolved(each) == _resolved(name)]
    return ["projects", same[-1] if same else name, *(key.split(".") if key or folder else ())]


def _resolved(folder: str) -> str:
    return folder if "\0" in folder else os.path.realpath(os.path.expanduser(folder))


def require_known(keys: list[str], agents: Collection[str], *, may_add_agent: bool) -> None:
    """Raise, with the nearest names, unless the keys lead to a setting or a section."""
    own = keys[2:] if keys[0] == "projects" else keys
    shapes = list(_shapes(Settings))
    is_new_agent = len(own) > 1 and own[0] == "agents" and own[1] not in agents
    if not own or (any(_fits(own, shape) for shape in shapes) and (may_add_agent or not is_new_agent)):
        return
    key = ".".join(own)
    names = every(agents)
    by_ending = [name for name in names if name.endswith(f".{key.lower().replace('-', '_')}")]
    close = by_ending[:3] or difflib.get_close_matches(key.lower(), names, n=1)
    hint = f"Did you mean {' or '.join(close)}?" if close else "`afterword config` shows them all."
    if is_new_agent:
        hint += " A new agent starts with its `argv` or its `transcripts`."
    raise UsageError(f"{key!r} is not a setting. Nothing was changed. {hint}")


def every(agents: Collection[str]) -> list[str]:
    """The names of all settings and sections. A star stands for a name that the user chooses."""
    return [
        name.replace(_ANY, agent, 1)
        for name in map(".".join, _shapes(Settings))
        for agent in (agents if _ANY in name else [""])
    ]


def _fits(keys: list[str], shape: list[str]) -> bool:
    pairs = zip(keys, shape, strict=False)
    return len(keys) == len(shape) and all(key and part in (key, _ANY) for key, part in pairs)


def _shapes(kind: Any) -> Iterator[list[str]]:
    """The keys to everything below a type of the schema. A star stands for a name that the user chooses."""
    inner: dict[str, Any] = {}
    if get_origin(kind) is dict:
        inner = {_ANY: get_args(kind)[1]}
    elif isinstance(kind, type) and issubclass(kind, BaseModel):
        inner = {name: field.annotation for name, field in kind.model_fields.items()}
    elif type(None) in get_args(kind):
        yield from _shapes(get_args(kind)[0])
    for name, each in inner.items():
        yield [name]
        yield from ([name, *below] for below in _shapes(each))
