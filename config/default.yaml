# Afterword's defaults. Put what you want to change in your own config.yaml, which
# `afterword config` names; it overrides this file key by key.

capture:
  enabled: true              # false: this project's sessions are never read
  headless: false            # also read `claude -p` and `codex exec` sessions
  max_age_days: 30           # older sessions are read only by `run --since`, or if you name them
  min_idle_minutes: 30       # a session that sent no end event is over after this long
  max_sessions_per_run: 16   # the newest come first; the rest wait for the next run
  every_n_turns: 10          # how often a live session is looked at
  exclude: []                # folders or globs whose sessions are never read

extract:
  agent: auto                # auto, builtin, an agent's name, or a fail-over list
  timeout_seconds: 180       # deadline of one call
  concurrency: 2             # sessions read at once
  chunk_tokens: 24000        # size of one prompt; longer sessions take several
  boundary_tokens: 4000      # the newest part of a live session, which is left for later
  merge_threshold: 6         # summaries of one level that merge into one of the next
  habit_sessions: 2          # in how many sessions you must ask for something to make it a habit

consolidate:
  agent: auto                # as for extract; auto is the tool used last in the project
  mode: write                # write: the agent edits files; json: it has no tools and replies
  schedule: after_session    # or daily_log
  min_interval_minutes: 15   # least time between two background consolidations
  timeout_seconds: 300       # deadline of one launch
  lease_seconds: 60          # a silent worker loses its job after this long (both stages)
  heartbeat_seconds: 15      # how often a worker renews its lease

recall:
  enabled: true              # false: sessions are given no memory
  max_bytes: 9000            # size of the injected text; the tools cut off longer ones
  per_prompt: true           # add the entries that clearly match a prompt
  tool_calls: true           # add the entries for a file, a command or an error when a call meets it
  subagents: true            # give subagents the rules and habits

budget:                      # over the last 24 hours, for all projects together
  runs_per_day: 60           # launches of an agent
  tokens_per_day: 1000000    # input and output, cached or not

sync:
  automatic: false           # sync after each background consolidation, once a remote is set
  timeout_seconds: 60        # deadline of one sync

agents: {}                   # your own CLIs, and changes to config/agents/*.yaml
