"""Answers to an agent's question form: options that the user picked, and words that they typed."""

from collections.abc import Iterable, Iterator

from orchestrator.transcripts.content import items, mapping, string
from orchestrator.transcripts.model import Record, Role

ASSENT = "(picked that option)"


def answer_turns(question: Record, answers: Iterable[str]) -> Iterator[tuple[Role, str]]:
    """The assistant wrote the options, so picking one gives its words and the user's assent."""
    options = {
        label: string(option.get("description"))
        for option in map(mapping, items(question.get("options")))
        if (label := string(option.get("label")))
    }
    picked: list[str] = []
    typed: list[str] = []
    for answer in answers:
        labels, rest = _leading_labels(answer, list(options))
        picked += [f"{label}: {options[label]}" if options[label] else label for label in labels]
        typed += [rest] if rest.strip() else []
    if picked or typed:
        yield "assistant", "\n".join([string(question.get("question")), *picked])
    if picked:
        yield "user", ASSENT
    for words in typed:
        yield "user", words


def _leading_labels(answer: str, labels: list[str]) -> tuple[list[str], str]:
    """The labels that an answer lists, and what follows them. Forms join several with commas."""
    found = []
    longest_first = sorted(labels, key=len, reverse=True)
    while label := next((each for each in longest_first if f"{answer}, ".startswith(f"{each}, ")), None):
        found.append(label)
        answer = answer[len(f"{label}, ") :]
    return found, answer
