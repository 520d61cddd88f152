"""Loading the settings: shipped defaults, then the user's file, then its part for one project."""

import difflib
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from orchestrator.errors import UsageError
from orchestrator.files import settings_mark
from orchestrator.project import Project
from orchestrator.settings.schema import AgentChoice, Settings
from orchestrator.settings.yaml_file import load_mapping, parse
from orchestrator.shipped import SHIPPED
from orchestrator.text.plain import shorten

AUTO = "auto"
BUILTIN = "builtin"
_STAGES = ("extract", "consolidate")


class Config:
    """Every project's settings, all checked when loaded."""

    def __init__(
        self, file: Path, agent: str | None = None, *, content: Mapping[str, Any] | None = None
    ) -> None:
        """`content` stands in for the file's, to check it before it is saved."""
        self.file = file
        self.mark = settings_mark(file)
        user = dict(content) if content is not None else load_mapping(file) if file.exists() else {}
        self.content = dict(user)
        projects = self._mapping(user.pop("projects", None), "projects")
        self._layers = _layer(shipped(), user)
        self._agent = agent
        self.general = self._validate(self._layers)
        self._overlays: dict[Path, dict[str, Any]] = {}
        for directory, overlay in projects.items():
            path = Path(os.path.expanduser(directory))
            if not path.is_absolute() or "\0" in directory:
                raise UsageError(f"{file}: projects.{directory} must be a full path, or start with ~/.")
            self._overlays[path.resolve()] = overlay = self._mapping(overlay, f"projects.{directory}")
        # A worktree or a subfolder stands for its whole project.
        self._named_in: dict[Path, list[Path]] = {}
        for path in self._overlays:
            self._named_in.setdefault(Path(Project.containing(path).root), []).append(path)
        self._by_project: dict[tuple[str | None, ...], Settings] = {}
        self.named_folders = list(self._overlays)
        every = [self.general, *(settings for _, settings in self.by_folder())]
        self.longest_max_age_days = max(settings.capture.max_age_days for settings in every)
        self.warnings = [
            f"{file}: projects.{path}.agents.{name}.{key} has no effect, since a tool has one home for all "
            "projects. Move it out of `projects`."
            for path in self._overlays
            for name, agent in self._layered_for(path).agents.items()
            for key in ("transcripts", "hooks")
            if getattr(agent, key) != getattr(self.general.agents.get(name), key, None)
        ]

    def by_folder(self) -> list[tuple[Path, Settings]]:
        """The folders that have settings of their own, each after those above it."""
        return [(path, self._layered_for(path)) for path in sorted({*self._overlays, *self._named_in})]

    def for_project(self, project: Project) -> Settings:
        """The settings of one clone. An entry that names where it stood before still holds, under its own."""
        if project.folders not in self._by_project:
            former = [path for root in project.former_roots for path in self._named_in.get(Path(root), ())]
            former += self._moved_along(project)
            self._by_project[project.folders] = self._layered_for(
                Path(project.subfolder or project.root), former
            )
        return self._by_project[project.folders]

    def captures(self, project: Project, cwd: str | None = None) -> bool:
        """Whether sessions may be read. A folder that is switched off covers all below it."""
        below = filter(None, (project.subfolder, cwd))
        folders = [Path(project.root), *(Path(os.path.realpath(each)) for each in below)]
        # What was off stays off after a move, until an entry for the new root switches it on.
        if not (self._overlays.get(folders[0], {}).get("capture") or {}).get("enabled"):
            inside = [each.relative_to(project.root) for each in folders if each.is_relative_to(project.root)]
            folders += [root / each for root in project.former_roots for each in inside]
            folders += self._moved_along(project)
        return all(_allows_capture(self._layered_for(folder), folder) for folder in folders)

    def _moved_along(self, project: Project) -> list[Path]:
        """The folders with an entry that were the project's root, or stood for it, before it moved."""
        return [
            path
            for root in project.former_roots
            for path in sorted(self._overlays)
            if path.is_relative_to(root)
            and Project.containing(project.root / path.relative_to(root)).root == project.root
        ]

    def _layered_for(self, directory: Path, former: Sequence[Path] = ()) -> Settings:
        above = (folder for folder in (directory, *directory.parents) if folder in self._overlays)
        matching = sorted({*above, *self._named_in.get(directory, ())})
        matching = [*matching, *former]
        matching.sort(key=lambda path: path.is_relative_to(directory))
        if not matching:
            return self.general
        layers = self._layers
        for path in matching:
            layers = _layer(layers, self._overlays[path])
        return self._validate(layers, f"projects.{matching[-1]}.")

    def _mapping(self, value: object, key: str) -> dict[str, Any]:
        if value is not None and not isinstance(value, dict):
            raise UsageError(f"{self.file}: {key} must hold `key: value` pairs.")
        return value or {}

    def _validate(self, layers: dict[str, Any], prefix: str = "") -> Settings:
        try:
            settings = Settings.model_validate(layers)
        except ValidationError as error:
            # A misspelt key also makes the right one missing; the misspelling is the cause.
            first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
            raise UsageError(f"{self.file}: {prefix}{_explain(first)}") from None
        for name in (AUTO, BUILTIN):
            if name in settings.agents:
                raise UsageError(f"{self.file}: {prefix}agents.{name} is a reserved name. Choose another.")
        for name, agent in settings.agents.items():
            if agent.hooks and not re.fullmatch(r"\w[\w.-]*", name):  # It stands in the hook's line.
                raise UsageError(f"{self.file}: {prefix}agents.{name} has hooks, so give it a one-word name.")
        for stage, choice in (
            ("extract", settings.extract.agent),
            ("consolidate", settings.consolidate.agent),
        ):
            _check_choice(settings, choice, f"{self.file}: {prefix}{stage}.agent")
        if self._agent is None:
            return settings
        chosen = {"agent": [name.strip() for name in self._agent.split(",")]}
        if not prefix:
            _check_choice(settings, chosen["agent"], "--agent")
        return Settings.model_validate(_merge(layers, {"extract": chosen, "consolidate": chosen}))


