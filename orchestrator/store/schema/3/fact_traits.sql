-- A pinned fact is told first at every session start.
ALTER TABLE facts ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
-- These decide whether, when and how early a fact is told.
CREATE TRIGGER fact_trait_changed AFTER UPDATE OF applies_when, private, pinned ON facts BEGIN
    UPDATE projects SET version = version + 1 WHERE id = new.project_id;
END;
