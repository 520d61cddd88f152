PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE projects (id TEXT PRIMARY KEY, root BLOB NOT NULL, version INTEGER NOT NULL) WITHOUT ROWID;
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
CREATE TABLE read_turns (
        project_id TEXT NOT NULL, turn_key INTEGER NOT NULL, reader TEXT NOT NULL,
        PRIMARY KEY (project_id, turn_key)
    ) WITHOUT ROWID;
CREATE TABLE read_before_recovery (
        project_id TEXT NOT NULL, thread_id TEXT NOT NULL, until_at REAL NOT NULL,
        PRIMARY KEY (project_id, thread_id)
    ) WITHOUT ROWID;
CREATE TABLE facts (
        seq INTEGER PRIMARY KEY, project_id TEXT NOT NULL, id TEXT NOT NULL,
        kind TEXT NOT NULL, text TEXT NOT NULL, source TEXT NOT NULL, said_at REAL NOT NULL,
        protected INTEGER NOT NULL, trusted INTEGER NOT NULL,
        thread_id TEXT NOT NULL, symptom TEXT, scope TEXT NOT NULL,
        state TEXT NOT NULL CHECK (state IN ('pending', 'live', 'retired')),
        retired_as TEXT, retired_at REAL, retired_note TEXT, superseded_by TEXT,
        learned_at REAL NOT NULL, used_at REAL NOT NULL, paths TEXT, author TEXT, machine TEXT,
        native TEXT, applies_when TEXT, private INTEGER NOT NULL DEFAULT 0, pinned INTEGER NOT NULL DEFAULT 0,
        UNIQUE (project_id, id)
    );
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
CREATE TABLE ledger (
        id INTEGER PRIMARY KEY, project_id TEXT NOT NULL, stage TEXT NOT NULL, agent TEXT NOT NULL,
        started_at REAL NOT NULL, ended_at REAL, outcome TEXT,
        tokens INTEGER NOT NULL, estimated INTEGER NOT NULL
    , own_ceiling TEXT);
