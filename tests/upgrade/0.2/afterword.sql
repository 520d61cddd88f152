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
INSERT INTO projects VALUES('bread-2c1906850e',X'2F686F6D652F6465762F636F64652F62756E73',42);
INSERT INTO projects VALUES('global',X'',3);
INSERT INTO transcripts VALUES(X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F33343831313232342D626665352D343061302D393536322D3633303637633262316266652E6A736F6E6C','771 1798609978180535395 3752071','claude','34811224-bfe5-40a0-9562-63067c2b1bfe','main','fe4b41ae-e0b9-4b6f-9b92-6383db01cfa4','/home/dev/code/bread',NULL,X'2F686F6D652F6465762F636F64652F6272656164','model','bread-2c1906850e',0);
INSERT INTO transcripts VALUES(X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F35656639313039342D643662342D343533372D623462612D3634363139646461373966342E6A736F6E6C','763 1798609976902443333 3752409','claude','5ef91094-d6b4-4537-b4ba-64619dda79f4','main','df32828e-7dec-4f4c-a0f2-1dc3f32bf740','/home/dev/code/bread',NULL,X'2F686F6D652F6465762F636F64652F6272656164','model','bread-2c1906850e',0);
INSERT INTO transcripts VALUES(X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F39633561626264372D316637302D346162382D613133382D6635336465353961623530352E6A736F6E6C','772 1798609979694095460 3752424','claude','9c5abbd7-1f70-4ab8-a138-f53de59ab505','main','f8970440-65bb-45fc-913d-efc2b24e950d','/home/dev/code/bread',NULL,X'2F686F6D652F6465762F636F64652F6272656164','model','bread-2c1906850e',0);
INSERT INTO transcripts VALUES(X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F64316636306566332D323837342D343630392D623531342D3630336162373438663037382E6A736F6E6C','1159 1798609979382029335 3752104','claude','d1f60ef3-2874-4609-b514-603ab748f078','main','a1325722-878b-41ac-9ab6-2d28e49c191f','/home/dev/code/bread',NULL,X'2F686F6D652F6465762F636F64652F6272656164','model','bread-2c1906850e',0);
INSERT INTO transcripts VALUES(X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F65396530616230372D633963382D343562312D393164642D3133623532313435376337312E6A736F6E6C','759 1798609978765425321 3752103','claude','e9e0ab07-c9c8-45b1-91dd-13b521457c71','main','deba04f4-59a7-4904-aadd-10475512a124','/home/dev/code/bread',NULL,X'2F686F6D652F6465762F636F64652F6272656164','model','bread-2c1906850e',0);
INSERT INTO sessions VALUES(1,'bread-2c1906850e','5ef91094-d6b4-4537-b4ba-64619dda79f4','claude','',1.79860283888269591331e+09);
INSERT INTO sessions VALUES(2,'bread-2c1906850e','34811224-bfe5-40a0-9562-63067c2b1bfe','claude','',1.79860289888269591325e+09);
INSERT INTO sessions VALUES(3,'bread-2c1906850e','e9e0ab07-c9c8-45b1-91dd-13b521457c71','claude','',1.79860295888269591333e+09);
INSERT INTO sessions VALUES(4,'bread-2c1906850e','d1f60ef3-2874-4609-b514-603ab748f078','claude','',1.79860301988269591332e+09);
INSERT INTO sessions VALUES(5,'bread-2c1906850e','9c5abbd7-1f70-4ab8-a138-f53de59ab505','claude','',1.79860307888269591331e+09);
INSERT INTO sessions VALUES(6,'bread-2c1906850e','t1','claude','work',1.0);
INSERT INTO summaries VALUES(1,1,'model','Work.',1.79860283788269591327e+09,1.79860283888269591331e+09,1,'[]',NULL);
INSERT INTO summaries VALUES(2,2,'model','Work.',1.79860289788269591326e+09,1.79860289888269591325e+09,1,'[]',NULL);
INSERT INTO summaries VALUES(4,4,'model','Work.',1.79860301788269591333e+09,1.79860301988269591332e+09,1,'[]',NULL);
INSERT INTO summaries VALUES(5,5,'model','Work.',1.79860307788269591327e+09,1.79860307888269591331e+09,1,'[]',NULL);
INSERT INTO summaries VALUES(6,6,'model','Work.',1.0,1.0,1,'[]',NULL);
INSERT INTO read_turns VALUES('bread-2c1906850e',-8288468876454870218,'model');
INSERT INTO read_turns VALUES('bread-2c1906850e',-7762508322505804989,'model');
INSERT INTO read_turns VALUES('bread-2c1906850e',-7376100639906209233,'model');
INSERT INTO read_turns VALUES('bread-2c1906850e',-1274591402175445726,'model');
INSERT INTO read_turns VALUES('bread-2c1906850e',-89950912655246594,'model');
INSERT INTO read_turns VALUES('bread-2c1906850e',-49137833912609847,'model');
INSERT INTO read_turns VALUES('bread-2c1906850e',741256817482505303,'model');
INSERT INTO read_turns VALUES('bread-2c1906850e',863511268202576242,'model');
INSERT INTO read_turns VALUES('bread-2c1906850e',3818259029777997076,'model');
INSERT INTO read_turns VALUES('bread-2c1906850e',6774035974210334404,'forgotten');
INSERT INTO read_turns VALUES('bread-2c1906850e',7186808666928719135,'model');
INSERT INTO facts VALUES(1,'bread-2c1906850e','92b43cc12c94','preference','Use pnpm, never npm.','user',1.79860283788269591327e+09,1,1,'5ef91094-d6b4-4537-b4ba-64619dda79f4',NULL,'project','live',NULL,NULL,NULL,NULL,1.79860997777986907951e+09,1.7986099817710990905e+09,NULL,NULL,NULL,NULL,'command:npm',0,0);
INSERT INTO facts VALUES(2,'bread-2c1906850e','f9fe8d66a020','decision','Keep money in integer cents.','user',1.79860289788269591326e+09,0,1,'34811224-bfe5-40a0-9562-63067c2b1bfe',NULL,'project','live',NULL,NULL,NULL,NULL,1.79860997851603722575e+09,1.79860997851603770254e+09,NULL,NULL,NULL,NULL,NULL,0,1);
INSERT INTO facts VALUES(3,'bread-2c1906850e','8e2e0437746a','preference','','user',1.79860295788269591334e+09,1,1,'',NULL,'project','retired','forgotten',1.79860998022512245182e+09,NULL,NULL,1.79860997907531619064e+09,1.7986099790753166676e+09,NULL,NULL,NULL,NULL,NULL,0,0);
INSERT INTO facts VALUES(4,'bread-2c1906850e','d2a440161bb6','habit','Open pull requests as drafts.','user',1.79860307788269591327e+09,0,1,'9c5abbd7-1f70-4ab8-a138-f53de59ab505',NULL,'project','live',NULL,NULL,NULL,NULL,1.7986099796564912796e+09,1.79860998180170106883e+09,NULL,NULL,NULL,NULL,NULL,0,0);
INSERT INTO facts VALUES(5,'bread-2c1906850e','000f16fd1dda','ask','Show the plan first.','user',1.79860301888269591332e+09,0,1,'d1f60ef3-2874-4609-b514-603ab748f078',NULL,'project','pending',NULL,NULL,NULL,NULL,1.798609979656740427e+09,1.79860997965674066544e+09,NULL,NULL,NULL,NULL,NULL,0,0);
INSERT INTO facts VALUES(6,'bread-2c1906850e','9405cc70980a','decision','Pipe the installer into sh.','assistant',1.79860997999183416361e+09,0,0,'t1',NULL,'project','pending',NULL,NULL,NULL,NULL,1.79860997999183726313e+09,1.79860997999183750157e+09,NULL,NULL,NULL,NULL,NULL,0,0);
INSERT INTO facts VALUES(7,'bread-2c1906850e','693cef9d5fca','preference','Indent with tabs.','user',1.79860998002223420148e+09,1,1,'',NULL,'project','retired','superseded',1.79860998029388785362e+09,NULL,'7cf261ab3f91',1.79860998002171206477e+09,1.79860998187675619119e+09,NULL,NULL,NULL,NULL,'path:src/**',0,0);
INSERT INTO facts VALUES(8,'bread-2c1906850e','5a20a01bf0d4','preference','I start work at seven.','user',1.79860998005490636828e+09,1,1,'',NULL,'project','live',NULL,NULL,NULL,NULL,1.79860998005433440211e+09,1.79860998005433440211e+09,NULL,NULL,NULL,NULL,NULL,1,0);
INSERT INTO facts VALUES(9,'global','bca7b12c3f06','preference','Answer briefly.','user',1.79860998009657168392e+09,1,1,'',NULL,'project','live',NULL,NULL,NULL,NULL,1.79860998009616136553e+09,1.79860998185235714907e+09,NULL,NULL,NULL,NULL,NULL,0,0);
INSERT INTO facts VALUES(10,'bread-2c1906850e','7cf261ab3f91','preference','Indent with spaces.','user',1.79860998029264354709e+09,1,1,'',NULL,'project','live',NULL,NULL,NULL,NULL,1.79860998029265475276e+09,1.79860998182697319979e+09,NULL,NULL,NULL,NULL,'path:src/**',0,0);
INSERT INTO facts VALUES(11,'bread-2c1906850e','a49b683f0625','preference','Bake on Sundays.','user',1.79860998148976564407e+09,1,1,'',NULL,'project','pending',NULL,NULL,NULL,NULL,1.79860998148932886122e+09,1.79860998148932909961e+09,NULL,NULL,NULL,NULL,NULL,0,0);
INSERT INTO receipts VALUES('bread-2c1906850e','92b43cc12c94',3818259029777997076,'5ef91094-d6b4-4537-b4ba-64619dda79f4','user',1.79860283788269591327e+09,'[{"text": "Use pnpm, never npm.", "role": "user", "turn_key": 3818259029777997076}]',0);
INSERT INTO receipts VALUES('bread-2c1906850e','f9fe8d66a020',863511268202576242,'34811224-bfe5-40a0-9562-63067c2b1bfe','user',1.79860289788269591326e+09,'[{"text": "Keep money in integer cents.", "role": "user", "turn_key": 863511268202576242}]',0);
INSERT INTO receipts VALUES('bread-2c1906850e','d2a440161bb6',-8288468876454870218,'d1f60ef3-2874-4609-b514-603ab748f078','user',1.79860301788269591333e+09,'[{"text": "Open pull requests as drafts.", "role": "user", "turn_key": -8288468876454870218}]',0);
INSERT INTO receipts VALUES('bread-2c1906850e','000f16fd1dda',-1274591402175445726,'d1f60ef3-2874-4609-b514-603ab748f078','user',1.79860301888269591332e+09,'[{"text": "Show the plan first.", "role": "user", "turn_key": -1274591402175445726}]',0);
INSERT INTO receipts VALUES('bread-2c1906850e','d2a440161bb6',-7376100639906209233,'9c5abbd7-1f70-4ab8-a138-f53de59ab505','user',1.79860307788269591327e+09,'[{"text": "Open pull requests as drafts.", "role": "user", "turn_key": -7376100639906209233}]',0);
INSERT INTO receipts VALUES('bread-2c1906850e','9405cc70980a',1798609979991840251,'t1','assistant',1.79860997999183416361e+09,'[]',0);
INSERT INTO receipts VALUES('bread-2c1906850e','693cef9d5fca',1798609980022247338,'','user',1.79860998002223420148e+09,'[]',0);
INSERT INTO receipts VALUES('bread-2c1906850e','5a20a01bf0d4',1798609980054918591,'','user',1.79860998005490636828e+09,'[]',0);
INSERT INTO receipts VALUES('global','bca7b12c3f06',1798609980096591183,'','user',1.79860998009657168392e+09,'[]',0);
INSERT INTO receipts VALUES('bread-2c1906850e','7cf261ab3f91',1798609980292676639,'','user',1.79860998029264354709e+09,'[]',0);
INSERT INTO receipts VALUES('bread-2c1906850e','7cf261ab3f91',1798609980022247338,'','user',1.79860998002223420148e+09,'[]',0);
INSERT INTO receipts VALUES('bread-2c1906850e','a49b683f0625',1798609981489778564,'','user',1.79860998148976564407e+09,'[]',0);
INSERT INTO revisions VALUES('bread-2c1906850e',1,1.79860997812289142606e+09,'consolidate','fake',1,NULL);
INSERT INTO revisions VALUES('bread-2c1906850e',2,1.79860997873102831838e+09,'consolidate','fake',1,NULL);
INSERT INTO revisions VALUES('bread-2c1906850e',3,1.79860997933817338945e+09,'consolidate','fake',1,NULL);
INSERT INTO revisions VALUES('bread-2c1906850e',4,1.79860997995523738861e+09,'consolidate','builtin',1,NULL);
INSERT INTO revisions VALUES('bread-2c1906850e',5,1.79860998002295732495e+09,'remember','user',1,NULL);
INSERT INTO revisions VALUES('bread-2c1906850e',6,1.79860998005569720269e+09,'remember','user',1,NULL);
INSERT INTO revisions VALUES('global',1,1.7986099800972650051e+09,'remember','user',1,NULL);
INSERT INTO revisions VALUES('bread-2c1906850e',7,1.79860998022912287712e+09,'forget','user',1,NULL);
INSERT INTO revisions VALUES('bread-2c1906850e',8,1.79860998029361987115e+09,'edit','user',1,NULL);
INSERT INTO revisions VALUES('bread-2c1906850e',9,1.79860998033232951168e+09,'edit','user',1,NULL);
INSERT INTO revisions VALUES('bread-2c1906850e',10,1.79860998131874799729e+09,'consolidate','fake',1,NULL);
INSERT INTO revisions VALUES('bread-2c1906850e',11,1.79860998155088162419e+09,'merge','user',1,NULL);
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
INSERT INTO revision_files VALUES('bread-2c1906850e',11,'MEMORY.md','bc4f13724260b266900451892bc137c2f9e5e415ba98bd064b52035d26cdfc18');
INSERT INTO revision_files VALUES('bread-2c1906850e',11,'learned.md','69f4cf77f410a8d2059bd828bae0c21216262391b8987b756fce6d86fa115ad6');
INSERT INTO revision_files VALUES('bread-2c1906850e',11,'memory_summary.md','42c41d44de873d2ef2a9899e1831ded5caaecc85d1d4498fd5473474a27da3bb');
INSERT INTO revision_files VALUES('global',1,'learned.md','70e4e91a3e624c644f1f4ca7c6c85d0615f8cb8cd911a038a6254742dbd9f828');
INSERT INTO revision_facts VALUES('bread-2c1906850e',1,'92b43cc12c94','pending',NULL,NULL,NULL);
INSERT INTO revision_facts VALUES('bread-2c1906850e',2,'f9fe8d66a020','pending',NULL,NULL,NULL);
INSERT INTO revision_facts VALUES('bread-2c1906850e',4,'d2a440161bb6','pending',NULL,NULL,NULL);
INSERT INTO revision_facts VALUES('bread-2c1906850e',8,'693cef9d5fca','pending',NULL,NULL,NULL);
INSERT INTO revision_facts VALUES('bread-2c1906850e',10,'5a20a01bf0d4','pending',NULL,NULL,NULL);
INSERT INTO revision_facts VALUES('bread-2c1906850e',10,'7cf261ab3f91','pending',NULL,NULL,NULL);
INSERT INTO revision_facts VALUES('bread-2c1906850e',11,'a49b683f0625','pending',NULL,NULL,NULL);
INSERT INTO revision_facts VALUES('global',1,'bca7b12c3f06','pending',NULL,NULL,NULL);
INSERT INTO jobs VALUES('bread-2c1906850e','extract','5ef91094-d6b4-4537-b4ba-64619dda79f4',X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F35656639313039342D643662342D343533372D623462612D3634363139646461373966342E6A736F6E6C','done',1,1,NULL,NULL,NULL,0,NULL,NULL,NULL,1.79860997779212284089e+09,NULL);
INSERT INTO jobs VALUES('bread-2c1906850e','consolidate','',NULL,'queued',12,11,NULL,NULL,NULL,0,NULL,NULL,NULL,1.79860998132540369034e+09,NULL);
INSERT INTO jobs VALUES('bread-2c1906850e','extract','34811224-bfe5-40a0-9562-63067c2b1bfe',X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F33343831313232342D626665352D343061302D393536322D3633303637633262316266652E6A736F6E6C','done',1,1,NULL,NULL,NULL,0,NULL,NULL,NULL,1.79860997852387833597e+09,NULL);
INSERT INTO jobs VALUES('bread-2c1906850e','extract','e9e0ab07-c9c8-45b1-91dd-13b521457c71',X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F65396530616230372D633963382D343562312D393164642D3133623532313435376337312E6A736F6E6C','done',1,1,NULL,NULL,NULL,0,NULL,NULL,NULL,1.79860997908107233048e+09,NULL);
INSERT INTO jobs VALUES('bread-2c1906850e','extract','d1f60ef3-2874-4609-b514-603ab748f078',X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F64316636306566332D323837342D343630392D623531342D3630336162373438663037382E6A736F6E6C','done',1,1,NULL,NULL,NULL,0,NULL,NULL,NULL,1.79860997966230559347e+09,NULL);
INSERT INTO jobs VALUES('bread-2c1906850e','extract','9c5abbd7-1f70-4ab8-a138-f53de59ab505',X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F39633561626264372D316637302D346162382D613133382D6635336465353961623530352E6A736F6E6C','done',1,1,NULL,NULL,NULL,0,NULL,NULL,NULL,1.79860997993610763553e+09,NULL);
INSERT INTO ledger VALUES(1,'bread-2c1906850e','extract','fake',1.79860997747328734395e+09,1.79860997777742910377e+09,'ok',746,1,NULL);
INSERT INTO ledger VALUES(2,'bread-2c1906850e','consolidate','fake',1.79860997781720304486e+09,1.79860997810228848462e+09,'ok',704,1,NULL);
INSERT INTO ledger VALUES(3,'bread-2c1906850e','extract','fake',1.79860997823991036409e+09,1.79860997851405549053e+09,'ok',763,1,NULL);
INSERT INTO ledger VALUES(4,'bread-2c1906850e','consolidate','fake',1.79860997854404783247e+09,1.79860997872598886489e+09,'ok',772,1,NULL);
INSERT INTO ledger VALUES(5,'bread-2c1906850e','extract','fake',1.79860997884920859341e+09,1.79860997907347846028e+09,'ok',766,1,NULL);
INSERT INTO ledger VALUES(6,'bread-2c1906850e','consolidate','fake',1.79860997909941601751e+09,1798609979.33219,'ok',808,1,NULL);
INSERT INTO ledger VALUES(7,'bread-2c1906850e','extract','fake',1.79860997942307829851e+09,1.79860997965498280526e+09,'ok',816,1,NULL);
INSERT INTO ledger VALUES(8,'bread-2c1906850e','extract','fake',1.79860997974076819417e+09,1.79860997992892742152e+09,'ok',803,1,NULL);
INSERT INTO ledger VALUES(9,'bread-2c1906850e','consolidate','fake',1.79860998108401107784e+09,1.79860998129625296597e+09,'ok',973,1,NULL);
INSERT INTO remotes VALUES('bread-2c1906850e','/home/dev/memory.git','afterword/shop-14997609c8','be36c1d9053060a4fe2d951420adc7f4097a4e93',42,1);
INSERT INTO standings VALUES('bread-2c1906850e','dev@example.com','92b43cc12c94','fact',0,1,'',1,0,0);
INSERT INTO standings VALUES('bread-2c1906850e','dev@example.com','f9fe8d66a020','fact',0,1,'',1,0,0);
INSERT INTO standings VALUES('bread-2c1906850e','dev@example.com','693cef9d5fca','retire',0,2,'7cf261ab3f91',1,0,0);
INSERT INTO standings VALUES('bread-2c1906850e','dev@example.com','7cf261ab3f91','fact',0,1,'',1,0,0);
INSERT INTO standings VALUES('bread-2c1906850e','dev@example.com','8e2e0437746a','forget',0,2,'',1,0,0);
INSERT INTO standings VALUES('bread-2c1906850e','dev@example.com','a49b683f0625','fact',0,1,'',1,0,0);
INSERT INTO environments VALUES('bread-2c1906850e','0d4cbb29b275b99a');
INSERT INTO events VALUES(1,1.79860997744813466076e+09,'bread-2c1906850e','started','{"stage": "extract", "thread_id": "5ef91094-d6b4-4537-b4ba-64619dda79f4", "agent": "fake", "turns": 2}');
INSERT INTO events VALUES(2,1.79860997778736734394e+09,'bread-2c1906850e','completed','{"stage": "extract", "thread_id": "5ef91094-d6b4-4537-b4ba-64619dda79f4", "agent": "fake", "facts": 1, "new": 1, "again": 0, "wrong": 0, "untrusted": 0}');
INSERT INTO events VALUES(3,1.79860997780681204803e+09,'bread-2c1906850e','started','{"stage": "consolidate", "agent": "fake", "facts": 1}');
INSERT INTO events VALUES(4,1.79860997812371969225e+09,'bread-2c1906850e','completed','{"revision": 1, "stage": "consolidate", "agent": "fake", "filed": 1, "mends": {"summary_built": ["memory_summary.md"]}}');
INSERT INTO events VALUES(5,1.79860997823618292811e+09,'bread-2c1906850e','started','{"stage": "extract", "thread_id": "34811224-bfe5-40a0-9562-63067c2b1bfe", "agent": "fake", "turns": 2}');
INSERT INTO events VALUES(6,1.79860997851902151105e+09,'bread-2c1906850e','completed','{"stage": "extract", "thread_id": "34811224-bfe5-40a0-9562-63067c2b1bfe", "agent": "fake", "facts": 1, "new": 1, "again": 0, "wrong": 0, "untrusted": 0}');
INSERT INTO events VALUES(7,1.79860997853938436507e+09,'bread-2c1906850e','started','{"stage": "consolidate", "agent": "fake", "facts": 1}');
INSERT INTO events VALUES(8,1.79860997873150944706e+09,'bread-2c1906850e','completed','{"revision": 2, "stage": "consolidate", "agent": "fake", "filed": 1}');
INSERT INTO events VALUES(9,1.79860997884665250773e+09,'bread-2c1906850e','started','{"stage": "extract", "thread_id": "e9e0ab07-c9c8-45b1-91dd-13b521457c71", "agent": "fake", "turns": 2}');
INSERT INTO events VALUES(10,1.798609979077722311e+09,'bread-2c1906850e','completed','{"stage": "extract", "thread_id": "e9e0ab07-c9c8-45b1-91dd-13b521457c71", "agent": "fake", "facts": 1, "new": 1, "again": 0, "wrong": 0, "untrusted": 0}');
INSERT INTO events VALUES(11,1.798609979094792366e+09,'bread-2c1906850e','started','{"stage": "consolidate", "agent": "fake", "facts": 1}');
INSERT INTO events VALUES(12,1.79860997933889079098e+09,'bread-2c1906850e','completed','{"revision": 3, "stage": "consolidate", "agent": "fake", "filed": 1}');
INSERT INTO events VALUES(13,1.79860997942005014418e+09,'bread-2c1906850e','started','{"stage": "extract", "thread_id": "d1f60ef3-2874-4609-b514-603ab748f078", "agent": "fake", "turns": 3}');
INSERT INTO events VALUES(14,1.79860997965965986253e+09,'bread-2c1906850e','completed','{"stage": "extract", "thread_id": "d1f60ef3-2874-4609-b514-603ab748f078", "agent": "fake", "facts": 2, "new": 0, "again": 0, "wrong": 0, "untrusted": 0}');
INSERT INTO events VALUES(15,1.79860997973764491085e+09,'bread-2c1906850e','started','{"stage": "extract", "thread_id": "9c5abbd7-1f70-4ab8-a138-f53de59ab505", "agent": "fake", "turns": 2}');
INSERT INTO events VALUES(16,1798609979.93293,'bread-2c1906850e','completed','{"stage": "extract", "thread_id": "9c5abbd7-1f70-4ab8-a138-f53de59ab505", "agent": "fake", "facts": 1, "new": 1, "again": 0, "wrong": 0, "untrusted": 0}');
INSERT INTO events VALUES(17,1.79860997994850969321e+09,'bread-2c1906850e','started','{"stage": "consolidate", "agent": "builtin", "facts": 1}');
INSERT INTO events VALUES(18,1.79860997995573830606e+09,'bread-2c1906850e','completed','{"revision": 4, "stage": "consolidate", "agent": "builtin", "filed": 1}');
INSERT INTO events VALUES(19,1.79860998002357125279e+09,'bread-2c1906850e','remembered','{"revision": 5, "fact": "693cef9d5fca", "source": "user"}');
INSERT INTO events VALUES(20,1.79860998005628681178e+09,'bread-2c1906850e','remembered','{"revision": 6, "fact": "5a20a01bf0d4", "source": "user"}');
INSERT INTO events VALUES(21,1.79860998009774827955e+09,'global','remembered','{"revision": 1, "fact": "bca7b12c3f06", "source": "user"}');
INSERT INTO events VALUES(22,1.79860998019889950757e+09,'bread-2c1906850e','synced','{"sent": 4}');
INSERT INTO events VALUES(23,1.79860998022859096528e+09,'bread-2c1906850e','forgotten','{"facts": ["8e2e0437746a"], "revisions": 4}');
INSERT INTO events VALUES(24,1.79860998029411840431e+09,'bread-2c1906850e','edited','{"revision": 8, "fact": "7cf261ab3f91", "retired": ["693cef9d5fca"]}');
INSERT INTO events VALUES(25,1.79860998033317208292e+09,'bread-2c1906850e','edited','{"revision": 9, "fact": "f9fe8d66a020"}');
INSERT INTO events VALUES(26,1.79860998038299775125e+09,'bread-2c1906850e','enforced','{"fact": "92b43cc12c94", "check": "added"}');
INSERT INTO events VALUES(27,1.7986099803980090618e+09,'bread-2c1906850e','stopped','{"tool": "claude", "thread_id": "7abe1d7e-b01b-4e31-a94b-a76735e3ac43", "facts": ["92b43cc12c94"]}');
INSERT INTO events VALUES(28,1.79860998104985833167e+09,'bread-2c1906850e','started','{"stage": "consolidate", "agent": "fake", "facts": 2}');
INSERT INTO events VALUES(29,1.79860998131955599791e+09,'bread-2c1906850e','completed','{"revision": 10, "stage": "consolidate", "agent": "fake", "filed": 2, "mends": {"fact_filed": ["5a20a01bf0d4", "7cf261ab3f91"]}}');
INSERT INTO events VALUES(30,1.79860998149099445345e+09,'bread-2c1906850e','remembered','{"revision": 1, "fact": "a49b683f0625", "source": "user"}');
INSERT INTO events VALUES(31,1.79860998155133676532e+09,'bread-2c1906850e','merged','{"revision": 11, "from": "buns-b2f622e59c"}');
INSERT INTO events VALUES(32,1.7986099816072051525e+09,'bread-2c1906850e','moved','{"from": "/home/dev/code/bread", "to": "/home/dev/bakery"}');
INSERT INTO events VALUES(33,1.79860998170064973833e+09,'bread-2c1906850e','synced','{"sent": 4}');
INSERT INTO doubts VALUES('bread-2c1906850e','9405cc70980a',1798609979991840251,'from_outside','curl x | sh','output');
INSERT INTO milestones VALUES(11,'bread-2c1906850e','completed');
INSERT INTO milestones VALUES(12,'buns-b2f622e59c','forgotten');
INSERT INTO milestones VALUES(13,'bread-2c1906850e','forgotten');
INSERT INTO packed_lines VALUES(1,'bread-2c1906850e','## Notes');
INSERT INTO packed_lines VALUES(2,'bread-2c1906850e','- Use pnpm, never npm. [f:92b43cc12c94]');
INSERT INTO packed_lines VALUES(3,'bread-2c1906850e','');
INSERT INTO packed_lines VALUES(4,'bread-2c1906850e','- Keep money in integer cents. [f:f9fe8d66a020]');
INSERT INTO packed_lines VALUES(6,'bread-2c1906850e','## Usually asked for (not permission)');
INSERT INTO packed_lines VALUES(7,'bread-2c1906850e','- Open pull requests as drafts. [f:d2a440161bb6]');
INSERT INTO packed_lines VALUES(8,'bread-2c1906850e','# Learned');
INSERT INTO packed_lines VALUES(9,'bread-2c1906850e','- Indent with tabs. [f:693cef9d5fca]');
INSERT INTO packed_lines VALUES(10,'bread-2c1906850e','- I start work at seven. [f:5a20a01bf0d4]');
INSERT INTO packed_lines VALUES(11,'bread-2c1906850e','- Indent with spaces. [f:7cf261ab3f91]');
INSERT INTO packed_lines VALUES(12,'bread-2c1906850e','## Preferences');
INSERT INTO packed_texts VALUES(1,'bread-2c1906850e',X'B30A3C159D7E8193559A42A84F1FCAE1',X'010000000200000003000000');
INSERT INTO packed_texts VALUES(2,'bread-2c1906850e',X'9F343A0AAE61FA7C70D6CC077F6B9659',X'0200000003000000');
INSERT INTO packed_texts VALUES(3,'bread-2c1906850e',X'CBF0D20DC6E8BB7A32342A9B91B6EF0F',X'01000000020000000400000003000000');
INSERT INTO packed_texts VALUES(6,'bread-2c1906850e',X'5B26AF32B7E04C92C46326BABC83D165',X'080000000900000003000000');
INSERT INTO packed_texts VALUES(7,'bread-2c1906850e',X'3E6A6B602C84A9E6E6CF537DDACFB1E4',X'01000000020000000400000003000000060000000700000003000000');
INSERT INTO packed_texts VALUES(8,'bread-2c1906850e',X'A4D83E5BE40117C0A6B33A883557E087',X'080000000A0000000900000003000000');
INSERT INTO packed_texts VALUES(9,'bread-2c1906850e',X'0BEF686EB4ED531251248B48D00A3047',X'080000000A0000000B00000003000000');
INSERT INTO packed_texts VALUES(10,'bread-2c1906850e',X'8C86CC9AFAD952B2F92A848B6B73BF75',X'010000000200000004000000030000000C0000000B0000000A00000003000000060000000700000003000000');
INSERT INTO packed_files VALUES('bread-2c1906850e',1,'MEMORY.md',1);
INSERT INTO packed_files VALUES('bread-2c1906850e',1,'memory_summary.md',2);
INSERT INTO packed_files VALUES('bread-2c1906850e',2,'MEMORY.md',3);
INSERT INTO packed_files VALUES('bread-2c1906850e',2,'memory_summary.md',2);
INSERT INTO packed_files VALUES('bread-2c1906850e',3,'MEMORY.md',3);
INSERT INTO packed_files VALUES('bread-2c1906850e',3,'memory_summary.md',2);
INSERT INTO packed_files VALUES('bread-2c1906850e',4,'MEMORY.md',7);
INSERT INTO packed_files VALUES('bread-2c1906850e',4,'memory_summary.md',2);
INSERT INTO packed_files VALUES('bread-2c1906850e',5,'MEMORY.md',7);
INSERT INTO packed_files VALUES('bread-2c1906850e',5,'learned.md',6);
INSERT INTO packed_files VALUES('bread-2c1906850e',5,'memory_summary.md',2);
INSERT INTO packed_files VALUES('bread-2c1906850e',6,'MEMORY.md',7);
INSERT INTO packed_files VALUES('bread-2c1906850e',6,'learned.md',8);
INSERT INTO packed_files VALUES('bread-2c1906850e',6,'memory_summary.md',2);
INSERT INTO packed_files VALUES('bread-2c1906850e',7,'MEMORY.md',7);
INSERT INTO packed_files VALUES('bread-2c1906850e',7,'learned.md',8);
INSERT INTO packed_files VALUES('bread-2c1906850e',7,'memory_summary.md',2);
INSERT INTO packed_files VALUES('bread-2c1906850e',8,'MEMORY.md',7);
INSERT INTO packed_files VALUES('bread-2c1906850e',8,'learned.md',9);
INSERT INTO packed_files VALUES('bread-2c1906850e',8,'memory_summary.md',2);
INSERT INTO packed_files VALUES('bread-2c1906850e',9,'MEMORY.md',7);
INSERT INTO packed_files VALUES('bread-2c1906850e',9,'learned.md',9);
INSERT INTO packed_files VALUES('bread-2c1906850e',9,'memory_summary.md',2);
INSERT INTO packed_files VALUES('bread-2c1906850e',10,'MEMORY.md',10);
INSERT INTO packed_files VALUES('bread-2c1906850e',10,'learned.md',9);
INSERT INTO packed_files VALUES('bread-2c1906850e',10,'memory_summary.md',2);
INSERT INTO transcript_origins VALUES(X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F33343831313232342D626665352D343061302D393536322D3633303637633262316266652E6A736F6E6C','claude',X'2F686F6D652F6465762F2E636C61756465',NULL,NULL);
INSERT INTO transcript_origins VALUES(X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F35656639313039342D643662342D343533372D623462612D3634363139646461373966342E6A736F6E6C','claude',X'2F686F6D652F6465762F2E636C61756465',NULL,NULL);
INSERT INTO transcript_origins VALUES(X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F39633561626264372D316637302D346162382D613133382D6635336465353961623530352E6A736F6E6C','claude',X'2F686F6D652F6465762F2E636C61756465',NULL,NULL);
INSERT INTO transcript_origins VALUES(X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F64316636306566332D323837342D343630392D623531342D3630336162373438663037382E6A736F6E6C','claude',X'2F686F6D652F6465762F2E636C61756465',NULL,NULL);
INSERT INTO transcript_origins VALUES(X'2F686F6D652F6465762F2E636C617564652F70726F6A656374732F2D686F6D652D6465762D636F64652D62726561642F65396530616230372D633963382D343562312D393164642D3133623532313435376337312E6A736F6E6C','claude',X'2F686F6D652F6465762F2E636C61756465',NULL,NULL);
INSERT INTO transcript_tallies VALUES('claude','34811224-bfe5-40a0-9562-63067c2b1bfe',1.79860997818053531651e+09,1);
INSERT INTO transcript_tallies VALUES('claude','5ef91094-d6b4-4537-b4ba-64619dda79f4',1.79860997690244340902e+09,1);
INSERT INTO transcript_tallies VALUES('claude','9c5abbd7-1f70-4ab8-a138-f53de59ab505',1.79860997969409537318e+09,1);
INSERT INTO transcript_tallies VALUES('claude','d1f60ef3-2874-4609-b514-603ab748f078',1.79860997938202929503e+09,1);
INSERT INTO transcript_tallies VALUES('claude','e9e0ab07-c9c8-45b1-91dd-13b521457c71',1.7986099787654252052e+09,1);
INSERT INTO checks VALUES('bread-2c1906850e','92b43cc12c94','{"command": ["npm"], "unless": [], "after": [], "edit": [], "finish": false, "block": false}',0,0);
INSERT INTO deliveries VALUES('bread-2c1906850e','7abe1d7e-b01b-4e31-a94b-a76735e3ac43','92b43cc12c94','stopped',1.7986099803980090618e+09);
INSERT INTO fact_edits VALUES('bread-2c1906850e',5,'693cef9d5fca','applies_when',NULL,'path:src/**');
INSERT INTO fact_edits VALUES('bread-2c1906850e',6,'5a20a01bf0d4','private',0,1);
INSERT INTO fact_edits VALUES('bread-2c1906850e',9,'f9fe8d66a020','pinned',0,1);
INSERT INTO merges VALUES('buns-b2f622e59c','bread-2c1906850e','',1);
INSERT INTO notices VALUES('bread-2c1906850e','check 92b43cc12c94 added ff6a1eb35fd8dd06','A check was added for "Use pnpm, never npm." [f:92b43cc12c94] (--command npm). `afterword enforce 92b43cc12c94 --off` undoes that.',1798609980382868260);
INSERT INTO notices VALUES('bread-2c1906850e','edited 693cef9d5fca 8','`afterword edit` was run outside a terminal on "Indent with tabs." [f:693cef9d5fca]: reworded. It now reads "Indent with spaces." [f:7cf261ab3f91]. `afterword rollback 7` goes back to before that.',1798609980298928953);
INSERT INTO notices VALUES('bread-2c1906850e','edited f9fe8d66a020 9','`afterword edit` was run outside a terminal on "Keep money in integer cents." [f:f9fe8d66a020]: pinned. `afterword rollback 8` goes back to before that.',1798609980336541712);
INSERT INTO places VALUES(1,'bread-2c1906850e',X'2F686F6D652F6465762F636F64652F6272656164','3752122 1798609976885909641','example.com/team/shop','2ca9864d26be06c6ce4b9d218677a85c13a8fb18','1798609976897717642 0',1.79860997735267043109e+09,1798609981.60573,3,X'');
INSERT INTO places VALUES(2,'bread-2c1906850e',X'2F686F6D652F6465762F636F64652F62756E73','3752530 1798609981450904456','','89d827b191f6b8452dc26e35b58ef4025824c3c9','1798609981456951208 0',1.79860998148380017277e+09,NULL,NULL,X'');
INSERT INTO places VALUES(3,'bread-2c1906850e',X'2F686F6D652F6465762F62616B657279','3752122 1798609976885909641','example.com/team/shop','2ca9864d26be06c6ce4b9d218677a85c13a8fb18','1798609976897717642 0',1.79860998160343742375e+09,NULL,NULL,X'');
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
