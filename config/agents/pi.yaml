# pi has no hooks and no recipe here: `afterword watch` or `run` reads its sessions, with the agent in extract.agent.
transcripts: {home_env: PI_CODING_AGENT_DIR, home: ~/.pi/agent, globs: [sessions/*/*.jsonl]}
