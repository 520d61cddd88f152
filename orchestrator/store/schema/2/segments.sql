-- The leading parts of a long transcript that are wholly read, so that the next reading starts after them.
CREATE TABLE transcript_segments (
    path BLOB NOT NULL, project_id TEXT NOT NULL, number INTEGER NOT NULL,
    saved_at REAL NOT NULL, read_by TEXT NOT NULL,
    end_offset INTEGER NOT NULL, state TEXT NOT NULL, fingerprint INTEGER NOT NULL, last_turn_at REAL NOT NULL,
    identities TEXT NOT NULL, words BLOB NOT NULL,
    PRIMARY KEY (path, project_id, number)
);
CREATE INDEX segments_by_age ON transcript_segments (saved_at) WHERE number = 0;