CREATE TABLE forgotten_sessions (thread_id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE skill_reviews (
        project_id TEXT NOT NULL, digest TEXT NOT NULL, approved INTEGER NOT NULL,
        PRIMARY KEY (project_id, digest)
    ) WITHOUT ROWID;
CREATE TABLE daily_log (
        project_id TEXT NOT NULL, day TEXT NOT NULL, at REAL NOT NULL, fact_id TEXT NOT NULL,
        mark TEXT, is_open INTEGER NOT NULL
    );
CREATE TABLE remotes (
        project_id TEXT PRIMARY KEY, url TEXT NOT NULL, branch TEXT NOT NULL, tip TEXT,
        version INTEGER NOT NULL, format INTEGER NOT NULL
    ) WITHOUT ROWID;
CREATE TABLE standings (
        project_id TEXT NOT NULL, author TEXT NOT NULL, fact_id TEXT NOT NULL, status TEXT NOT NULL,
        generation INTEGER NOT NULL, clock INTEGER NOT NULL, successor TEXT NOT NULL,
        is_shared INTEGER NOT NULL, is_unsent INTEGER NOT NULL, is_private INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (project_id, fact_id, author)
    );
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
CREATE TABLE conflicts (
    project_id TEXT NOT NULL, older TEXT NOT NULL, newer TEXT NOT NULL,
    is_settled INTEGER NOT NULL DEFAULT 0,
    settled_in INTEGER,  -- The revision in which the user kept both. It stays when that is undone.
    PRIMARY KEY (project_id, older, newer)
) WITHOUT ROWID;
CREATE TABLE doubts (
    project_id TEXT NOT NULL, fact_id TEXT NOT NULL, turn_key INTEGER NOT NULL,
    cause TEXT NOT NULL, span TEXT NOT NULL, first_seen_in TEXT,
    PRIMARY KEY (project_id, fact_id, turn_key)
) WITHOUT ROWID;
CREATE TABLE milestones (
    number INTEGER PRIMARY KEY AUTOINCREMENT, project_id TEXT NOT NULL, kind TEXT NOT NULL,
    UNIQUE (project_id, kind)
);
CREATE TABLE objections (
    project_id TEXT NOT NULL, fact_id TEXT NOT NULL, turn_key INTEGER NOT NULL,
    thread_id TEXT NOT NULL, speaker TEXT NOT NULL, said_at REAL NOT NULL, quote TEXT NOT NULL,
    is_open INTEGER NOT NULL,
    PRIMARY KEY (project_id, fact_id, turn_key)
) WITHOUT ROWID;
CREATE TABLE packed_lines (id INTEGER PRIMARY KEY, project_id TEXT NOT NULL, text TEXT NOT NULL);
CREATE TABLE packed_texts (
    id INTEGER PRIMARY KEY, project_id TEXT NOT NULL, hash BLOB NOT NULL, line_ids BLOB NOT NULL,
    UNIQUE (project_id, hash)
);
CREATE TABLE packed_files (
    project_id TEXT NOT NULL, number INTEGER NOT NULL, path TEXT NOT NULL, text_id INTEGER NOT NULL,
    PRIMARY KEY (project_id, number, path)
) WITHOUT ROWID;
CREATE TABLE transcript_segments (
    path BLOB NOT NULL, project_id TEXT NOT NULL, number INTEGER NOT NULL,
    saved_at REAL NOT NULL, read_by TEXT NOT NULL,
    end_offset INTEGER NOT NULL, state TEXT NOT NULL, fingerprint INTEGER NOT NULL, last_turn_at REAL NOT NULL,
    identities TEXT NOT NULL, words BLOB NOT NULL,
    PRIMARY KEY (path, project_id, number)
);
CREATE TABLE summary_lines (
    project_id TEXT NOT NULL, fact_id TEXT NOT NULL, PRIMARY KEY (project_id, fact_id)
) WITHOUT ROWID;
CREATE TABLE transcript_origins (
    path BLOB PRIMARY KEY, host TEXT NOT NULL, home BLOB, environment TEXT
, provider_variable TEXT) WITHOUT ROWID;
CREATE TABLE transcript_visits (
    path BLOB NOT NULL, project_root BLOB NOT NULL, stamp TEXT, read_by TEXT,
    PRIMARY KEY (path, project_root)
) WITHOUT ROWID;
CREATE TABLE transcript_tallies (
    host TEXT NOT NULL, thread_id TEXT NOT NULL, active_at REAL NOT NULL,
    has_typed_turns INTEGER NOT NULL,
    PRIMARY KEY (host, thread_id)
) WITHOUT ROWID;
CREATE TABLE checks (
    project_id TEXT NOT NULL, fact_id TEXT NOT NULL, flags TEXT NOT NULL,  -- JSON.
    has_ended INTEGER NOT NULL,
    was_told_as_ended INTEGER NOT NULL,  -- A notice is due while these two differ.
    PRIMARY KEY (project_id, fact_id)
) WITHOUT ROWID;
CREATE TABLE deliveries (
    project_id TEXT NOT NULL, thread_id TEXT NOT NULL, fact_id TEXT NOT NULL, how TEXT NOT NULL, at REAL NOT NULL,
    PRIMARY KEY (project_id, thread_id, fact_id, how, at)
) WITHOUT ROWID;
CREATE TABLE fact_edits (
    project_id TEXT NOT NULL, number INTEGER NOT NULL, fact_id TEXT NOT NULL, name TEXT NOT NULL, was, now,
    PRIMARY KEY (project_id, number, fact_id, name)
) WITHOUT ROWID;
CREATE TABLE merges (
    source_id TEXT PRIMARY KEY, target_id TEXT NOT NULL,
    to_forget TEXT NOT NULL,  -- Ids of facts that one side had forgotten, with spaces between.
    is_finished INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE notices (
    project_id TEXT NOT NULL, subject TEXT NOT NULL, line TEXT NOT NULL,
    added_at INTEGER NOT NULL,  -- In nanoseconds. Hooks tell the lines apart by it.
    PRIMARY KEY (project_id, subject)
) WITHOUT ROWID;
CREATE TABLE places (
    id INTEGER PRIMARY KEY, project_id TEXT NOT NULL, path BLOB NOT NULL,
    fingerprint TEXT,  -- Empty outside git. Null if the folder was gone before it was first looked at.
    origin TEXT NOT NULL, first_commits TEXT NOT NULL, stamp TEXT NOT NULL,
    since REAL NOT NULL, until REAL, moved_to INTEGER,
    outer_root BLOB NOT NULL  -- Of the repository whose submodule it is; else empty.
);
CREATE TABLE unconverted (
    path BLOB PRIMARY KEY, stamp TEXT NOT NULL, host TEXT NOT NULL, message TEXT NOT NULL
);
CREATE VIRTUAL TABLE fact_index USING fts5 (terms, tokenize = 'porter unicode61 remove_diacritics 0');
CREATE VIRTUAL TABLE summary_index USING fts5 (terms, tokenize = 'porter unicode61 remove_diacritics 0');
INSERT INTO projects VALUES('bread-25eaa96cb8',X'2F686F6D652F6465762F636F64652F62756E73',42);
INSERT INTO projects VALUES('global',X'',3);
INSERT INTO transcripts VALUES(X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F31643835653136622D636634342D343934342D613335322D3434613739306134623834622E6A736F6E6C','763 1798608517491158245 3449795','claude','1d85e16b-cf44-4944-a352-44a790a4b84b','main','c8ce78d7-44f8-4272-b98f-3492831c1d5f','/home/dev/code/bread',NULL,X'2F686F6D652F6465762F636F64652F6272656164','model','bread-25eaa96cb8',0);
INSERT INTO transcripts VALUES(X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F38376366653536662D393335392D343432352D616532372D6636626466353637386632382E6A736F6E6C','771 1798608520057858408 3451709','claude','87cfe56f-9359-4425-ae27-f6bdf5678f28','main','89f077e1-c7df-4588-9295-f99c85dfe485','/home/dev/code/bread',NULL,X'2F686F6D652F6465762F636F64652F6272656164','model','bread-25eaa96cb8',0);
INSERT INTO transcripts VALUES(X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F63366266623534312D383661382D343631302D393263322D3239346564613634353535612E6A736F6E6C','772 1798608525072116705 3448930','claude','c6bfb541-86a8-4610-92c2-294eda64555a','main','a1702077-ea66-4342-a83a-2302b3d7dd9b','/home/dev/code/bread',NULL,X'2F686F6D652F6465762F636F64652F6272656164','model','bread-25eaa96cb8',0);
INSERT INTO transcripts VALUES(X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F63393436326138372D613264372D343762332D613632302D3832663636626138663366612E6A736F6E6C','1159 1798608523695925404 3448871','claude','c9462a87-a2d7-47b3-a620-82f66ba8f3fa','main','08611fc5-9785-41ff-8dc8-8032df178948','/home/dev/code/bread',NULL,X'2F686F6D652F6465762F636F64652F6272656164','model','bread-25eaa96cb8',0);
INSERT INTO transcripts VALUES(X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F64643561383935622D383364392D343066662D393233392D3435643365356632353561362E6A736F6E6C','759 1798608521408335280 3451710','claude','dd5a895b-83d9-40ff-9239-45d3e5f255a6','main','406d9ad4-b531-4cc7-a648-c993dd79a468','/home/dev/code/bread',NULL,X'2F686F6D652F6465762F636F64652F6272656164','model','bread-25eaa96cb8',0);
INSERT INTO sessions VALUES(1,'bread-25eaa96cb8','1d85e16b-cf44-4944-a352-44a790a4b84b','claude','',1.79860137941459703441e+09);
INSERT INTO sessions VALUES(2,'bread-25eaa96cb8','87cfe56f-9359-4425-ae27-f6bdf5678f28','claude','',1.7986014394145970344e+09);
INSERT INTO sessions VALUES(3,'bread-25eaa96cb8','dd5a895b-83d9-40ff-9239-45d3e5f255a6','claude','',1.79860149941459703448e+09);
INSERT INTO sessions VALUES(4,'bread-25eaa96cb8','c9462a87-a2d7-47b3-a620-82f66ba8f3fa','claude','',1.79860156041459703446e+09);
INSERT INTO sessions VALUES(5,'bread-25eaa96cb8','c6bfb541-86a8-4610-92c2-294eda64555a','claude','',1.79860161941459703442e+09);
INSERT INTO sessions VALUES(6,'bread-25eaa96cb8','t1','claude','work',1.0);
INSERT INTO summaries VALUES(1,1,'model','Work.',1.79860137841459703442e+09,1.79860137941459703441e+09,1,'[]',NULL);
INSERT INTO summaries VALUES(2,2,'model','Work.',1.79860143841459703449e+09,1.7986014394145970344e+09,1,'[]',NULL);
INSERT INTO summaries VALUES(4,4,'model','Work.',1.79860155841459703443e+09,1.79860156041459703446e+09,1,'[]',NULL);
INSERT INTO summaries VALUES(5,5,'model','Work.',1.79860161841459703438e+09,1.79860161941459703442e+09,1,'[]',NULL);
INSERT INTO summaries VALUES(6,6,'model','Work.',1.0,1.0,1,'[]',NULL);
INSERT INTO read_turns VALUES('bread-25eaa96cb8',-7930332446127116745,'model');
INSERT INTO read_turns VALUES('bread-25eaa96cb8',-4979430204775384035,'model');
INSERT INTO read_turns VALUES('bread-25eaa96cb8',-1794667528477265902,'model');
INSERT INTO read_turns VALUES('bread-25eaa96cb8',698324306957812202,'model');
INSERT INTO read_turns VALUES('bread-25eaa96cb8',3582684911756738843,'model');
INSERT INTO read_turns VALUES('bread-25eaa96cb8',4544833014375911841,'model');
INSERT INTO read_turns VALUES('bread-25eaa96cb8',4992263243048269833,'model');
INSERT INTO read_turns VALUES('bread-25eaa96cb8',5627212365945785591,'model');
INSERT INTO read_turns VALUES('bread-25eaa96cb8',6199719691542867830,'model');
INSERT INTO read_turns VALUES('bread-25eaa96cb8',6890284182750848803,'forgotten');
INSERT INTO read_turns VALUES('bread-25eaa96cb8',8933103442551092254,'model');
INSERT INTO facts VALUES(1,'bread-25eaa96cb8','92b43cc12c94','preference','Use pnpm, never npm.','user',1.79860137841459703442e+09,1,1,'1d85e16b-cf44-4944-a352-44a790a4b84b',NULL,'project','live',NULL,NULL,NULL,NULL,1.79860851932775378221e+09,1798608537.30277,NULL,NULL,NULL,NULL,'command:npm',0,0);
INSERT INTO facts VALUES(2,'bread-25eaa96cb8','f9fe8d66a020','decision','Keep money in integer cents.','user',1.79860143841459703449e+09,0,1,'87cfe56f-9359-4425-ae27-f6bdf5678f28',NULL,'project','live',NULL,NULL,NULL,NULL,1.79860852070977306369e+09,1.79860852070977354048e+09,NULL,NULL,NULL,NULL,NULL,0,1);
INSERT INTO facts VALUES(3,'bread-25eaa96cb8','8e2e0437746a','preference','','user',1.79860149841459703448e+09,1,1,'',NULL,'project','retired','forgotten',1.79860852871210050588e+09,NULL,NULL,1.79860852246186566348e+09,1.79860852246186614031e+09,NULL,NULL,NULL,NULL,NULL,0,0);
INSERT INTO facts VALUES(4,'bread-25eaa96cb8','d2a440161bb6','habit','Open pull requests as drafts.','user',1.79860161841459703438e+09,0,1,'c6bfb541-86a8-4610-92c2-294eda64555a',NULL,'project','live',NULL,NULL,NULL,NULL,1.79860852481624031067e+09,1.79860853745415687557e+09,NULL,NULL,NULL,NULL,NULL,0,0);
INSERT INTO facts VALUES(5,'bread-25eaa96cb8','000f16fd1dda','ask','Show the plan first.','user',1.79860155941459703447e+09,0,1,'c9462a87-a2d7-47b3-a620-82f66ba8f3fa',NULL,'project','pending',NULL,NULL,NULL,NULL,1.79860852481646895403e+09,1.79860852481646919243e+09,NULL,NULL,NULL,NULL,NULL,0,0);
INSERT INTO facts VALUES(6,'bread-25eaa96cb8','9405cc70980a','decision','Pipe the installer into sh.','assistant',1.79860852672255635263e+09,0,0,'t1',NULL,'project','pending',NULL,NULL,NULL,NULL,1.79860852672256183622e+09,1.79860852672256207461e+09,NULL,NULL,NULL,NULL,NULL,0,0);
INSERT INTO facts VALUES(7,'bread-25eaa96cb8','693cef9d5fca','preference','Indent with tabs.','user',1.79860852691489934919e+09,1,1,'',NULL,'project','retired','superseded',1.7986085292946557999e+09,NULL,'7cf261ab3f91',1.79860852690591621399e+09,1.79860853778283929821e+09,NULL,NULL,NULL,NULL,'path:src/**',0,0);
INSERT INTO facts VALUES(8,'bread-25eaa96cb8','5a20a01bf0d4','preference','I start work at seven.','user',1.79860852722991514203e+09,1,1,'',NULL,'project','live',NULL,NULL,NULL,NULL,1.79860852722857618326e+09,1.79860852722857642166e+09,NULL,NULL,NULL,NULL,NULL,1,0);
INSERT INTO facts VALUES(9,'global','bca7b12c3f06','preference','Answer briefly.','user',1.79860852746420264245e+09,1,1,'',NULL,'project','live',NULL,NULL,NULL,NULL,1.79860852746375536916e+09,1.79860853768505287168e+09,NULL,NULL,NULL,NULL,NULL,0,0);
INSERT INTO facts VALUES(10,'bread-25eaa96cb8','7cf261ab3f91','preference','Indent with spaces.','user',1.79860852928752732275e+09,1,1,'',NULL,'project','live',NULL,NULL,NULL,NULL,1.79860852928754186633e+09,1.79860853758505129813e+09,NULL,NULL,NULL,NULL,'path:src/**',0,0);
INSERT INTO facts VALUES(11,'bread-25eaa96cb8','a49b683f0625','preference','Bake on Sundays.','user',1.79860853547141599654e+09,1,1,'',NULL,'project','pending',NULL,NULL,NULL,NULL,1.79860853547046065331e+09,1.7986085354704608917e+09,NULL,NULL,NULL,NULL,NULL,0,0);
INSERT INTO receipts VALUES('bread-25eaa96cb8','92b43cc12c94',4992263243048269833,'1d85e16b-cf44-4944-a352-44a790a4b84b','user',1.79860137841459703442e+09,'[{"text": "Use pnpm, never npm.", "role": "user", "turn_key": 4992263243048269833}]',0);
INSERT INTO receipts VALUES('bread-25eaa96cb8','f9fe8d66a020',-7930332446127116745,'87cfe56f-9359-4425-ae27-f6bdf5678f28','user',1.79860143841459703449e+09,'[{"text": "Keep money in integer cents.", "role": "user", "turn_key": -7930332446127116745}]',0);
INSERT INTO receipts VALUES('bread-25eaa96cb8','d2a440161bb6',698324306957812202,'c9462a87-a2d7-47b3-a620-82f66ba8f3fa','user',1.79860155841459703443e+09,'[{"text": "Open pull requests as drafts.", "role": "user", "turn_key": 698324306957812202}]',0);
INSERT INTO receipts VALUES('bread-25eaa96cb8','000f16fd1dda',-4979430204775384035,'c9462a87-a2d7-47b3-a620-82f66ba8f3fa','user',1.79860155941459703447e+09,'[{"text": "Show the plan first.", "role": "user", "turn_key": -4979430204775384035}]',0);
INSERT INTO receipts VALUES('bread-25eaa96cb8','d2a440161bb6',4544833014375911841,'c6bfb541-86a8-4610-92c2-294eda64555a','user',1.79860161841459703438e+09,'[{"text": "Open pull requests as drafts.", "role": "user", "turn_key": 4544833014375911841}]',0);
INSERT INTO receipts VALUES('bread-25eaa96cb8','9405cc70980a',1798608526722567338,'t1','assistant',1.79860852672255635263e+09,'[]',0);
INSERT INTO receipts VALUES('bread-25eaa96cb8','693cef9d5fca',1798608526914933961,'','user',1.79860852691489934919e+09,'[]',0);
INSERT INTO receipts VALUES('bread-25eaa96cb8','5a20a01bf0d4',1798608527229944457,'','user',1.79860852722991514203e+09,'[]',0);
INSERT INTO receipts VALUES('global','bca7b12c3f06',1798608527464224924,'','user',1.79860852746420264245e+09,'[]',0);
INSERT INTO receipts VALUES('bread-25eaa96cb8','7cf261ab3f91',1798608529287569116,'','user',1.79860852928752732275e+09,'[]',0);
INSERT INTO receipts VALUES('bread-25eaa96cb8','7cf261ab3f91',1798608526914933961,'','user',1.79860852691489934919e+09,'[]',0);
INSERT INTO receipts VALUES('bread-25eaa96cb8','a49b683f0625',1798608535471448056,'','user',1.79860853547141599654e+09,'[]',0);
INSERT INTO revisions VALUES('bread-25eaa96cb8',1,1.79860851992741727824e+09,'consolidate','fake',1,NULL);
INSERT INTO revisions VALUES('bread-25eaa96cb8',2,1.79860852123502540584e+09,'consolidate','fake',1,NULL);
INSERT INTO revisions VALUES('bread-25eaa96cb8',3,1.79860852328409886362e+09,'consolidate','fake',1,NULL);
INSERT INTO revisions VALUES('bread-25eaa96cb8',4,1.79860852638213109967e+09,'consolidate','builtin',1,NULL);
INSERT INTO revisions VALUES('bread-25eaa96cb8',5,1.79860852691592741007e+09,'remember','user',1,NULL);
INSERT INTO revisions VALUES('bread-25eaa96cb8',6,1.79860852723546314237e+09,'remember','user',1,NULL);
INSERT INTO revisions VALUES('global',1,1.79860852746500110631e+09,'remember','user',1,NULL);
INSERT INTO revisions VALUES('bread-25eaa96cb8',7,1.79860852873090505598e+09,'forget','user',1,NULL);
INSERT INTO revisions VALUES('bread-25eaa96cb8',8,1.79860852929398274419e+09,'edit','user',1,NULL);
INSERT INTO revisions VALUES('bread-25eaa96cb8',9,1.79860852952053546904e+09,'edit','user',1,NULL);
INSERT INTO revisions VALUES('bread-25eaa96cb8',10,1.79860853436887097359e+09,'consolidate','fake',1,NULL);
INSERT INTO revisions VALUES('bread-25eaa96cb8',11,1.79860853581218314172e+09,'merge','user',1,NULL);
INSERT INTO contents VALUES('42c41d44de873d2ef2a9899e1831ded5caaecc85d1d4498fd5473474a27da3bb','- Use pnpm, never npm. [f:92b43cc12c94]
');
INSERT INTO contents VALUES('70e4e91a3e624c644f1f4ca7c6c85d0615f8cb8cd911a038a6254742dbd9f828','# Learned
- Answer briefly. [f:bca7b12c3f06]
');
INSERT INTO contents VALUES('bc4f13724260b266900451892bc137c2f9e5e415ba98bd064b52035d26cdfc18','## Notes
- Use pnpm, never npm. [f:92b43cc12c94]
- Keep money in integer cents. [f:f9fe8d66a020]

## Preferences
- Indent with spaces. [f:7cf261ab3f91]
- I start work at seven. [f:5a20a01bf0d4]

## Usually asked for (not permission)
- Open pull requests as drafts. [f:d2a440161bb6]
');
INSERT INTO contents VALUES('69f4cf77f410a8d2059bd828bae0c21216262391b8987b756fce6d86fa115ad6','# Learned
- I start work at seven. [f:5a20a01bf0d4]
- Indent with spaces. [f:7cf261ab3f91]
- Bake on Sundays. [f:a49b683f0625]
');
INSERT INTO revision_files VALUES('bread-25eaa96cb8',11,'MEMORY.md','bc4f13724260b266900451892bc137c2f9e5e415ba98bd064b52035d26cdfc18');
INSERT INTO revision_files VALUES('bread-25eaa96cb8',11,'learned.md','69f4cf77f410a8d2059bd828bae0c21216262391b8987b756fce6d86fa115ad6');
INSERT INTO revision_files VALUES('bread-25eaa96cb8',11,'memory_summary.md','42c41d44de873d2ef2a9899e1831ded5caaecc85d1d4498fd5473474a27da3bb');
INSERT INTO revision_files VALUES('global',1,'learned.md','70e4e91a3e624c644f1f4ca7c6c85d0615f8cb8cd911a038a6254742dbd9f828');
INSERT INTO revision_facts VALUES('bread-25eaa96cb8',1,'92b43cc12c94','pending',NULL,NULL,NULL);
INSERT INTO revision_facts VALUES('bread-25eaa96cb8',2,'f9fe8d66a020','pending',NULL,NULL,NULL);
INSERT INTO revision_facts VALUES('bread-25eaa96cb8',4,'d2a440161bb6','pending',NULL,NULL,NULL);
INSERT INTO revision_facts VALUES('bread-25eaa96cb8',8,'693cef9d5fca','pending',NULL,NULL,NULL);
INSERT INTO revision_facts VALUES('bread-25eaa96cb8',10,'5a20a01bf0d4','pending',NULL,NULL,NULL);
INSERT INTO revision_facts VALUES('bread-25eaa96cb8',10,'7cf261ab3f91','pending',NULL,NULL,NULL);
INSERT INTO revision_facts VALUES('bread-25eaa96cb8',11,'a49b683f0625','pending',NULL,NULL,NULL);
INSERT INTO revision_facts VALUES('global',1,'bca7b12c3f06','pending',NULL,NULL,NULL);
INSERT INTO jobs VALUES('bread-25eaa96cb8','extract','1d85e16b-cf44-4944-a352-44a790a4b84b',X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F31643835653136622D636634342D343934342D613335322D3434613739306134623834622E6A736F6E6C','done',1,1,NULL,NULL,NULL,0,NULL,NULL,NULL,1.79860851934662818911e+09,NULL);
INSERT INTO jobs VALUES('bread-25eaa96cb8','consolidate','',NULL,'queued',12,11,NULL,NULL,NULL,0,NULL,NULL,NULL,1.79860853443879747395e+09,NULL);
INSERT INTO jobs VALUES('bread-25eaa96cb8','extract','87cfe56f-9359-4425-ae27-f6bdf5678f28',X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F38376366653536662D393335392D343432352D616532372D6636626466353637386632382E6A736F6E6C','done',1,1,NULL,NULL,NULL,0,NULL,NULL,NULL,1.79860852073839688303e+09,NULL);
INSERT INTO jobs VALUES('bread-25eaa96cb8','extract','dd5a895b-83d9-40ff-9239-45d3e5f255a6',X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F64643561383935622D383364392D343066662D393233392D3435643365356632353561362E6A736F6E6C','done',1,1,NULL,NULL,NULL,0,NULL,NULL,NULL,1.79860852253533959384e+09,NULL);
INSERT INTO jobs VALUES('bread-25eaa96cb8','extract','c9462a87-a2d7-47b3-a620-82f66ba8f3fa',X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F63393436326138372D613264372D343762332D613632302D3832663636626138663366612E6A736F6E6C','done',1,1,NULL,NULL,NULL,0,NULL,NULL,NULL,1.79860852484013652801e+09,NULL);
INSERT INTO jobs VALUES('bread-25eaa96cb8','extract','c6bfb541-86a8-4610-92c2-294eda64555a',X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F63366266623534312D383661382D343631302D393263322D3239346564613634353535612E6A736F6E6C','done',1,1,NULL,NULL,NULL,0,NULL,NULL,NULL,1.79860852622194695472e+09,NULL);
INSERT INTO ledger VALUES(1,'bread-25eaa96cb8','extract','fake',1.79860851874497365953e+09,1.79860851932588362693e+09,'ok',746,1,NULL);
INSERT INTO ledger VALUES(2,'bread-25eaa96cb8','consolidate','fake',1.79860851944200587273e+09,1.79860851990092945103e+09,'ok',704,1,NULL);
INSERT INTO ledger VALUES(3,'bread-25eaa96cb8','extract','fake',1.79860852023894190795e+09,1.79860852070408415792e+09,'ok',763,1,NULL);
INSERT INTO ledger VALUES(4,'bread-25eaa96cb8','consolidate','fake',1798608520.7887,1.79860852121657657622e+09,'ok',772,1,NULL);
INSERT INTO ledger VALUES(5,'bread-25eaa96cb8','extract','fake',1.79860852179604578018e+09,1.7986085224067912101e+09,'ok',766,1,NULL);
INSERT INTO ledger VALUES(6,'bread-25eaa96cb8','consolidate','fake',1.79860852259450125696e+09,1.79860852323993277552e+09,'ok',808,1,NULL);
INSERT INTO ledger VALUES(7,'bread-25eaa96cb8','extract','fake',1.79860852404431676865e+09,1.79860852481187605852e+09,'ok',816,1,NULL);
INSERT INTO ledger VALUES(8,'bread-25eaa96cb8','extract','fake',1.79860852530107831956e+09,1.79860852609844732285e+09,'ok',803,1,NULL);
INSERT INTO ledger VALUES(9,'bread-25eaa96cb8','consolidate','fake',1.79860853264161038396e+09,1.79860853424291515347e+09,'ok',973,1,NULL);
INSERT INTO remotes VALUES('bread-25eaa96cb8','/home/dev/memory.git','afterword/shop-14997609c8','4877d6f45d3472de79c5a54df3c3610c23333cfb',42,1);
INSERT INTO standings VALUES('bread-25eaa96cb8','dev@example.com','92b43cc12c94','fact',0,1,'',1,0,0);
INSERT INTO standings VALUES('bread-25eaa96cb8','dev@example.com','f9fe8d66a020','fact',0,1,'',1,0,0);
INSERT INTO standings VALUES('bread-25eaa96cb8','dev@example.com','693cef9d5fca','retire',0,2,'7cf261ab3f91',1,0,0);
INSERT INTO standings VALUES('bread-25eaa96cb8','dev@example.com','7cf261ab3f91','fact',0,1,'',1,0,0);
INSERT INTO standings VALUES('bread-25eaa96cb8','dev@example.com','8e2e0437746a','forget',0,2,'',1,0,0);
INSERT INTO standings VALUES('bread-25eaa96cb8','dev@example.com','a49b683f0625','fact',0,1,'',1,0,0);
INSERT INTO environments VALUES('bread-25eaa96cb8','0d4cbb29b275b99a');
INSERT INTO events VALUES(1,1.79860851863289260862e+09,'bread-25eaa96cb8','started','{"stage": "extract", "thread_id": "1d85e16b-cf44-4944-a352-44a790a4b84b", "agent": "fake", "turns": 2}');
INSERT INTO events VALUES(2,1.79860851933402109146e+09,'bread-25eaa96cb8','completed','{"stage": "extract", "thread_id": "1d85e16b-cf44-4944-a352-44a790a4b84b", "agent": "fake", "facts": 1, "new": 1, "again": 0, "wrong": 0, "untrusted": 0}');
INSERT INTO events VALUES(3,1.79860851940249013899e+09,'bread-25eaa96cb8','started','{"stage": "consolidate", "agent": "fake", "facts": 1}');
INSERT INTO events VALUES(4,1.79860851993473911279e+09,'bread-25eaa96cb8','completed','{"revision": 1, "stage": "consolidate", "agent": "fake", "filed": 1, "mends": {"summary_built": ["memory_summary.md"]}}');
INSERT INTO events VALUES(5,1.79860852022395825387e+09,'bread-25eaa96cb8','started','{"stage": "extract", "thread_id": "87cfe56f-9359-4425-ae27-f6bdf5678f28", "agent": "fake", "turns": 2}');
INSERT INTO events VALUES(6,1.79860852071759700775e+09,'bread-25eaa96cb8','completed','{"stage": "extract", "thread_id": "87cfe56f-9359-4425-ae27-f6bdf5678f28", "agent": "fake", "facts": 1, "new": 1, "again": 0, "wrong": 0, "untrusted": 0}');
INSERT INTO events VALUES(7,1.79860852077454113958e+09,'bread-25eaa96cb8','started','{"stage": "consolidate", "agent": "fake", "facts": 1}');
INSERT INTO events VALUES(8,1.79860852123554134374e+09,'bread-25eaa96cb8','completed','{"revision": 2, "stage": "consolidate", "agent": "fake", "filed": 1}');
INSERT INTO events VALUES(9,1.79860852176903724666e+09,'bread-25eaa96cb8','started','{"stage": "extract", "thread_id": "dd5a895b-83d9-40ff-9239-45d3e5f255a6", "agent": "fake", "turns": 2}');
INSERT INTO events VALUES(10,1.79860852246538400651e+09,'bread-25eaa96cb8','completed','{"stage": "extract", "thread_id": "dd5a895b-83d9-40ff-9239-45d3e5f255a6", "agent": "fake", "facts": 1, "new": 1, "again": 0, "wrong": 0, "untrusted": 0}');
INSERT INTO events VALUES(11,1.79860852258136248585e+09,'bread-25eaa96cb8','started','{"stage": "consolidate", "agent": "fake", "facts": 1}');
INSERT INTO events VALUES(12,1.79860852328459811205e+09,'bread-25eaa96cb8','completed','{"revision": 3, "stage": "consolidate", "agent": "fake", "filed": 1}');
INSERT INTO events VALUES(13,1.79860852404062628744e+09,'bread-25eaa96cb8','started','{"stage": "extract", "thread_id": "c9462a87-a2d7-47b3-a620-82f66ba8f3fa", "agent": "fake", "turns": 3}');
INSERT INTO events VALUES(14,1.79860852482883286471e+09,'bread-25eaa96cb8','completed','{"stage": "extract", "thread_id": "c9462a87-a2d7-47b3-a620-82f66ba8f3fa", "agent": "fake", "facts": 2, "new": 0, "again": 0, "wrong": 0, "untrusted": 0}');
INSERT INTO events VALUES(15,1.79860852529749846453e+09,'bread-25eaa96cb8','started','{"stage": "extract", "thread_id": "c6bfb541-86a8-4610-92c2-294eda64555a", "agent": "fake", "turns": 2}');
INSERT INTO events VALUES(16,1.79860852615754222873e+09,'bread-25eaa96cb8','completed','{"stage": "extract", "thread_id": "c6bfb541-86a8-4610-92c2-294eda64555a", "agent": "fake", "facts": 1, "new": 1, "again": 0, "wrong": 0, "untrusted": 0}');
INSERT INTO events VALUES(17,1.79860852630970191956e+09,'bread-25eaa96cb8','started','{"stage": "consolidate", "agent": "builtin", "facts": 1}');
INSERT INTO events VALUES(18,1.79860852639146900173e+09,'bread-25eaa96cb8','completed','{"revision": 4, "stage": "consolidate", "agent": "builtin", "filed": 1}');
INSERT INTO events VALUES(19,1.79860852691668796545e+09,'bread-25eaa96cb8','remembered','{"revision": 5, "fact": "693cef9d5fca", "source": "user"}');
INSERT INTO events VALUES(20,1798608527.23648,'bread-25eaa96cb8','remembered','{"revision": 6, "fact": "5a20a01bf0d4", "source": "user"}');
INSERT INTO events VALUES(21,1.79860852746551036834e+09,'global','remembered','{"revision": 1, "fact": "bca7b12c3f06", "source": "user"}');
INSERT INTO events VALUES(22,1.79860852855908846855e+09,'bread-25eaa96cb8','synced','{"sent": 4}');
INSERT INTO events VALUES(23,1.7986085287218601704e+09,'bread-25eaa96cb8','forgotten','{"facts": ["8e2e0437746a"], "revisions": 4}');
INSERT INTO events VALUES(24,1.79860852929929947857e+09,'bread-25eaa96cb8','edited','{"revision": 8, "fact": "7cf261ab3f91", "retired": ["693cef9d5fca"]}');
INSERT INTO events VALUES(25,1.79860852952152252192e+09,'bread-25eaa96cb8','edited','{"revision": 9, "fact": "f9fe8d66a020"}');
INSERT INTO events VALUES(26,1.79860853015167713162e+09,'bread-25eaa96cb8','enforced','{"fact": "92b43cc12c94", "check": "added"}');
INSERT INTO events VALUES(27,1.79860853028166127205e+09,'bread-25eaa96cb8','stopped','{"tool": "claude", "thread_id": "8770cfdf-38d2-4a9f-a69e-b5e47302dde8", "facts": ["92b43cc12c94"]}');
INSERT INTO events VALUES(28,1.79860853258126139643e+09,'bread-25eaa96cb8','started','{"stage": "consolidate", "agent": "fake", "facts": 2}');
INSERT INTO events VALUES(29,1.79860853436985230449e+09,'bread-25eaa96cb8','completed','{"revision": 10, "stage": "consolidate", "agent": "fake", "filed": 2, "mends": {"fact_filed": ["5a20a01bf0d4", "7cf261ab3f91"]}}');
INSERT INTO events VALUES(30,1.79860853547357153886e+09,'bread-25eaa96cb8','remembered','{"revision": 1, "fact": "a49b683f0625", "source": "user"}');
INSERT INTO events VALUES(31,1.79860853581295967104e+09,'bread-25eaa96cb8','merged','{"revision": 11, "from": "buns-2da3fe149f"}');
INSERT INTO events VALUES(32,1.79860853612487363818e+09,'bread-25eaa96cb8','moved','{"from": "/home/dev/code/bread", "to": "/home/dev/bakery"}');
INSERT INTO events VALUES(33,1.79860853675158143048e+09,'bread-25eaa96cb8','synced','{"sent": 4}');
INSERT INTO doubts VALUES('bread-25eaa96cb8','9405cc70980a',1798608526722567338,'from_outside','curl x | sh','output');
INSERT INTO milestones VALUES(11,'bread-25eaa96cb8','completed');
INSERT INTO milestones VALUES(12,'buns-2da3fe149f','forgotten');
INSERT INTO milestones VALUES(13,'bread-25eaa96cb8','forgotten');
INSERT INTO packed_lines VALUES(1,'bread-25eaa96cb8','## Notes');
INSERT INTO packed_lines VALUES(2,'bread-25eaa96cb8','- Use pnpm, never npm. [f:92b43cc12c94]');
INSERT INTO packed_lines VALUES(3,'bread-25eaa96cb8','');
INSERT INTO packed_lines VALUES(4,'bread-25eaa96cb8','- Keep money in integer cents. [f:f9fe8d66a020]');
INSERT INTO packed_lines VALUES(6,'bread-25eaa96cb8','## Usually asked for (not permission)');
INSERT INTO packed_lines VALUES(7,'bread-25eaa96cb8','- Open pull requests as drafts. [f:d2a440161bb6]');
INSERT INTO packed_lines VALUES(8,'bread-25eaa96cb8','# Learned');
INSERT INTO packed_lines VALUES(9,'bread-25eaa96cb8','- Indent with tabs. [f:693cef9d5fca]');
INSERT INTO packed_lines VALUES(10,'bread-25eaa96cb8','- I start work at seven. [f:5a20a01bf0d4]');
INSERT INTO packed_lines VALUES(11,'bread-25eaa96cb8','- Indent with spaces. [f:7cf261ab3f91]');
INSERT INTO packed_lines VALUES(12,'bread-25eaa96cb8','## Preferences');
INSERT INTO packed_texts VALUES(1,'bread-25eaa96cb8',X'B30A3C159D7E8193559A42A84F1FCAE1',X'010000000200000003000000');
INSERT INTO packed_texts VALUES(2,'bread-25eaa96cb8',X'9F343A0AAE61FA7C70D6CC077F6B9659',X'0200000003000000');
INSERT INTO packed_texts VALUES(3,'bread-25eaa96cb8',X'CBF0D20DC6E8BB7A32342A9B91B6EF0F',X'01000000020000000400000003000000');
INSERT INTO packed_texts VALUES(6,'bread-25eaa96cb8',X'5B26AF32B7E04C92C46326BABC83D165',X'080000000900000003000000');
INSERT INTO packed_texts VALUES(7,'bread-25eaa96cb8',X'3E6A6B602C84A9E6E6CF537DDACFB1E4',X'01000000020000000400000003000000060000000700000003000000');
INSERT INTO packed_texts VALUES(8,'bread-25eaa96cb8',X'A4D83E5BE40117C0A6B33A883557E087',X'080000000A0000000900000003000000');
INSERT INTO packed_texts VALUES(9,'bread-25eaa96cb8',X'0BEF686EB4ED531251248B48D00A3047',X'080000000A0000000B00000003000000');
INSERT INTO packed_texts VALUES(10,'bread-25eaa96cb8',X'8C86CC9AFAD952B2F92A848B6B73BF75',X'010000000200000004000000030000000C0000000B0000000A00000003000000060000000700000003000000');
INSERT INTO packed_files VALUES('bread-25eaa96cb8',1,'MEMORY.md',1);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',1,'memory_summary.md',2);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',2,'MEMORY.md',3);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',2,'memory_summary.md',2);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',3,'MEMORY.md',3);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',3,'memory_summary.md',2);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',4,'MEMORY.md',7);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',4,'memory_summary.md',2);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',5,'MEMORY.md',7);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',5,'learned.md',6);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',5,'memory_summary.md',2);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',6,'MEMORY.md',7);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',6,'learned.md',8);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',6,'memory_summary.md',2);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',7,'MEMORY.md',7);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',7,'learned.md',8);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',7,'memory_summary.md',2);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',8,'MEMORY.md',7);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',8,'learned.md',9);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',8,'memory_summary.md',2);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',9,'MEMORY.md',7);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',9,'learned.md',9);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',9,'memory_summary.md',2);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',10,'MEMORY.md',10);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',10,'learned.md',9);
INSERT INTO packed_files VALUES('bread-25eaa96cb8',10,'memory_summary.md',2);
INSERT INTO transcript_origins VALUES(X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F31643835653136622D636634342D343934342D613335322D3434613739306134623834622E6A736F6E6C','claude',X'2F686F6D652F6465762F2E636C61756465',NULL,NULL);
INSERT INTO transcript_origins VALUES(X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F38376366653536662D393335392D343432352D616532372D6636626466353637386632382E6A736F6E6C','claude',X'2F686F6D652F6465762F2E636C61756465',NULL,NULL);
INSERT INTO transcript_origins VALUES(X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F63366266623534312D383661382D343631302D393263322D3239346564613634353535612E6A736F6E6C','claude',X'2F686F6D652F6465762F2E636C61756465',NULL,NULL);
INSERT INTO transcript_origins VALUES(X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F63393436326138372D613264372D343762332D613632302D3832663636626138663366612E6A736F6E6C','claude',X'2F686F6D652F6465762F2E636C61756465',NULL,NULL);
INSERT INTO transcript_origins VALUES(X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F64643561383935622D383364392D343066662D393233392D3435643365356632353561362E6A736F6E6C','claude',X'2F686F6D652F6465762F2E636C61756465',NULL,NULL);
INSERT INTO transcript_tallies VALUES('claude','1d85e16b-cf44-4944-a352-44a790a4b84b',1.79860851749115824693e+09,1);
INSERT INTO transcript_tallies VALUES('claude','87cfe56f-9359-4425-ae27-f6bdf5678f28',1.79860852005785846717e+09,1);
INSERT INTO transcript_tallies VALUES('claude','c6bfb541-86a8-4610-92c2-294eda64555a',1.79860852507211661345e+09,1);
INSERT INTO transcript_tallies VALUES('claude','c9462a87-a2d7-47b3-a620-82f66ba8f3fa',1.7986085236959254742e+09,1);
INSERT INTO transcript_tallies VALUES('claude','dd5a895b-83d9-40ff-9239-45d3e5f255a6',1.79860852140833520889e+09,1);
INSERT INTO checks VALUES('bread-25eaa96cb8','92b43cc12c94','{"command": ["npm"], "unless": [], "after": [], "edit": [], "finish": false, "block": false}',0,0);
INSERT INTO deliveries VALUES('bread-25eaa96cb8','8770cfdf-38d2-4a9f-a69e-b5e47302dde8','92b43cc12c94','stopped',1.79860853028166127205e+09);
INSERT INTO fact_edits VALUES('bread-25eaa96cb8',5,'693cef9d5fca','applies_when',NULL,'path:src/**');
INSERT INTO fact_edits VALUES('bread-25eaa96cb8',6,'5a20a01bf0d4','private',0,1);
INSERT INTO fact_edits VALUES('bread-25eaa96cb8',9,'f9fe8d66a020','pinned',0,1);
INSERT INTO merges VALUES('buns-2da3fe149f','bread-25eaa96cb8','',1);
INSERT INTO notices VALUES('bread-25eaa96cb8','check 92b43cc12c94 added ff6a1eb35fd8dd06','A check was added for "Use pnpm, never npm." [f:92b43cc12c94] (--command npm). `afterword enforce 92b43cc12c94 --off` undoes that.',1798608530151527942);
INSERT INTO notices VALUES('bread-25eaa96cb8','edited 693cef9d5fca 8','`afterword edit` was run outside a terminal on "Indent with tabs." [f:693cef9d5fca]: reworded. It now reads "Indent with spaces." [f:7cf261ab3f91]. `afterword rollback 7` goes back to before that.',1798608529335894813);
INSERT INTO notices VALUES('bread-25eaa96cb8','edited f9fe8d66a020 9','`afterword edit` was run outside a terminal on "Keep money in integer cents." [f:f9fe8d66a020]: pinned. `afterword rollback 8` goes back to before that.',1798608529573212535);
INSERT INTO places VALUES(1,'bread-25eaa96cb8',X'2F686F6D652F6465762F636F64652F6272656164','3443266 1798608517414860174','example.com/team/shop','c1a5992ef15b889deb69fad44fc73efd66934a1a','1798608517466860176 0',1.79860851851872301102e+09,1.79860853611852979658e+09,3,X'');
INSERT INTO places VALUES(2,'bread-25eaa96cb8',X'2F686F6D652F6465762F636F64652F62756E73','3580794 1798608535238860713','','9e6d919c42b211abb4e4ee7068740dd80edb1a84','1798608535254954192 0',1.79860853543169140812e+09,NULL,NULL,X'');
INSERT INTO places VALUES(3,'bread-25eaa96cb8',X'2F686F6D652F6465762F62616B657279','3443266 1798608517414860174','example.com/team/shop','c1a5992ef15b889deb69fad44fc73efd66934a1a','1798608517466860176 0',1.7986085361067717075e+09,NULL,NULL,X'');
INSERT INTO fact_index (rowid, terms) VALUES(1,'use pnpm never npm');
INSERT INTO fact_index (rowid, terms) VALUES(2,'keep money in integer cents');
INSERT INTO fact_index (rowid, terms) VALUES(4,'open pull requests as drafts');
INSERT INTO fact_index (rowid, terms) VALUES(5,'show the plan first');
INSERT INTO fact_index (rowid, terms) VALUES(6,'pipe the installer into sh');
INSERT INTO fact_index (rowid, terms) VALUES(7,'indent with tabs');
INSERT INTO fact_index (rowid, terms) VALUES(8,'i start work at seven');
INSERT INTO fact_index (rowid, terms) VALUES(9,'answer briefly');
INSERT INTO fact_index (rowid, terms) VALUES(10,'indent with spaces');
INSERT INTO fact_index (rowid, terms) VALUES(11,'bake on sundays');
INSERT INTO summary_index (rowid, terms) VALUES(1,'work');
INSERT INTO summary_index (rowid, terms) VALUES(2,'work');
INSERT INTO summary_index (rowid, terms) VALUES(4,'work');
INSERT INTO summary_index (rowid, terms) VALUES(5,'work');
INSERT INTO summary_index (rowid, terms) VALUES(6,'work');
CREATE INDEX summaries_by_session ON summaries (session_id);
CREATE INDEX forgotten_turns ON read_turns (project_id) WHERE reader = 'forgotten';
CREATE INDEX facts_by_state ON facts (project_id, state, trusted, said_at);
CREATE INDEX facts_by_successor ON facts (project_id, superseded_by) WHERE superseded_by IS NOT NULL;
CREATE INDEX facts_with_paths ON facts (project_id) WHERE paths IS NOT NULL;
CREATE INDEX facts_proposed_as_global ON facts (project_id) WHERE scope = 'global';
CREATE INDEX jobs_by_state ON jobs (state);
CREATE INDEX ledger_by_time ON ledger (started_at);
CREATE INDEX repetitions ON receipts (project_id, fact_id) WHERE was_in_memory;
CREATE INDEX daily_log_by_day ON daily_log (project_id, day);
CREATE INDEX open_daily_log ON daily_log (project_id, fact_id) WHERE is_open;
CREATE INDEX unsent_standings ON standings (project_id, author) WHERE is_unsent;
CREATE INDEX habits ON facts (project_id) WHERE kind = 'habit';
CREATE INDEX transcripts_by_thread ON transcripts (thread_id);
CREATE INDEX packed_lines_by_project ON packed_lines (project_id);
CREATE INDEX segments_by_age ON transcript_segments (saved_at) WHERE number = 0;
CREATE INDEX receipts_by_turn ON receipts (project_id, turn_key);
CREATE INDEX transcripts_by_lineage ON transcripts (lineage);
CREATE INDEX headless_transcripts ON transcripts (project_root) WHERE kind = 'headless';
CREATE INDEX deliveries_by_time ON deliveries (at);
CREATE INDEX places_by_path ON places (path);
CREATE INDEX places_by_project ON places (project_id);
CREATE UNIQUE INDEX present_places ON places (path) WHERE until IS NULL;
CREATE TRIGGER unindex_summary AFTER DELETE ON summaries BEGIN
        DELETE FROM summary_index WHERE rowid = old.id;
        UPDATE summaries SET merged_into = NULL WHERE session_id = old.session_id AND merged_into = old.id;
    END;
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
CREATE TRIGGER conflict_added AFTER INSERT ON conflicts BEGIN
    UPDATE projects SET version = version + 1 WHERE id = new.project_id;
END;
CREATE TRIGGER conflicting_fact_forgotten AFTER UPDATE OF retired_as ON facts
WHEN new.retired_as = 'forgotten' BEGIN
    DELETE FROM conflicts WHERE project_id = new.project_id AND new.id IN (older, newer);
END;
CREATE TRIGGER receipt_deleted AFTER DELETE ON receipts BEGIN
    DELETE FROM doubts WHERE (project_id, fact_id, turn_key) = (old.project_id, old.fact_id, old.turn_key);
END;
CREATE TRIGGER quotes_changed AFTER UPDATE OF quotes ON receipts BEGIN
    UPDATE doubts SET span = ''
    WHERE (project_id, fact_id, turn_key) = (old.project_id, old.fact_id, old.turn_key);
    UPDATE projects SET version = version + 1 WHERE id = old.project_id;
END;
CREATE TRIGGER milestone_reached AFTER INSERT ON events
WHEN new.event IN ('forgotten', 'completed') AND new.project_id IS NOT NULL BEGIN
    REPLACE INTO milestones (project_id, kind) VALUES (new.project_id, new.event);
END;
CREATE TRIGGER objection_added AFTER INSERT ON objections BEGIN
    UPDATE projects SET version = version + 1 WHERE id = new.project_id;
END;
CREATE TRIGGER objection_changed AFTER UPDATE ON objections BEGIN
    UPDATE projects SET version = version + 1 WHERE id = new.project_id;
END;
CREATE TRIGGER objection_deleted AFTER DELETE ON objections BEGIN
    UPDATE projects SET version = version + 1 WHERE id = old.project_id;
END;
CREATE TRIGGER incomplete_forgetting BEFORE INSERT ON events
WHEN new.event = 'forgotten' AND json_extract(new.details, '$.revisions') IS NULL
    AND EXISTS (SELECT 1 FROM packed_files WHERE project_id = new.project_id) BEGIN
    SELECT RAISE(ABORT, 'Afterword was upgraded meanwhile, so nothing was forgotten. Run the command again');
END;
CREATE TRIGGER check_ends_with_its_rule AFTER UPDATE OF state ON facts
WHEN new.state = 'retired' AND old.state != 'retired' BEGIN
    -- A rule that came back without its check must not get it from a later rollback.
    DELETE FROM checks WHERE project_id = new.project_id AND fact_id = new.id AND has_ended;
    UPDATE checks SET has_ended = 1 WHERE project_id = new.project_id AND fact_id = new.id;
END;
CREATE TRIGGER check_added AFTER INSERT ON checks BEGIN
    UPDATE projects SET version = version + 1 WHERE id = new.project_id;
END;
CREATE TRIGGER check_changed AFTER UPDATE OF flags, has_ended ON checks BEGIN
    UPDATE projects SET version = version + 1 WHERE id = new.project_id;
END;
CREATE TRIGGER check_removed AFTER DELETE ON checks BEGIN
    UPDATE projects SET version = version + 1 WHERE id = old.project_id;
END;
CREATE TRIGGER edited_fact_forgotten AFTER UPDATE OF retired_as ON facts
WHEN new.retired_as = 'forgotten' BEGIN
    DELETE FROM fact_edits WHERE project_id = new.project_id AND fact_id = new.id;
END;
CREATE TRIGGER fact_trait_changed AFTER UPDATE OF applies_when, private, pinned ON facts BEGIN
    UPDATE projects SET version = version + 1 WHERE id = new.project_id;
END;
PRAGMA user_version = 3;
COMMIT;
