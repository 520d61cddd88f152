"""Running the gate on what a test writes in an agent's place, with no process."""

from unittest import mock

from orchestrator.consolidation import gate, writers
from orchestrator.consolidation.workspace import AgentOutput
from orchestrator.memory.book import Book
from orchestrator.store.facts import Fact, fact_id
from tests.support.memories import cite


def superseded(old, new):
    return f"- {cite(old)} superseded by {cite(new)}\n"


def line(text, *cited):
    return f"- {text} {' '.join(map(cite, cited))}\n"


class Gate:
    """A memory that is only what the gate is given and what it returns."""

    def __init__(self):
        self.files, self.live, self.new, self.said = {}, {}, [], {}

    def hear(self, *texts, source="user", kind="preference"):
        """Each is later than the one before."""
        for text in texts:
            is_rule = (source, kind) == ("user", "preference")
            fact = Fact(fact_id(text), kind, text, source, len(self.said), protected=is_rule)
            self.said[fact.id] = fact
            self.new.append(fact)
        return self

    def run(self, handbook=None, retired="", summary="", others=None):
        """Without a handbook, the agent files the new facts at the end of the old one."""
        if handbook is None:
            handbook = self.files.get("MEMORY.md", "") + "".join(line(f.text, f.text) for f in self.new)
        written = {"MEMORY.md": handbook, "retired.md": retired, "memory_summary.md": summary}
        related = {fact.id: list(self.live.values()) for fact in self.new}
        standing = gate.Standing(self.files, self.live, self.new, related)
        verdict = gate.mend(gate.parse(AgentOutput(written | (others or {}), []), standing))
        everything = (*self.live.values(), *self.new)
        self.live = {fact.id: fact for fact in everything if fact.id not in verdict.retired}
        self.files, self.new, self.mends = verdict.files, [], verdict.mends.for_log()
        self.conflicts = [tuple(self.said[id_].text for id_ in pair) for pair in verdict.conflicts]
        return self

    @property
    def entries(self):
        return [placed.entry.text for placed in Book(self.files).placed()]


def consolidate_writing(world, files):
    """Run `afterword consolidate` with a writer that leaves these files. Returns its result."""
    writer = mock.Mock(agent="fake")
    writer.run.side_effect = lambda workspace, **_: workspace.write(files)
    with mock.patch.object(writers, "writer_for", return_value=writer):
        return world.json("consolidate", "--agent", "builtin")
