-- Where each project stands, and where it stood. A project has one row for each of its clones.
CREATE TABLE places (
    id INTEGER PRIMARY KEY, project_id TEXT NOT NULL, path BLOB NOT NULL,
    fingerprint TEXT,  -- Empty outside git. Null if the folder was gone before it was first looked at.
    origin TEXT NOT NULL, first_commits TEXT NOT NULL, stamp TEXT NOT NULL,
    since REAL NOT NULL, until REAL, moved_to INTEGER,
    outer_root BLOB NOT NULL  -- Of the repository whose submodule it is; else empty.
);
CREATE INDEX places_by_path ON places (path);
CREATE INDEX places_by_project ON places (project_id);
CREATE UNIQUE INDEX present_places ON places (path) WHERE until IS NULL;