def agent_names(choice: AgentChoice) -> list[str]:
    return [choice] if isinstance(choice, str) else choice


def _allows_capture(settings: Settings, place: Path) -> bool:
    patterns = [os.path.expanduser(pattern) for pattern in settings.capture.exclude]
    patterns += [os.path.realpath(pattern) for pattern in patterns if os.path.isabs(pattern)]
    patterns = [pattern.rstrip("/") for pattern in patterns]
    excluded = any(folder.match(pattern) for folder in (place, *place.parents) for pattern in patterns)
    return settings.capture.enabled and not excluded


@cache
def shipped() -> dict[str, Any]:
    folder = SHIPPED / "config"
    agents = {
        file.stem: parse(file.read_text("utf-8")) for file in sorted((folder / "agents").glob("*.yaml"))
    }
    return _merge(parse((folder / "default.yaml").read_text("utf-8")), {"agents": agents})


def _layer(base: Mapping[str, Any], overlay: Mapping[str, Any]) -> dict[str, Any]:
    """Lay the user's settings over others.

    An opt-in agent that they give an argv is theirs alone. They may have written it before we shipped
    one, and for another program, so it takes no flag of ours, and no stage goes to our recipe.
    """
    agents = section(base, "agents")
    for name, agent in agents.items():
        argvs = (
            (section(overlay, "agents", name, stage).get("argv"), section(agent, stage).get("argv"))
            for stage in _STAGES
        )
        if section(agent).get("opt_in") and any(own not in (None, ours) for own, ours in argvs):
            agents[name] = {key: value for key, value in agent.items() if key not in (*_STAGES, "opt_in")}
    layered = _merge({**base, "agents": agents}, overlay)
    for name, agent in agents.items():
        # Version 0.1 printed `executable: null` here, and people save what `config` prints.
        if section(agent).get("opt_in") and section(layered, "agents", name).get("executable") is None:
            layered = _merge(layered, {"agents": {name: {"executable": agent.get("executable")}}})
    return layered


def section(layer: object, *keys: str) -> dict[str, Any]:
    """A copy of the mapping that the keys lead to, or an empty one."""
    for key in keys:
        layer = layer.get(key) if isinstance(layer, Mapping) else None
    return dict(layer) if isinstance(layer, Mapping) else {}


def _merge(base: Mapping[str, Any], overlay: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in overlay.items():
        if isinstance(base.get(key), dict) and (value is None or isinstance(value, dict)):
            merged[key] = _merge(base[key], value or {})
        else:
            merged[key] = value
    return merged


def _check_choice(settings: Settings, choice: AgentChoice, where: str) -> None:
    known = [AUTO, BUILTIN, *settings.agents]
    for name in agent_names(choice):
        if name not in known:
            raise UsageError(f"{where} names the unknown agent {name!r}. {_suggest(name, known)}")


def _suggest(word: str, known: Iterable[str]) -> str:
    names = list(known)
    close = difflib.get_close_matches(word.lower(), names, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Use one of: {', '.join(names)}."


def _keys_beside(location: tuple[int | str, ...]) -> list[str]:
    model: Any = Settings
    for part in location[:-1]:
        if part in model.model_fields:
            annotation = model.model_fields[part].annotation
            kinds = (annotation, *get_args(annotation))
            model = next(kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel))
    return [*model.model_fields, *(["projects"] if len(location) == 1 else [])]


def _explain(problem: ErrorDetails) -> str:
    location = problem["loc"]
    if location[1:2] == ("agent",) and location[0] != "agents":
        return f"{location[0]}.agent must be an agent's name or a list of names, such as [codex, claude]."
    key, given = ".".join(map(str, location)).removesuffix(".[key]"), shorten(repr(problem["input"]), 80)
    match problem["type"]:
        case "extra_forbidden":
            return f"{key} is not a setting. {_suggest(str(location[-1]), _keys_beside(location))}"
        case "missing":
            return f"{key} is missing. Add it; `afterword config` shows how the shipped agents do."
        case "list_type":
            return f"{key} must be a list, such as [my-llm, --json]. No shell splits it for you."
        case "model_type" | "dict_type":
            return f"{key} must hold `key: value` pairs."
        case "bool_parsing" | "bool_type":
            return f"{key} must be true or false, not {given}."
        case "value_error":
            return f"{key} {problem['msg'].removeprefix('Value error, ')}."
    if problem["input"] is None:
        return f"{key} has no value. Give it one, or remove the line."
    demand = re.sub(r"^\w+ should|, unable to parse.*", "", problem["msg"])
    return f"{key} must{demand}, not {given}."
