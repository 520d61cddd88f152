"""`path`: where a project's memory lies. It works whatever else is broken."""

from pathlib import Path
from typing import TypedDict

from orchestrator.commands.opening import project_of
from orchestrator.hook.data_dir import DataDir
from orchestrator.project import Project


class Location(TypedDict):
    root: str
    memory_root: str


def locate(data_dir: DataDir, directory: Path) -> Location:
    return of_project(data_dir, project_of(data_dir, directory))


def of_project(data_dir: DataDir, project: Project) -> Location:
    return Location(root=project.root, memory_root=str(data_dir.memory_root(project.id)))
