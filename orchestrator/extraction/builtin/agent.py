"""The agent that needs no model: it answers stage 1 by rules, and prefers missing a fact to storing junk."""

from orchestrator.extraction.builtin.fixes import fixed_commands
from orchestrator.extraction.builtin.rules import standing_rules
from orchestrator.text.plain import count, one_line, shorten
from orchestrator.transcripts.model import Turn


def extract(turns: list[Turn]) -> dict[str, object]:
    """A reply in the shape that a model's has, for the same checks."""
    typed = [turn.text for turn in turns if turn.role == "user"]
    rules = [
        {"kind": "preference", "text": rule, "quotes": [sentence]}
        for message in typed
        for rule, sentence in standing_rules(message)
    ]
    asked = shorten(one_line(typed[0]), 200) if typed else ""
    tally = f"{count(len(typed), 'message')}."
    return {
        "rollout_summary": f"{tally} The user began: {asked}" if asked else tally,
        "rollout_slug": " ".join(asked.split()[:5]),
        "facts": [*rules, *fixed_commands(turns)],
    }
