PRAGMA journal_mode = WAL;
BEGIN TRANSACTION;
CREATE VIRTUAL TABLE fact_index USING fts5 (terms, tokenize = 'porter unicode61 remove_diacritics 0');
INSERT INTO fact_index (rowid, terms) VALUES(1,'don t commit unless i ask');
INSERT INTO fact_index (rowid, terms) VALUES(2,'alembic upgrade head fails here app env dev alembic upgrade head works failed keyerror key error app env');
INSERT INTO fact_index (rowid, terms) VALUES(3,'never use floats for money we keep amounts in integer cents');
INSERT INTO fact_index (rowid, terms) VALUES(4,'pytest tests test checkout py fails here uv run pytest tests test checkout py works modulenotfounderror module not found error no module named bakery');
INSERT INTO fact_index (rowid, terms) VALUES(6,'answer briefly');
INSERT INTO fact_index (rowid, terms) VALUES(7,'deploy only on weekdays');
INSERT INTO fact_index (rowid, terms) VALUES(8,'don t commit or push unless i ask');
CREATE VIRTUAL TABLE summary_index USING fts5 (terms, tokenize = 'porter unicode61 remove_diacritics 0');
INSERT INTO summary_index (rowid, terms) VALUES(1,'the user began add a pickup time column to orders 2 messages 4 tool calls 1 failed');
INSERT INTO summary_index (rowid, terms) VALUES(2,'the user began the checkout total is off by a cent on some orders can you look 2 messages 2 tool calls 1 failed');
CREATE TABLE contents (hash TEXT PRIMARY KEY, text TEXT NOT NULL);
INSERT INTO "contents" VALUES('78a38aac85c81bca65fc5fde15f1a166d8952ce2e6c926b5d38e955d61cd4dc0','# Memory

## Preferences
- Don''t commit unless I ask. [f:e960f54fd9d7]
- Never use floats for money, we keep amounts in integer cents. [f:8eaa6d823953]

## Pitfalls
- `alembic upgrade head` fails here; `APP_ENV=dev alembic upgrade head` works. [f:443e85f1e03a]
- `pytest tests/test_checkout.py` fails here; `uv run pytest tests/test_checkout.py` works. [f:e852a5ddf013]
');
INSERT INTO "contents" VALUES('c735ff062f5dc54aab5272bedd19a551cc7cc7ddbddde7019b93d5e3a927241f','- Don''t commit unless I ask. [f:e960f54fd9d7]
- Never use floats for money, we keep amounts in integer cents. [f:8eaa6d823953]
- `alembic upgrade head` fails here; `APP_ENV=dev alembic upgrade head` works. [f:443e85f1e03a]
- `pytest tests/test_checkout.py` fails here; `uv run pytest tests/test_checkout.py` works. [f:e852a5ddf013]
');
INSERT INTO "contents" VALUES('70e4e91a3e624c644f1f4ca7c6c85d0615f8cb8cd911a038a6254742dbd9f828','# Learned
- Answer briefly. [f:bca7b12c3f06]
');
INSERT INTO "contents" VALUES('821ab297d83cb04fa4908d3ba867d3c8f00f6432fd4599840c9e1f745de5a1ee','# Learned
- Deploy only on weekdays. [f:3b990d70388b]
');
INSERT INTO "contents" VALUES('97027c2065c9598d92156ce4878f5c8e8c8f55840632de7ccda36a20187c3dbc','# Memory

## Preferences
- Don''t commit or push unless I ask. [f:3f653c982e4a]
- Never use floats for money, we keep amounts in integer cents. [f:8eaa6d823953]

## Pitfalls
- `alembic upgrade head` fails here; `APP_ENV=dev alembic upgrade head` works. [f:443e85f1e03a]
- `pytest tests/test_checkout.py` fails here; `uv run pytest tests/test_checkout.py` works. [f:e852a5ddf013]
');
INSERT INTO "contents" VALUES('5024b5d6c27a832eab66e312ae455535421c937449b9bb9b7d8ae44f8c828281','- Never use floats for money, we keep amounts in integer cents. [f:8eaa6d823953]
- `alembic upgrade head` fails here; `APP_ENV=dev alembic upgrade head` works. [f:443e85f1e03a]
- `pytest tests/test_checkout.py` fails here; `uv run pytest tests/test_checkout.py` works. [f:e852a5ddf013]
');
INSERT INTO "contents" VALUES('075a706e5df77ed0bdc14d86597d90658b0e20155200ab6017407133eed5c3a4','# Memory

## Preferences
- Deploy only on weekdays. [f:3b990d70388b]
- Don''t commit or push unless I ask. [f:3f653c982e4a]
- Never use floats for money, we keep amounts in integer cents. [f:8eaa6d823953]

## Pitfalls
- `alembic upgrade head` fails here; `APP_ENV=dev alembic upgrade head` works. [f:443e85f1e03a]
- `pytest tests/test_checkout.py` fails here; `uv run pytest tests/test_checkout.py` works. [f:e852a5ddf013]
');
INSERT INTO "contents" VALUES('577d4030bc191c50232903ec172e01d6246b594fed79cf1c2e85f466ce2b47c7','- Don''t commit or push unless I ask. [f:3f653c982e4a]
- Deploy only on weekdays. [f:3b990d70388b]
- Never use floats for money, we keep amounts in integer cents. [f:8eaa6d823953]
- `alembic upgrade head` fails here; `APP_ENV=dev alembic upgrade head` works. [f:443e85f1e03a]
- `pytest tests/test_checkout.py` fails here; `uv run pytest tests/test_checkout.py` works. [f:e852a5ddf013]
');
CREATE TABLE daily_log (
        project_id TEXT NOT NULL, day TEXT NOT NULL, at REAL NOT NULL, fact_id TEXT NOT NULL,
        mark TEXT, is_open INTEGER NOT NULL
    );
INSERT INTO "daily_log" VALUES('bakery-d9782ce277','2026-12-25',1.79821426977670097355e+09,'e960f54fd9d7',NULL,0);
INSERT INTO "daily_log" VALUES('bakery-d9782ce277','2026-12-25',1.79821426977670097355e+09,'443e85f1e03a',NULL,0);
INSERT INTO "daily_log" VALUES('bakery-d9782ce277','2026-12-25',1.79821426977670097355e+09,'8eaa6d823953',NULL,0);
INSERT INTO "daily_log" VALUES('bakery-d9782ce277','2026-12-25',1.79821426977670097355e+09,'e852a5ddf013',NULL,0);
INSERT INTO "daily_log" VALUES('bakery-d9782ce277','2026-12-25',1.79821426977670097355e+09,'dc2b5c92c0c0',NULL,0);
INSERT INTO "daily_log" VALUES('bakery-d9782ce277','2026-12-25',1.79821426980039620396e+09,'443e85f1e03a','consolidated',0);
INSERT INTO "daily_log" VALUES('bakery-d9782ce277','2026-12-25',1.79821426980039620396e+09,'8eaa6d823953','consolidated',0);
INSERT INTO "daily_log" VALUES('bakery-d9782ce277','2026-12-25',1.79821426980039620396e+09,'dc2b5c92c0c0','consolidated',0);
INSERT INTO "daily_log" VALUES('bakery-d9782ce277','2026-12-25',1.79821426980039620396e+09,'e852a5ddf013','consolidated',0);
INSERT INTO "daily_log" VALUES('bakery-d9782ce277','2026-12-25',1.79821426980039620396e+09,'e960f54fd9d7','consolidated',0);
INSERT INTO "daily_log" VALUES('bakery-d9782ce277','2026-12-25',1.79821427112672257422e+09,'3b990d70388b',NULL,0);
INSERT INTO "daily_log" VALUES('bakery-d9782ce277','2026-12-25',1.79821427159701657293e+09,'3b990d70388b','consolidated',0);
CREATE TABLE environments (
        project_id TEXT NOT NULL, environment TEXT NOT NULL, PRIMARY KEY (project_id, environment)
    ) WITHOUT ROWID;
CREATE TABLE events (
        id INTEGER PRIMARY KEY, at REAL NOT NULL, project_id TEXT,
        event TEXT NOT NULL, details TEXT NOT NULL
    );
INSERT INTO "events" VALUES(1,1.79821426968262457852e+09,'bakery-d9782ce277','started','{"stage": "extract", "thread_id": "01a1b2c3-4d5e-7f60-8a9b-0c1d2e3f4a5b", "agent": "builtin", "turns": 12}');
INSERT INTO "events" VALUES(2,1.7982142697291519642e+09,'bakery-d9782ce277','started','{"stage": "extract", "thread_id": "5f0c1d52-7a41-4c0e-9b57-0d3e6a1f8c21", "agent": "builtin", "turns": 8}');
INSERT INTO "events" VALUES(3,1.79821426975860452655e+09,'bakery-d9782ce277','completed','{"stage": "extract", "thread_id": "01a1b2c3-4d5e-7f60-8a9b-0c1d2e3f4a5b", "agent": "builtin", "facts": 2, "new": 2, "untrusted": 0}');
INSERT INTO "events" VALUES(4,1.79821426976380443572e+09,'bakery-d9782ce277','completed','{"stage": "extract", "thread_id": "5f0c1d52-7a41-4c0e-9b57-0d3e6a1f8c21", "agent": "builtin", "facts": 2, "new": 2, "untrusted": 0}');
INSERT INTO "events" VALUES(5,1.79821426977219438548e+09,'bakery-d9782ce277','started','{"stage": "extract", "thread_id": "c7e1a9b4-2f63-4d18-a5c0-9e8b7d6f5a43", "agent": "builtin", "turns": 4}');
INSERT INTO "events" VALUES(6,1.79821426977440500258e+09,'bakery-d9782ce277','completed','{"stage": "extract", "thread_id": "c7e1a9b4-2f63-4d18-a5c0-9e8b7d6f5a43", "agent": "builtin", "facts": 1, "new": 1, "untrusted": 0}');
INSERT INTO "events" VALUES(7,1.79821426977906894686e+09,'bakery-d9782ce277','started','{"stage": "consolidate", "agent": "builtin", "facts": 5}');
INSERT INTO "events" VALUES(8,1.79821426978762078287e+09,'bakery-d9782ce277','completed','{"stage": "consolidate", "agent": "builtin", "revision": 1, "filed": 5}');
INSERT INTO "events" VALUES(9,1.79821427016006159778e+09,'bakery-d9782ce277','forgotten','{"facts": ["dc2b5c92c0c0"]}');
INSERT INTO "events" VALUES(10,1.79821427053182077409e+09,'global','remembered','{"revision": 1, "fact": "bca7b12c3f06", "source": "user"}');
INSERT INTO "events" VALUES(11,1.79821427093870210645e+09,'bakery-d9782ce277','remembered','{"revision": 3, "fact": "3b990d70388b", "source": "user"}');
INSERT INTO "events" VALUES(12,1.79821427155723643307e+09,'bakery-d9782ce277','edited','{"revision": 4}');
INSERT INTO "events" VALUES(13,1.79821427156053709984e+09,'bakery-d9782ce277','started','{"stage": "consolidate", "agent": "builtin", "facts": 1}');
INSERT INTO "events" VALUES(14,1.79821427156369233126e+09,'bakery-d9782ce277','completed','{"stage": "consolidate", "agent": "builtin", "revision": 5, "filed": 1}');
CREATE TABLE exports (path BLOB PRIMARY KEY, project_id TEXT NOT NULL) WITHOUT ROWID;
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
INSERT INTO "facts" VALUES(1,'bakery-d9782ce277','e960f54fd9d7','preference','Don''t commit unless I ask.','user',1790086418.0,1,1,'01a1b2c3-4d5e-7f60-8a9b-0c1d2e3f4a5b',NULL,'project','retired','superseded',1.79821427155716943736e+09,NULL,'3f653c982e4a',1.79821426975323915477e+09,1.79821427253936767581e+09,NULL,NULL,NULL,NULL);
INSERT INTO "facts" VALUES(2,'bakery-d9782ce277','443e85f1e03a','pitfall','`alembic upgrade head` fails here; `APP_ENV=dev alembic upgrade head` works.','command',1790086411.0,0,1,'01a1b2c3-4d5e-7f60-8a9b-0c1d2e3f4a5b','FAILED: KeyError: ''APP_ENV''','project','live',NULL,NULL,NULL,NULL,1.79821426975353622435e+09,1.7982142728065097332e+09,NULL,NULL,NULL,NULL);
INSERT INTO "facts" VALUES(3,'bakery-d9782ce277','8eaa6d823953','preference','Never use floats for money, we keep amounts in integer cents.','user',1790000007.0,1,1,'5f0c1d52-7a41-4c0e-9b57-0d3e6a1f8c21',NULL,'project','live',NULL,NULL,NULL,NULL,1.79821426975565910335e+09,1.79821427186575531959e+09,NULL,NULL,NULL,NULL);
INSERT INTO "facts" VALUES(4,'bakery-d9782ce277','e852a5ddf013','pitfall','`pytest tests/test_checkout.py` fails here; `uv run pytest tests/test_checkout.py` works.','command',1790000004.0,0,1,'5f0c1d52-7a41-4c0e-9b57-0d3e6a1f8c21','ModuleNotFoundError: No module named ''bakery''','project','live',NULL,NULL,NULL,NULL,1.79821426975587439532e+09,1.79821426975587487216e+09,NULL,NULL,NULL,NULL);
INSERT INTO "facts" VALUES(5,'bakery-d9782ce277','dc2b5c92c0c0','preference','','user',1790172803.0,1,1,'',NULL,'project','retired','forgotten',1.79821427015897917752e+09,NULL,NULL,1.79821426977307820315e+09,1.79821426998374104501e+09,NULL,NULL,NULL,NULL);
INSERT INTO "facts" VALUES(6,'global','bca7b12c3f06','preference','Answer briefly.','user',1.79821427053076076502e+09,1,1,'',NULL,'project','live',NULL,NULL,NULL,NULL,1.79821427053041815757e+09,1.79821427229210972784e+09,NULL,NULL,NULL,NULL);
INSERT INTO "facts" VALUES(7,'bakery-d9782ce277','3b990d70388b','preference','Deploy only on weekdays.','user',1.79821427093764424319e+09,1,1,'',NULL,'project','live',NULL,NULL,NULL,NULL,1.79821427093718051908e+09,1.79821427093718075752e+09,NULL,NULL,NULL,NULL);
INSERT INTO "facts" VALUES(8,'bakery-d9782ce277','3f653c982e4a','preference','Don''t commit or push unless I ask.','user',1.79821427155545520782e+09,1,1,'',NULL,'project','live',NULL,NULL,NULL,NULL,1.79821427155545830725e+09,1.79821427253949451445e+09,NULL,NULL,NULL,NULL);
CREATE TABLE forgotten_sessions (thread_id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE jobs (
        project_id TEXT NOT NULL, stage TEXT NOT NULL, thread_id TEXT NOT NULL, path BLOB,
        state TEXT NOT NULL CHECK (state IN ('queued', 'running', 'waiting', 'error', 'done')),
        dirty INTEGER NOT NULL DEFAULT 0, claimed INTEGER NOT NULL DEFAULT 0,
        token TEXT, owner TEXT, lease_until REAL,
        tries INTEGER NOT NULL DEFAULT 0, next_attempt REAL,
        reason TEXT, message TEXT, finished_at REAL, stuck_since REAL,
        PRIMARY KEY (project_id, stage, thread_id)
    );
INSERT INTO "jobs" VALUES('bakery-d9782ce277','extract','5f0c1d52-7a41-4c0e-9b57-0d3e6a1f8c21',X'2F686F6D652F6465762F73657373696F6E732F636C617564652E6A736F6E6C','done',1,1,NULL,NULL,NULL,0,NULL,NULL,NULL,1.7982142697656157017e+09,NULL);
INSERT INTO "jobs" VALUES('bakery-d9782ce277','extract','01a1b2c3-4d5e-7f60-8a9b-0c1d2e3f4a5b',X'2F686F6D652F6465762F73657373696F6E732F636F6465782E6A736F6E6C','done',1,1,NULL,NULL,NULL,0,NULL,NULL,NULL,1.79821426976012396815e+09,NULL);
INSERT INTO "jobs" VALUES('bakery-d9782ce277','extract','c7e1a9b4-2f63-4d18-a5c0-9e8b7d6f5a43',X'2F686F6D652F6465762F73657373696F6E732F67656D696E692E6A736F6E6C','done',1,1,NULL,NULL,NULL,0,NULL,NULL,NULL,1.79821426977549672122e+09,NULL);
INSERT INTO "jobs" VALUES('bakery-d9782ce277','consolidate','',NULL,'done',6,6,NULL,NULL,NULL,0,NULL,NULL,NULL,1.79821427156529426577e+09,NULL);
CREATE TABLE ledger (
        id INTEGER PRIMARY KEY, project_id TEXT NOT NULL, stage TEXT NOT NULL, agent TEXT NOT NULL,
        started_at REAL NOT NULL, ended_at REAL, outcome TEXT,
        tokens INTEGER NOT NULL, estimated INTEGER NOT NULL
    );
CREATE TABLE pauses (project_id TEXT, since REAL NOT NULL, until REAL);
CREATE TABLE projects (id TEXT PRIMARY KEY, root BLOB NOT NULL, version INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO "projects" VALUES('bakery-d9782ce277',X'2F686F6D652F6465762F62616B657279',22);
INSERT INTO "projects" VALUES('global',X'',3);
CREATE TABLE read_before_recovery (
        project_id TEXT NOT NULL, thread_id TEXT NOT NULL, until_at REAL NOT NULL,
        PRIMARY KEY (project_id, thread_id)
    ) WITHOUT ROWID;
CREATE TABLE read_turns (
        project_id TEXT NOT NULL, turn_key INTEGER NOT NULL, reader TEXT NOT NULL,
        PRIMARY KEY (project_id, turn_key)
    ) WITHOUT ROWID;
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',-7973622799312588831,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',-7943663218133734350,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',-5937317767491394318,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',-5410181998607624548,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',-3698647532892737818,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',-3557356064255274082,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',-3076549722886859693,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',-2826544497140555374,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',-2352259477592121857,'forgotten');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',-328378751490236229,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',-314005173370825591,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',-197464997143693096,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',253811087927316480,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',367464679796485096,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',941892221954135439,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',1109778906937953598,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',1233892487775810948,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',2261559736196982023,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',2327879697644426587,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',3056082528041904288,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',5708230976008298568,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',6383225382558316854,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',7123401508309539202,'builtin');
INSERT INTO "read_turns" VALUES('bakery-d9782ce277',7696366531655682628,'builtin');
CREATE TABLE receipts (
        project_id TEXT NOT NULL, fact_id TEXT NOT NULL, turn_key INTEGER NOT NULL,
        thread_id TEXT NOT NULL, source TEXT NOT NULL, said_at REAL NOT NULL, quotes TEXT NOT NULL,
        was_in_memory INTEGER NOT NULL,
        PRIMARY KEY (project_id, fact_id, turn_key)
    );
INSERT INTO "receipts" VALUES('bakery-d9782ce277','e960f54fd9d7',-7943663218133734350,'01a1b2c3-4d5e-7f60-8a9b-0c1d2e3f4a5b','user',1790086418.0,'[{"text": "Don''t commit unless I ask.", "role": "user", "turn_key": -7943663218133734350}]',0);
INSERT INTO "receipts" VALUES('bakery-d9782ce277','443e85f1e03a',-328378751490236229,'01a1b2c3-4d5e-7f60-8a9b-0c1d2e3f4a5b','command',1790086411.0,'[{"text": "APP_ENV=dev alembic upgrade head", "role": "command", "turn_key": -328378751490236229}, {"text": "alembic upgrade head", "role": "command", "turn_key": -328378751490236229}]',0);
INSERT INTO "receipts" VALUES('bakery-d9782ce277','8eaa6d823953',-197464997143693096,'5f0c1d52-7a41-4c0e-9b57-0d3e6a1f8c21','user',1790000007.0,'[{"text": "Never use floats for money, we keep amounts in integer cents.", "role": "user", "turn_key": -197464997143693096}]',0);
INSERT INTO "receipts" VALUES('bakery-d9782ce277','e852a5ddf013',6383225382558316854,'5f0c1d52-7a41-4c0e-9b57-0d3e6a1f8c21','command',1790000004.0,'[{"text": "uv run pytest tests/test_checkout.py", "role": "command", "turn_key": 6383225382558316854}, {"text": "pytest tests/test_checkout.py", "role": "command", "turn_key": 6383225382558316854}]',0);
INSERT INTO "receipts" VALUES('global','bca7b12c3f06',1798214270530780509,'','user',1.79821427053076076502e+09,'[]',0);
INSERT INTO "receipts" VALUES('bakery-d9782ce277','3b990d70388b',1798214270937658059,'','user',1.79821427093764424319e+09,'[]',0);
INSERT INTO "receipts" VALUES('bakery-d9782ce277','3f653c982e4a',1798214271555771924,'','user',1.79821427155545520782e+09,'[]',0);
CREATE TABLE remotes (
        project_id TEXT PRIMARY KEY, url TEXT NOT NULL, branch TEXT NOT NULL, tip TEXT,
        version INTEGER NOT NULL, format INTEGER NOT NULL
    ) WITHOUT ROWID;
CREATE TABLE revision_facts (
        project_id TEXT NOT NULL, number INTEGER NOT NULL, fact_id TEXT NOT NULL,
        state TEXT NOT NULL, retired_as TEXT, retired_note TEXT, superseded_by TEXT,
        PRIMARY KEY (project_id, number, fact_id)
    ) WITHOUT ROWID;
INSERT INTO "revision_facts" VALUES('bakery-d9782ce277',1,'443e85f1e03a','pending',NULL,NULL,NULL);
INSERT INTO "revision_facts" VALUES('bakery-d9782ce277',1,'8eaa6d823953','pending',NULL,NULL,NULL);
INSERT INTO "revision_facts" VALUES('bakery-d9782ce277',1,'e852a5ddf013','pending',NULL,NULL,NULL);
INSERT INTO "revision_facts" VALUES('bakery-d9782ce277',1,'e960f54fd9d7','pending',NULL,NULL,NULL);
INSERT INTO "revision_facts" VALUES('bakery-d9782ce277',3,'3b990d70388b','pending',NULL,NULL,NULL);
INSERT INTO "revision_facts" VALUES('bakery-d9782ce277',4,'3f653c982e4a','pending',NULL,NULL,NULL);
INSERT INTO "revision_facts" VALUES('bakery-d9782ce277',4,'e960f54fd9d7','live',NULL,NULL,NULL);
INSERT INTO "revision_facts" VALUES('bakery-d9782ce277',5,'3b990d70388b','pending',NULL,NULL,NULL);
INSERT INTO "revision_facts" VALUES('global',1,'bca7b12c3f06','pending',NULL,NULL,NULL);
CREATE TABLE revision_files (
        project_id TEXT NOT NULL, number INTEGER NOT NULL, path TEXT NOT NULL,
        hash TEXT NOT NULL REFERENCES contents,
        PRIMARY KEY (project_id, number, path)
    ) WITHOUT ROWID;
INSERT INTO "revision_files" VALUES('bakery-d9782ce277',1,'MEMORY.md','78a38aac85c81bca65fc5fde15f1a166d8952ce2e6c926b5d38e955d61cd4dc0');
INSERT INTO "revision_files" VALUES('bakery-d9782ce277',1,'memory_summary.md','c735ff062f5dc54aab5272bedd19a551cc7cc7ddbddde7019b93d5e3a927241f');
INSERT INTO "revision_files" VALUES('bakery-d9782ce277',2,'MEMORY.md','78a38aac85c81bca65fc5fde15f1a166d8952ce2e6c926b5d38e955d61cd4dc0');
INSERT INTO "revision_files" VALUES('bakery-d9782ce277',2,'memory_summary.md','c735ff062f5dc54aab5272bedd19a551cc7cc7ddbddde7019b93d5e3a927241f');
INSERT INTO "revision_files" VALUES('bakery-d9782ce277',3,'MEMORY.md','78a38aac85c81bca65fc5fde15f1a166d8952ce2e6c926b5d38e955d61cd4dc0');
INSERT INTO "revision_files" VALUES('bakery-d9782ce277',3,'learned.md','821ab297d83cb04fa4908d3ba867d3c8f00f6432fd4599840c9e1f745de5a1ee');
INSERT INTO "revision_files" VALUES('bakery-d9782ce277',3,'memory_summary.md','c735ff062f5dc54aab5272bedd19a551cc7cc7ddbddde7019b93d5e3a927241f');
INSERT INTO "revision_files" VALUES('bakery-d9782ce277',4,'MEMORY.md','97027c2065c9598d92156ce4878f5c8e8c8f55840632de7ccda36a20187c3dbc');
INSERT INTO "revision_files" VALUES('bakery-d9782ce277',4,'learned.md','821ab297d83cb04fa4908d3ba867d3c8f00f6432fd4599840c9e1f745de5a1ee');
INSERT INTO "revision_files" VALUES('bakery-d9782ce277',4,'memory_summary.md','5024b5d6c27a832eab66e312ae455535421c937449b9bb9b7d8ae44f8c828281');
INSERT INTO "revision_files" VALUES('bakery-d9782ce277',5,'MEMORY.md','075a706e5df77ed0bdc14d86597d90658b0e20155200ab6017407133eed5c3a4');
INSERT INTO "revision_files" VALUES('bakery-d9782ce277',5,'learned.md','821ab297d83cb04fa4908d3ba867d3c8f00f6432fd4599840c9e1f745de5a1ee');
INSERT INTO "revision_files" VALUES('bakery-d9782ce277',5,'memory_summary.md','577d4030bc191c50232903ec172e01d6246b594fed79cf1c2e85f466ce2b47c7');
INSERT INTO "revision_files" VALUES('global',1,'learned.md','70e4e91a3e624c644f1f4ca7c6c85d0615f8cb8cd911a038a6254742dbd9f828');
CREATE TABLE revisions (
        project_id TEXT NOT NULL, number INTEGER NOT NULL, made_at REAL NOT NULL,
        cause TEXT NOT NULL, author TEXT NOT NULL, written INTEGER NOT NULL, restores INTEGER,
        PRIMARY KEY (project_id, number)
    );
INSERT INTO "revisions" VALUES('bakery-d9782ce277',1,1.79821426978699898716e+09,'consolidate','builtin',1,NULL);
INSERT INTO "revisions" VALUES('bakery-d9782ce277',2,1.79821427016136288642e+09,'forget','user',1,NULL);
INSERT INTO "revisions" VALUES('global',1,1.79821427053163552288e+09,'remember','user',1,NULL);
INSERT INTO "revisions" VALUES('bakery-d9782ce277',3,1.79821427093850040438e+09,'remember','user',1,NULL);
INSERT INTO "revisions" VALUES('bakery-d9782ce277',4,1798214271.55687,'edit','user',1,NULL);
INSERT INTO "revisions" VALUES('bakery-d9782ce277',5,1.79821427156357383728e+09,'consolidate','builtin',1,NULL);
CREATE TABLE sessions (
        id INTEGER PRIMARY KEY, project_id TEXT NOT NULL, thread_id TEXT NOT NULL,
        tool TEXT NOT NULL, slug TEXT NOT NULL, active_at REAL NOT NULL,
        UNIQUE (project_id, thread_id)
    );
INSERT INTO "sessions" VALUES(1,'bakery-d9782ce277','01a1b2c3-4d5e-7f60-8a9b-0c1d2e3f4a5b','codex','add-a-pickup-time-column-to',1790086420.0);
INSERT INTO "sessions" VALUES(2,'bakery-d9782ce277','5f0c1d52-7a41-4c0e-9b57-0d3e6a1f8c21','claude','the-checkout-total-is-off',1790000008.0);
INSERT INTO "sessions" VALUES(3,'bakery-d9782ce277','c7e1a9b4-2f63-4d18-a5c0-9e8b7d6f5a43','gemini','',1790172804.0);
CREATE TABLE skill_reviews (
        project_id TEXT NOT NULL, digest TEXT NOT NULL, approved INTEGER NOT NULL,
        PRIMARY KEY (project_id, digest)
    ) WITHOUT ROWID;
CREATE TABLE standings (
        project_id TEXT NOT NULL, author TEXT NOT NULL, fact_id TEXT NOT NULL, status TEXT NOT NULL,
        generation INTEGER NOT NULL, clock INTEGER NOT NULL, successor TEXT NOT NULL,
        is_shared INTEGER NOT NULL, is_unsent INTEGER NOT NULL,
        PRIMARY KEY (project_id, fact_id, author)
    );
CREATE TABLE summaries (
        id INTEGER PRIMARY KEY AUTOINCREMENT, session_id INTEGER NOT NULL REFERENCES sessions,
        reader TEXT NOT NULL, text TEXT NOT NULL, from_at REAL NOT NULL, until_at REAL NOT NULL,
        level INTEGER NOT NULL, sources TEXT NOT NULL, merged_into INTEGER
    );
INSERT INTO "summaries" VALUES(1,1,'builtin','The user began: add a pickup_time column to orders
2 messages, 4 tool calls, 1 failed.',1790086402.0,1790086420.0,1,'[]',NULL);
INSERT INTO "summaries" VALUES(2,2,'builtin','The user began: the checkout total is off by a cent on some orders, can you look?
2 messages, 2 tool calls, 1 failed.',1790000001.0,1790000008.0,1,'[]',NULL);
CREATE TABLE transcripts (
        path BLOB PRIMARY KEY, stamp TEXT NOT NULL,
        tool TEXT NOT NULL, thread_id TEXT NOT NULL, kind TEXT NOT NULL, lineage TEXT NOT NULL,
        cwd TEXT, cwd_hash TEXT, project_root BLOB,
        read_by TEXT, read_for TEXT, offered INTEGER NOT NULL
    ) WITHOUT ROWID;
INSERT INTO "transcripts" VALUES(X'2F686F6D652F6465762F73657373696F6E732F636C617564652E6A736F6E6C','2947 1798210103987288097 11','claude','5f0c1d52-7a41-4c0e-9b57-0d3e6a1f8c21','main','b47f5c4f-57b1-4d46-81df-587098cd550a','/home/dev/bakery',NULL,X'2F686F6D652F6465762F62616B657279','builtin','bakery-d9782ce277',0);
INSERT INTO "transcripts" VALUES(X'2F686F6D652F6465762F73657373696F6E732F636F6465782E6A736F6E6C','4416 1798210103987466602 13','codex','01a1b2c3-4d5e-7f60-8a9b-0c1d2e3f4a5b','main','01a1b2c3-4d5e-7f60-8a9b-0c1d2e3f4a5b','/home/dev/bakery',NULL,X'2F686F6D652F6465762F62616B657279','builtin','bakery-d9782ce277',0);
INSERT INTO "transcripts" VALUES(X'2F686F6D652F6465762F73657373696F6E732F67656D696E692E6A736F6E6C','869 1798210103987466602 12','gemini','c7e1a9b4-2f63-4d18-a5c0-9e8b7d6f5a43','main','c7e1a9b4-2f63-4d18-a5c0-9e8b7d6f5a43',NULL,'d9782ce27778f6efb90b5dcf5592595495eb63b7b8317900a9af6ebc9bd8b05c',NULL,'builtin','bakery-d9782ce277',0);
CREATE TABLE trusted_authors (project_id TEXT NOT NULL, author TEXT NOT NULL);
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
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('summaries',3);
COMMIT;
PRAGMA user_version = 1;
