# OpenClaw. Its sessions have pi's format.
transcripts: {home_env: OPENCLAW_STATE_DIR, home: ~/.openclaw, globs: [agents/*/sessions/*.jsonl]}
