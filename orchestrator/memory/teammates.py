"""Whether a teammate's fact may conflict with one of the user's own."""

from orchestrator.memory import related
from orchestrator.memory.root import ProjectMemory
from orchestrator.store.facts import Fact
from orchestrator.text.clauses import contradicts
from orchestrator.text.content_words import content_words
from orchestrator.text.gist import restates

_COMPARED = 20  # Of each memory.


def opposed_by(memory: ProjectMemory, theirs: Fact) -> list[Fact]:
    """The facts, of the project or global, that keep a teammate's in review even if its author is trusted."""
    found = {
        mine.id: mine
        for scope in dict.fromkeys([memory, memory.shared])
        for mine in related.closest(scope, theirs.text, _COMPARED)
        if not mine.is_teammates and mine.kind != "ask" and _may_conflict(theirs.text, mine)
    }
    return list(found.values())


def _may_conflict(text: str, mine: Fact) -> bool:
    """A negation shows a conflict, but "Indent with tabs" and "Indent with spaces" have none.

    So whatever is on the same subject as the user's words, and does not say the same, counts too.
    """
    words, own = content_words(text), content_words(mine.text)
    is_on_its_subject = 2 * len(words & own) >= min(len(words), len(own))
    says_the_same = restates(mine.text, text) or restates(text, mine.text)
    return contradicts(text, mine.text) or (mine.is_users and is_on_its_subject and not says_the_same)
