-- Whether the record was marked private: a fact that `sync --private` sent, or one that was taken back.
ALTER TABLE standings ADD COLUMN is_private INTEGER NOT NULL DEFAULT 0;
UPDATE standings SET is_private = 1
WHERE status = 'fact' AND (project_id, fact_id) IN (SELECT project_id, id FROM facts WHERE private);
