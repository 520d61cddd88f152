"""`config set` and `config unset`: changing one setting in the user's file."""

import fcntl
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypedDict

import yaml

from orchestrator.errors import UsageError
from orchestrator.files import make_private_dir, rewrite_users_file
from orchestrator.settings import keys as setting_keys
from orchestrator.settings import yaml_edits
from orchestrator.settings.loading import Config, section, shipped
from orchestrator.settings.yaml_file import load_mapping, parse
from orchestrator.text.plain import saved_encoding


class Changed(TypedDict):
    file: str
    key: str
    changed: bool


def change(file: Path, key: str, typed: str | None, folder: Path | None) -> Changed:
    """Give a setting the value as it was typed, or with None remove it; for all projects, or for a folder."""
    with _locked(file.parent):
        old = load_mapping(file) if file.exists() else {}
        keys = setting_keys.split(key, folder, section(old, "projects"))
        value = None if typed is None else _value(typed)
        if typed is not None or keys[-1] not in section(old, *keys[:-1]):  # A misspelt key can be removed.
            own = section(old, *keys[:2]) if keys[0] == "projects" else {}
            agents = [name for layer in (shipped(), old, own) for name in section(layer, "agents")]
            may_add = isinstance(value, dict) or keys[-1] == "argv"
            setting_keys.require_known(keys, agents, may_add_agent=may_add)
        new = _without(old, keys) if typed is None else _with(old, keys, value)
        try:
            Config(file, content=new)
        except UsageError as error:
            raise UsageError(f"Nothing was changed. {error}") from None
        if new != old:
            rewrite_users_file(file, _edited(file, keys, new, value, removes=typed is None))
    return Changed(file=str(file), key=".".join(keys), changed=new != old)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Make two commands at once take turns, or one's change would be lost."""
    descriptor = os.open(make_private_dir(folder), os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _value(typed: str) -> object:
    """A list, a mapping, a quoted text and `null` are YAML. Anything else is text, `#` and `:` included."""
    typed = typed.replace("\xa0", " ")  # As the file is read.
    if not typed.startswith(("[", "{", '"', "'")) and typed != "null":
        return typed
    try:
        return parse(typed)
    except yaml.YAMLError:
        raise UsageError(
            "The value is not valid YAML. Nothing was changed. Write a list as [codex, claude], and put "
            "text that starts with a bracket in quotes of its own."
        ) from None


def _with(content: dict[str, Any], keys: Sequence[str], value: object) -> dict[str, Any]:
    first, *rest = keys
    return content | {first: _with(section(content, first), rest, value) if rest else value}


def _without(content: dict[str, Any], keys: Sequence[str]) -> dict[str, Any]:
    first, *rest = keys
    if keys[-1] not in section(content, *keys[:-1]):
        return content
    if rest and (remaining := _without(content[first], rest)):
        return content | {first: remaining}
    return {key: value for key, value in content.items() if key != first}


def _edited(file: Path, keys: list[str], wanted: dict[str, Any], value: object, *, removes: bool) -> bytes:
    """The file's new bytes, in its own encoding. They are read back, so an odd layout cannot do harm."""
    data = file.read_bytes() if file.exists() else b""
    encoding = saved_encoding(data)
    with suppress(yaml.YAMLError, UnicodeError, TypeError):
        text = data.decode(encoding)
        text = yaml_edits.without_key(text, keys) if removes else yaml_edits.with_value(text, keys, value)
        if (parse(text.replace("\xa0", " ")) or {}) == wanted:
            return text.encode(encoding)
    raise UsageError(
        f"{file} was left alone: {'.'.join(keys)} cannot be changed by itself there. It may be shared "
        "through an anchor, or the file's encoding may lack a character. Edit the file by hand."
    )
