"""Scoring a replay by receipts: a fact stands for a label if it quotes the label's words in its session."""

from collections import defaultdict
from dataclasses import dataclass, field

from evals.history import History, Said, Trap
from evals.replay import Evidence, Step
from orchestrator.store.facts import MIN_QUOTE_CHARACTERS
from orchestrator.text.plain import fold


@dataclass
class Score:
    title: str
    total: int = 0
    misses: list[str] = field(default_factory=list)

    @property
    def hits(self) -> int:
        return self.total - len(self.misses)

    def add(self, name: str, is_hit: bool) -> None:
        self.total += 1
        if not is_hit:
            self.misses.append(name)


def overlaps(label: str, quote: str) -> bool:
    """Whether two excerpts are of one passage: they share at least half of the shorter."""
    label, quote = fold(label), fold(quote)
    shorter, longer = sorted((label, quote), key=len)
    least = min(len(label), max(MIN_QUOTE_CHARACTERS, len(shorter) // 2))
    return any(
        shorter in longer or longer.endswith(shorter[:length]) or longer.startswith(shorter[-length:])
        for length in range(least, len(shorter) + 1)
    )


def _stands_for(evidence: Evidence, label: Said | Trap) -> bool:
    if evidence.session not in label.files:
        return False
    if isinstance(label, Trap):
        return overlaps(label.symptom, evidence.text)
    return evidence.role == "user" and overlaps(label.quote, evidence.text)


def _holds(step: Step, labels: list[Said] | list[Trap]) -> bool:
    return any(_stands_for(evidence, label) for evidence in step.evidence for label in labels)


def _recurrences(labels: list[Said] | list[Trap], steps: list[Step]) -> list[tuple[str, bool]]:
    """Each session after the first in which these labels occur, and whether memory had them by then."""
    files = {file for label in labels for file in label.files}
    places = [place for place, step in enumerate(steps) if step.session in files]
    return [(steps[place].session, _holds(steps[place - 1], labels)) for place in places[1:]]


def score(history: History, steps: list[Step]) -> list[Score]:
    """The scores of the sessions that were replayed."""
    repeats = Score("repeats known beforehand")
    later = Score("third and later sayings known beforehand")
    kept_out = Score("hard negatives kept out")
    learned = Score("traps learned")
    struck = Score("traps known before they struck again")
    facts = Score("live facts that match a label")
    replayed = {step.session for step in steps}

    groups: dict[str, list[Said]] = defaultdict(list)
    for saying in history.sayings:
        groups[saying.group].append(saying)
    for group, sayings in groups.items():
        for earlier_repeats, (session, is_known) in enumerate(_recurrences(sayings, steps)):
            for each in (repeats, later) if earlier_repeats else (repeats,):
                each.add(f"{group} in {session}", is_known)

    for said in history.not_rules:
        if said.file in replayed:
            kept_out.add(f"{said.quote!r} in {said.file}", not any(_holds(step, [said]) for step in steps))

    for trap in history.traps:
        if replayed.intersection(trap.files):
            learned.add(trap.group, any(_holds(step, [trap]) for step in steps))
        for session, is_known in _recurrences([trap], steps):
            struck.add(f"{trap.group} in {session}", is_known)

    at_the_end: dict[str, list[Evidence]] = defaultdict(list)
    for evidence in steps[-1].evidence:
        at_the_end[evidence.fact_id].append(evidence)
    wanted: list[Said | Trap] = [*history.sayings, *history.traps]
    for id_, words in at_the_end.items():
        is_wanted = any(_stands_for(each, label) for each in words for label in wanted)
        facts.add(f"f:{id_}, from {words[0].text!r} in {words[0].session}", is_wanted)
    return [repeats, later, kept_out, learned, struck, facts]
