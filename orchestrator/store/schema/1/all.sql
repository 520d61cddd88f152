-- The integrity check compares each statement with a database's copy, so even the spaces must stay.

    CREATE TABLE projects (id TEXT PRIMARY KEY, root BLOB NOT NULL, version INTEGER NOT NULL) WITHOUT ROWID;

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
        reader TEXT NOT NULL, text TEXT NOT NULL, from_at REAL NOT NULL, until_at REAL NOT NULL,
        level INTEGER NOT NULL, sources TEXT NOT NULL, merged_into INTEGER
    );
    CREATE INDEX summaries_by_session ON summaries (session_id);

    -- The cursor: the turns that were read, by a key that moving or forking a file does not change.
    CREATE TABLE read_turns (
        project_id TEXT NOT NULL, turn_key INTEGER NOT NULL, reader TEXT NOT NULL,
        PRIMARY KEY (project_id, turn_key)
    ) WITHOUT ROWID;

    -- After a recovery, when those keys are gone: up to when each session had been read.
    CREATE TABLE read_before_recovery (
        project_id TEXT NOT NULL, thread_id TEXT NOT NULL, until_at REAL NOT NULL,
        PRIMARY KEY (project_id, thread_id)
    ) WITHOUT ROWID;

    CREATE INDEX forgotten_turns ON read_turns (project_id) WHERE reader = 'forgotten';

    CREATE TABLE facts (
        seq INTEGER PRIMARY KEY, project_id TEXT NOT NULL, id TEXT NOT NULL,
        kind TEXT NOT NULL, text TEXT NOT NULL, source TEXT NOT NULL, said_at REAL NOT NULL,
        protected INTEGER NOT NULL, trusted INTEGER NOT NULL,
        thread_id TEXT NOT NULL, symptom TEXT, scope TEXT NOT NULL,
        state TEXT NOT NULL CHECK (state IN ('pending', 'live', 'retired')),
        retired_as TEXT, retired_at REAL, retired_note TEXT, superseded_by TEXT,
        learned_at REAL NOT NULL, used_at REAL NOT NULL, paths TEXT, author TEXT, machine TEXT,
        native TEXT,
        UNIQUE (project_id, id)
    );
    CREATE INDEX facts_by_state ON facts (project_id, state, trusted, said_at);
    CREATE INDEX facts_by_successor ON facts (project_id, superseded_by) WHERE superseded_by IS NOT NULL;
    CREATE INDEX facts_with_paths ON facts (project_id) WHERE paths IS NOT NULL;
    CREATE INDEX facts_proposed_as_global ON facts (project_id) WHERE scope = 'global';
    CREATE TABLE receipts (
        project_id TEXT NOT NULL, fact_id TEXT NOT NULL, turn_key INTEGER NOT NULL,
        thread_id TEXT NOT NULL, source TEXT NOT NULL, said_at REAL NOT NULL, quotes TEXT NOT NULL,
        was_in_memory INTEGER NOT NULL,
        PRIMARY KEY (project_id, fact_id, turn_key)
    );

    CREATE TABLE revisions (
        project_id TEXT NOT NULL, number INTEGER NOT NULL, made_at REAL NOT NULL,
        cause TEXT NOT NULL, author TEXT NOT NULL, written INTEGER NOT NULL, restores INTEGER,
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

    CREATE INDEX repetitions ON receipts (project_id, fact_id) WHERE was_in_memory;
    CREATE TABLE forgotten_sessions (thread_id TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE skill_reviews (
        project_id TEXT NOT NULL, digest TEXT NOT NULL, approved INTEGER NOT NULL,
        PRIMARY KEY (project_id, digest)
    ) WITHOUT ROWID;

    -- Rows have the ids of facts.seq and summaries.id, and hold what terms.py makes of their text.
    CREATE VIRTUAL TABLE fact_index USING fts5 (terms, tokenize = 'porter unicode61 remove_diacritics 0');
    CREATE VIRTUAL TABLE summary_index USING fts5 (terms, tokenize = 'porter unicode61 remove_diacritics 0');
    CREATE TRIGGER unindex_summary AFTER DELETE ON summaries BEGIN
        DELETE FROM summary_index WHERE rowid = old.id;
        UPDATE summaries SET merged_into = NULL WHERE session_id = old.session_id AND merged_into = old.id;
    END;

    -- projects.version counts every change that the injected text depends on.
    CREATE TRIGGER fact_added AFTER INSERT ON facts BEGIN
        UPDATE projects SET version = version + 1 WHERE id = new.project_id;
    END;
    CREATE TRIGGER fact_changed AFTER UPDATE OF state, text, trusted, paths, source ON facts BEGIN
        UPDATE projects SET version = version + 1 WHERE id = new.project_id;
    END;
    CREATE TRIGGER faded_fact_used AFTER UPDATE OF used_at ON facts
    WHEN new.used_at - old.used_at > 30 * 86400 BEGIN
        UPDATE projects SET version = version + 1 WHERE id = new.project_id;
    END;
    CREATE TRIGGER revision_added AFTER INSERT ON revisions BEGIN
        UPDATE projects SET version = version + 1 WHERE id = new.project_id;
    END;
    CREATE TRIGGER skill_reviewed AFTER INSERT ON skill_reviews BEGIN
        UPDATE projects SET version = version + 1 WHERE id = new.project_id;
    END;

    CREATE TABLE daily_log (
        project_id TEXT NOT NULL, day TEXT NOT NULL, at REAL NOT NULL, fact_id TEXT NOT NULL,
        mark TEXT, is_open INTEGER NOT NULL
    );
    CREATE INDEX daily_log_by_day ON daily_log (project_id, day);
    CREATE INDEX open_daily_log ON daily_log (project_id, fact_id) WHERE is_open;

    CREATE TABLE remotes (
        project_id TEXT PRIMARY KEY, url TEXT NOT NULL, branch TEXT NOT NULL, tip TEXT,
        version INTEGER NOT NULL, format INTEGER NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE standings (
        project_id TEXT NOT NULL, author TEXT NOT NULL, fact_id TEXT NOT NULL, status TEXT NOT NULL,
        generation INTEGER NOT NULL, clock INTEGER NOT NULL, successor TEXT NOT NULL,
        is_shared INTEGER NOT NULL, is_unsent INTEGER NOT NULL,
        PRIMARY KEY (project_id, fact_id, author)
    );
    CREATE INDEX unsent_standings ON standings (project_id, author) WHERE is_unsent;
    CREATE TABLE trusted_authors (project_id TEXT NOT NULL, author TEXT NOT NULL);
    CREATE TABLE exports (path BLOB PRIMARY KEY, project_id TEXT NOT NULL) WITHOUT ROWID;

    CREATE TABLE pauses (project_id TEXT, since REAL NOT NULL, until REAL);
    CREATE TABLE environments (
        project_id TEXT NOT NULL, environment TEXT NOT NULL, PRIMARY KEY (project_id, environment)
    ) WITHOUT ROWID;

    CREATE TABLE events (
        id INTEGER PRIMARY KEY, at REAL NOT NULL, project_id TEXT,
        event TEXT NOT NULL, details TEXT NOT NULL
    );
