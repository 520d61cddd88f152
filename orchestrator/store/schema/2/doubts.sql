-- What the evidence check had against one saying of a fact. It goes with that saying's receipt.
CREATE TABLE doubts (
    project_id TEXT NOT NULL, fact_id TEXT NOT NULL, turn_key INTEGER NOT NULL,
    cause TEXT NOT NULL, span TEXT NOT NULL, first_seen_in TEXT,
    PRIMARY KEY (project_id, fact_id, turn_key)
) WITHOUT ROWID;
CREATE TRIGGER receipt_deleted AFTER DELETE ON receipts BEGIN
    DELETE FROM doubts WHERE (project_id, fact_id, turn_key) = (old.project_id, old.fact_id, old.turn_key);
END;
-- Quotes change only when words are forgotten, and the span may be one of them.
CREATE TRIGGER quotes_changed AFTER UPDATE OF quotes ON receipts BEGIN
    UPDATE doubts SET span = ''
    WHERE (project_id, fact_id, turn_key) = (old.project_id, old.fact_id, old.turn_key);
    UPDATE projects SET version = version + 1 WHERE id = old.project_id;
END;
