"""When a model may put one fact in the place of a fact from the user."""

from orchestrator.store.facts import Fact
from orchestrator.text.clauses import clauses
from orchestrator.text.content_words import content_words
from orchestrator.text.gist import is_about


def may_supersede(later: Fact, older: Fact, loose_quote: str | None) -> bool:
    """Whether it is a later word of the user's on the same thing.

    A fact that is only loosely related to its quote is mostly a model's words, so the quote must bear on
    the older fact too. Otherwise a remark on "the main menu" could end "Never push to main".
    """
    if not (later.can_overrule(older) and is_about(later.text, older.text)):
        return False
    if loose_quote is None or is_about(loose_quote, older.text):
        return True
    return any(clause.words <= content_words(older.text) for clause in clauses(loose_quote))
