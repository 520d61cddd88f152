"""What the evidence check had against a fact."""

from orchestrator.store.database import Database
from orchestrator.store.facts import Claim, Doubt

# A fact is loosely related only while the user has never said it in closer words.
_STANDING = """
    SELECT doubts.fact_id, cause, span, first_seen_in FROM doubts
    JOIN facts ON (facts.project_id, facts.id) = (doubts.project_id, doubts.fact_id)
    JOIN receipts USING (project_id, fact_id, turn_key)
    WHERE doubts.project_id = ? AND CASE WHEN cause != 'loosely_related' THEN NOT trusted ELSE NOT EXISTS (
        SELECT 1 FROM receipts AS other LEFT JOIN doubts AS its USING (project_id, fact_id, turn_key)
        WHERE (other.project_id, other.fact_id) = (facts.project_id, facts.id)
        AND other.source = 'user' AND its.cause IS NULL
    ) END
"""


def add(db: Database, project_id: str, claim: Claim) -> None:
    """Note the doubt of a claim, if it has one."""
    if doubt := claim.doubt:
        db.execute(
            "INSERT OR REPLACE INTO doubts VALUES (?, ?, ?, ?, ?, ?)",
            *(project_id, claim.fact.id, claim.turn_key, doubt.cause, doubt.span, doubt.first_seen_in),
        )


def of_fact(db: Database, project_id: str, id_: str) -> Doubt | None:
    """The latest doubt that still stands. Its span is empty if its words were forgotten."""
    row = db.row(f"{_STANDING} AND doubts.fact_id = ? ORDER BY receipts.said_at DESC", project_id, id_)
    return Doubt(*row[1:]) if row else None


def of_project(db: Database, project_id: str) -> dict[str, Doubt]:
    """What `of_fact` gives, by the id of each fact that has a doubt."""
    return {
        row[0]: Doubt(*row[1:]) for row in db.execute(f"{_STANDING} ORDER BY receipts.said_at", project_id)
    }


def loose_quotes(db: Database, project_id: str) -> dict[str, str]:
    """The user's words for each fact that is only loosely related to them, by the fact's id."""
    query = f"{_STANDING} AND cause = 'loosely_related' AND span != '' ORDER BY receipts.said_at"
    return {row["fact_id"]: row["span"] for row in db.execute(query, project_id)}
