"""Where Afterword keeps its data and settings."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Home:
    data: Path
    config_file: Path

    @classmethod
    def at(cls, folder: Path) -> "Home":
        data = folder.expanduser().resolve()
        return cls(data, data / "config.yaml")

    @classmethod
    def locate(cls) -> "Home":
        if override := os.environ.get("AFTERWORD_HOME"):
            return cls.at(Path(override))
        import platformdirs

        return cls(
            platformdirs.user_data_path("afterword").resolve(),
            platformdirs.user_config_path("afterword") / "config.yaml",
        )

    @property
    def database(self) -> Path:
        return self.data / "afterword.db"

    @property
    def launches(self) -> Path:
        """One folder for each agent that is running, with its prompt and its output."""
        return self.data / "launches"

    @property
    def empty_workspace(self) -> Path:
        """Where agents without tools run. It is fixed, since Gemini registers each folder it sees."""
        return self.data / "afterword-workspace"

    @property
    def submitted(self) -> Path:
        """Turns from `orchestrator.api` that are still to be read."""
        return self.data / "submitted"

    @property
    def clones(self) -> Path:
        return self.data / "sync"

    def memory_root(self, project_id: str) -> Path:
        return self.data / "memory" / project_id

    def contains(self, directory: str) -> bool:
        """Whether a session in this directory was one of our own agents."""
        path = Path(os.path.realpath(directory))
        return path.is_relative_to(self.empty_workspace) or path.is_relative_to(self.data / "memory")
