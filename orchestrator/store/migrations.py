"""The schema, as numbered steps. A released step never changes; add another."""

MIGRATIONS = [
    """
    CREATE TABLE projects (id TEXT PRIMARY KEY, root BLOB NOT NULL) WITHOUT ROWID;

    -- What each file was found to be, so that an unchanged one is not opened again.
    CREATE TABLE transcripts (
        path BLOB PRIMARY KEY, stamp TEXT NOT NULL,
        tool TEXT NOT NULL, thread_id TEXT NOT NULL, kind TEXT NOT NULL, lineage TEXT NOT NULL,
        cwd TEXT, cwd_hash TEXT, project_root BLOB,
        read_by TEXT, read_for TEXT, offered INTEGER NOT NULL
    ) WITHOUT ROWID;

    CREATE TABLE sessions (
        id INTEGER PRIMARY KEY, project_id TEXT NOT NULL, thread_id TEXT NOT NULL,
        tool TEXT NOT NULL, slug TEXT NOT NULL, active_at REAL NOT NULL,
        UNIQUE (project_id, thread_id)
    );
    CREATE TABLE summaries (
        id INTEGER PRIMARY KEY AUTOINCREMENT, session_id INTEGER NOT NULL REFERENCES sessions,
        reader TEXT NOT NULL, text TEXT NOT NULL, from_at REAL NOT NULL, until_at REAL NOT NULL
    );
    CREATE INDEX summaries_by_session ON summaries (session_id);

    -- The cursor: the turns that were read, by a key that moving or forking a file does not change.
    CREATE TABLE read_turns (
        project_id TEXT NOT NULL, turn_key INTEGER NOT NULL, reader TEXT NOT NULL,
        PRIMARY KEY (project_id, turn_key)
    ) WITHOUT ROWID;

    CREATE TABLE facts (
        seq INTEGER PRIMARY KEY, project_id TEXT NOT NULL, id TEXT NOT NULL,
        kind TEXT NOT NULL, text TEXT NOT NULL, source TEXT NOT NULL, said_at REAL NOT NULL,
        protected INTEGER NOT NULL, trusted INTEGER NOT NULL,
        thread_id TEXT NOT NULL, symptom TEXT, scope TEXT NOT NULL,
        state TEXT NOT NULL CHECK (state IN ('pending', 'live', 'retired')),
        retired_as TEXT, retired_at REAL, retired_note TEXT, superseded_by TEXT,
        UNIQUE (project_id, id)
    );
    CREATE INDEX facts_by_state ON facts (project_id, state, trusted, said_at);
    CREATE TABLE receipts (
        project_id TEXT NOT NULL, fact_id TEXT NOT NULL, turn_key INTEGER NOT NULL,
        thread_id TEXT NOT NULL, source TEXT NOT NULL, said_at REAL NOT NULL, quotes TEXT NOT NULL,
        was_in_memory INTEGER NOT NULL,
        PRIMARY KEY (project_id, fact_id, turn_key)
    );

    CREATE TABLE revisions (
        project_id TEXT NOT NULL, number INTEGER NOT NULL, made_at REAL NOT NULL,
        cause TEXT NOT NULL, author TEXT NOT NULL, written INTEGER NOT NULL,
        PRIMARY KEY (project_id, number)
    );
    CREATE TABLE contents (hash TEXT PRIMARY KEY, text TEXT NOT NULL);
    CREATE TABLE revision_files (
        project_id TEXT NOT NULL, number INTEGER NOT NULL, path TEXT NOT NULL,
        hash TEXT NOT NULL REFERENCES contents,
        PRIMARY KEY (project_id, number, path)
    ) WITHOUT ROWID;
    -- A fact's state just before a revision changed it: what an undo has to put back.
    CREATE TABLE revision_facts (
        project_id TEXT NOT NULL, number INTEGER NOT NULL, fact_id TEXT NOT NULL,
        state TEXT NOT NULL, retired_as TEXT, retired_note TEXT, superseded_by TEXT,
        PRIMARY KEY (project_id, number, fact_id)
    ) WITHOUT ROWID;

    CREATE TABLE jobs (
        project_id TEXT NOT NULL, stage TEXT NOT NULL, thread_id TEXT NOT NULL, path BLOB,
        state TEXT NOT NULL CHECK (state IN ('queued', 'running', 'waiting', 'error', 'done')),
        dirty INTEGER NOT NULL DEFAULT 0, claimed INTEGER NOT NULL DEFAULT 0,
        token TEXT, owner TEXT, lease_until REAL,
        tries INTEGER NOT NULL DEFAULT 0, next_attempt REAL,
        reason TEXT, message TEXT, finished_at REAL, stuck_since REAL,
        PRIMARY KEY (project_id, stage, thread_id)
    );
    CREATE INDEX jobs_by_state ON jobs (state);

    CREATE TABLE ledger (
        id INTEGER PRIMARY KEY, project_id TEXT NOT NULL, stage TEXT NOT NULL, agent TEXT NOT NULL,
        started_at REAL NOT NULL, ended_at REAL, outcome TEXT,
        tokens INTEGER NOT NULL, estimated INTEGER NOT NULL
    );
    CREATE INDEX ledger_by_time ON ledger (started_at);

    CREATE TABLE pauses (project_id TEXT, since REAL NOT NULL, until REAL);
    CREATE TABLE environments (
        project_id TEXT NOT NULL, environment TEXT NOT NULL, PRIMARY KEY (project_id, environment)
    ) WITHOUT ROWID;

    CREATE TABLE events (
        id INTEGER PRIMARY KEY, at REAL NOT NULL, project_id TEXT,
        event TEXT NOT NULL, details TEXT NOT NULL
    );
    """,
]
