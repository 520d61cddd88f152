"""Afterword inside a Python agent: python examples/embed.py

It works in a scratch folder, with the builtin rules in place of a model.
"""

import tempfile
from pathlib import Path

from orchestrator.api import Memory, Turn

with tempfile.TemporaryDirectory() as scratch:
    project, home = Path(scratch, "project"), Path(scratch, "home")
    project.mkdir()
    home.mkdir()
    (home / "config.yaml").write_text("extract: {agent: builtin}\nconsolidate: {agent: builtin}\n")

    with Memory(project, home=home) as memory:
        memory.submit([Turn("user", "Never deploy on Fridays."), Turn("assistant", "Understood.")])
        memory.reset()  # The next conversation begins.
        print(memory.drain(timeout=60).status)
        print(memory.context())
        print(memory.search("friday"))
