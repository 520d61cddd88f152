# Claude Code. docs/your-own-agent.md explains the keys and the {placeholders}.
# The driver adds the flag that keeps MCP servers off, which depends on the machine's policy.
executable: claude
login: Run `claude auth login`.

transcripts:
  home_env: CLAUDE_CONFIG_DIR
  home: ~/.claude
  globs: [projects/*/*.jsonl]

extract:
  model: haiku
  argv: ["{executable}", -p, --output-format, json, --model, "{model}",
         --tools, "", --no-session-persistence, --settings, "{settings_file}"]
  optional:
    - [--safe-mode]  # Without it, the settings file and the variables below do the same.
    - [--disable-slash-commands]
    - [--system-prompt-file, "{system_file}"]
    - [--json-schema, "{schema}"]
    - [--effort, low]
    - [--max-turns, "4"]
  env:
    CLAUDE_CODE_DISABLE_ATTACHMENTS: "1"  # Or an @path in a transcript sends that file.
    CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1"
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1"
    CLAUDE_CODE_MAX_RETRIES: "2"
    MAX_THINKING_TOKENS: "0"  # For the older models, which ignore --effort.
    DISABLE_AUTOUPDATER: "1"
    DISABLE_PROMPT_CACHING: "1"  # Writing to the cache costs extra, and this prompt is sent once.
  # The session or desktop app that started us. CLAUDE_CONFIG_DIR and the provider switches must stay.
  unset_env: &session
    [CLAUDECODE, AI_AGENT, CLAUDE_PID, CLAUDE_PROJECT_DIR, CLAUDE_ENV_FILE, CLAUDE_EFFORT,
     CLAUDE_CODE_ENTRYPOINT, CLAUDE_CODE_SESSION_ID, CLAUDE_CODE_SESSION_ATTENDED,
     CLAUDE_CODE_CHILD_SESSION, CLAUDE_CODE_CHILD_NOTES_DIR, CLAUDE_CODE_MESSAGING_SOCKET,
     CLAUDE_CODE_MESSAGING_TOKEN, CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS,
     CLAUDE_CODE_PERSONS_COREDUMP_FILTER, CLAUDE_CODE_SSE_PORT, CLAUDE_CODE_EFFORT_LEVEL,
     CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST, CLAUDE_CODE_HOST_AUTH_*, CLAUDE_CODE_SDK_HAS_*]

consolidate:
  model: sonnet
  # --restricted drops the user's own allow rules, which would let writes leave the folder.
  argv: ["{executable}", -p, --output-format, json, --model, "{model}",
         --restricted, --tools, "Read,Write,Edit,Glob,Grep", --permission-mode, dontAsk,
         --allowedTools, "Edit(/MEMORY.md),Edit(/memory_summary.md),Edit(/retired.md),Edit(/topics/**),Edit(/skills/**)",
         --no-session-persistence, --settings, "{settings_file}"]
  optional:
    - [--safe-mode]
    - [--disable-slash-commands]
    - [--system-prompt-file, "{system_file}"]
    - [--effort, low]
    - [--max-turns, "40"]
    - [--max-budget-usd, "2"]
  env:
    CLAUDE_CODE_DISABLE_ATTACHMENTS: "1"
    CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1"
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1"
    CLAUDE_CODE_MAX_RETRIES: "2"
    MAX_THINKING_TOKENS: "0"  # For the older models, which ignore --effort.
    DISABLE_AUTOUPDATER: "1"
  unset_env: *session

errors:
  auth: [no_credential, token_revoked]
  quota: [usage_limit_reached]
  unavailable: [connection_failed, request_timeout]
  context_overflow: [prompt_too_long, blocking_limit]
  unknown_option:
    - "unknown option '([^']+)'"
    - "option '(--[\\w-]+)[^']*' argument .* is invalid"
    - "cannot use (--[\\w-]+) when"

hooks:
  file: settings.json
  events:  # In seconds. Without a timeout, SessionEnd gets 1.5.
    SessionStart: {timeout: 5}
    UserPromptSubmit: {timeout: 5}
    Stop: {timeout: 5}
    SessionEnd: {timeout: 5}
    PreToolUse: {timeout: 5, matcher: Bash|Edit|MultiEdit|Write|NotebookEdit}
    PostToolUse: {timeout: 5, matcher: Bash|Edit|MultiEdit|Write|NotebookEdit|Read}
    PostToolUseFailure: {timeout: 5, matcher: Bash|Edit|MultiEdit|Write|NotebookEdit|Read}
    SubagentStart: {timeout: 5}
