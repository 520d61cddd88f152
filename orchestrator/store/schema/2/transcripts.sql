-- The projects besides its first in which a session went on, and how far it was read for each.
CREATE TABLE transcript_visits (
    path BLOB NOT NULL, project_root BLOB NOT NULL, stamp TEXT, read_by TEXT,
    PRIMARY KEY (path, project_root)
) WITHOUT ROWID;

-- Whether each session that had answers also had typed turns. It shows a format that has changed.
CREATE TABLE transcript_tallies (
    host TEXT NOT NULL, thread_id TEXT NOT NULL, active_at REAL NOT NULL,
    has_typed_turns INTEGER NOT NULL,
    PRIMARY KEY (host, thread_id)
) WITHOUT ROWID;

CREATE INDEX receipts_by_turn ON receipts (project_id, turn_key);
CREATE INDEX transcripts_by_lineage ON transcripts (lineage);
CREATE INDEX headless_transcripts ON transcripts (project_root) WHERE kind = 'headless';

-- Some of these are conversations in an editor, so each is looked at again.
DELETE FROM transcripts WHERE kind = 'headless' AND read_by IS NULL;
