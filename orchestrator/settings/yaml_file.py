"""Reading a YAML file that a person wrote."""

import re
from pathlib import Path
from typing import Any, ClassVar

import yaml

from orchestrator.errors import UsageError
from orchestrator.text.plain import decode_saved

MAX_BYTES = 1_000_000


class _TextLoader(yaml.SafeLoader):
    """Leaves scalars as text for pydantic to convert: YAML would turn `1.10` into 1.1, `no` into False."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def construct_document(self, node: yaml.Node) -> Any:
        _refuse_if_aliases_explode(node)
        return super().construct_document(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.value in seen:
                problem = f"the key {key.value!r} appears twice" if isinstance(key.value, str) else "bad key"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
            if key.tag != "tag:yaml.org,2002:merge":
                key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)


_TextLoader.add_implicit_resolver(
    "tag:yaml.org,2002:null", re.compile(r"^(?:null|Null|NULL|~|)$"), [*"nN~", ""]
)
_TextLoader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile(r"^<<$"), ["<"])


def _refuse_if_aliases_explode(root: yaml.Node) -> None:
    room, waiting = MAX_BYTES, [root]
    while waiting:
        node = waiting.pop()
        room -= len(node.value) + 1
        if room < 0:
            raise yaml.MarkedYAMLError(problem="with its *aliases written out, it is over 1 MB")
        if isinstance(node, yaml.MappingNode):
            waiting += [part for pair in node.value for part in pair]
        elif isinstance(node, yaml.SequenceNode):
            waiting += node.value


def parse(text: str) -> Any:
    try:
        return yaml.load(text, _TextLoader)
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError):  # As `!!int x` raises.
        raise yaml.YAMLError from None


def load_mapping(file: Path) -> dict[str, Any]:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise UsageError(f"{file} is over 1 MB, far more than settings need. Is it the right file?")
        content = parse(decode_saved(data).replace("\xa0", " "))  # As pasted from a web page.
    except OSError as error:
        raise UsageError(f"{file} cannot be read: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        if error.problem_mark is None:
            raise UsageError(f"{file} was not read: {error.problem}.") from None
        raise UsageError(
            f"{file}, line {error.problem_mark.line + 1} is not valid YAML: {error.problem}. "
            "Indent with spaces, close brackets, and quote values that hold `: ` or `#`."
        ) from None
    except yaml.YAMLError:
        raise UsageError(
            f"{file} is not valid YAML: it holds a control character or a bad !!tag, or nests too deep."
        ) from None
    if content is not None and not isinstance(content, dict):
        raise UsageError(f"{file} must hold `key: value` pairs. `afterword config` shows them all.")
    return content or {}
