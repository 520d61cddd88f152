-- The facts that the user put into memory_summary.md by hand. No agent takes them out of it.
CREATE TABLE summary_lines (
    project_id TEXT NOT NULL, fact_id TEXT NOT NULL, PRIMARY KEY (project_id, fact_id)
) WITHOUT ROWID;
-- Version 0.1 did not note them, so all that the user wrote outside a session counts.
INSERT INTO summary_lines SELECT project_id, id FROM facts WHERE source = 'user' AND thread_id = '';
