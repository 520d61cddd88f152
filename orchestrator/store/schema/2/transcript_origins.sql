-- The host and account that each session came from. Without a row, it is told by its format.
CREATE TABLE transcript_origins (
    path BLOB PRIMARY KEY, host TEXT NOT NULL, home BLOB, environment TEXT
) WITHOUT ROWID;
