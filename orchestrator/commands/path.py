"""`path`: where a project's memory lies. It opens nothing, so it works whatever else is broken."""

from pathlib import Path
from typing import TypedDict

from orchestrator.hook.data_dir import DataDir
from orchestrator.project import Project


class Location(TypedDict):
    root: str
    memory_root: str


def locate(data_dir: DataDir, directory: Path) -> Location:
    return of_project(data_dir, Project.containing(directory))


def of_project(data_dir: DataDir, project: Project) -> Location:
    return Location(root=project.root, memory_root=str(data_dir.memory_root(project.id)))
