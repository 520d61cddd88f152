-- Past revisions, with each line stored once. The latest stay whole in revision_files and contents,
-- which is fast to read, and is where a running worker of version 0.1 looks for them.
CREATE TABLE packed_lines (id INTEGER PRIMARY KEY, project_id TEXT NOT NULL, text TEXT NOT NULL);
CREATE INDEX packed_lines_by_project ON packed_lines (project_id);
-- One version of a file: the ids of its lines, in four bytes each.
CREATE TABLE packed_texts (
    id INTEGER PRIMARY KEY, project_id TEXT NOT NULL, hash BLOB NOT NULL, line_ids BLOB NOT NULL,
    UNIQUE (project_id, hash)
);
CREATE TABLE packed_files (
    project_id TEXT NOT NULL, number INTEGER NOT NULL, path TEXT NOT NULL, text_id INTEGER NOT NULL,
    PRIMARY KEY (project_id, number, path)
) WITHOUT ROWID;

-- A running program of version 0.1 would leave the words in these tables. It logs no count of revisions.
CREATE TRIGGER incomplete_forgetting BEFORE INSERT ON events
WHEN new.event = 'forgotten' AND json_extract(new.details, '$.revisions') IS NULL
    AND EXISTS (SELECT 1 FROM packed_files WHERE project_id = new.project_id) BEGIN
    SELECT RAISE(ABORT, 'Afterword was upgraded meanwhile, so nothing was forgotten. Run the command again');
END;
