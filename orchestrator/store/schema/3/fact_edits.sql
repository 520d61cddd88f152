-- What a revision changed about a fact that the files do not show. `name` is a column of facts.
CREATE TABLE fact_edits (
    project_id TEXT NOT NULL, number INTEGER NOT NULL, fact_id TEXT NOT NULL, name TEXT NOT NULL, was, now,
    PRIMARY KEY (project_id, number, fact_id, name)
) WITHOUT ROWID;
CREATE TRIGGER edited_fact_forgotten AFTER UPDATE OF retired_as ON facts
WHEN new.retired_as = 'forgotten' BEGIN
    DELETE FROM fact_edits WHERE project_id = new.project_id AND fact_id = new.id;
END;
