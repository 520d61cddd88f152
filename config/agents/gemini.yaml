# Gemini CLI. docs/your-own-agent.md explains the keys and the {placeholders}.
# The driver writes the policy and the workspace settings (templates/gemini/), which no flag replaces.
executable: gemini
login: Start `gemini` and sign in, or set GEMINI_API_KEY.

transcripts:
  home_env: GEMINI_CLI_HOME
  home: "~"
  globs: [.gemini/tmp/*/chats/session-*]

extract:
  model: flash
  argv: ["{executable}", -o, json, -m, "{model}", -e, none, --allowed-mcp-server-names, __none__,
         --approval-mode, default, --policy, "{policy_file}"]
  optional: [[--session-id, "{session_id}"]]
  env: &env
    GEMINI_CLI_TRUST_WORKSPACE: "true"  # Only so are our workspace settings read, and hooks off.
    GEMINI_CLI_NO_RELAUNCH: "true"
    GEMINI_SYSTEM_MD: "{system_file}"
    GEMINI_SANDBOX: "false"
    NO_BROWSER: "true"
    NO_COLOR: "1"
  # An IDE's workspace would become writable.
  unset_env: &session
    [GEMINI_CLI_IDE_*, GEMINI_SESSION_ID, GEMINI_PROJECT_DIR, GEMINI_CWD, GEMINI_PLANS_DIR,
     GEMINI_WRITE_SYSTEM_MD, CLAUDE_PROJECT_DIR]

consolidate:
  model: flash
  # Paths are checked only in auto_edit mode, and only the policy takes the web tools away.
  argv: ["{executable}", -o, json, -m, "{model}", -e, none, --allowed-mcp-server-names, __none__,
         --approval-mode, auto_edit, --policy, "{policy_file}"]
  optional: [[--session-id, "{session_id}"]]
  env: *env
  unset_env: *session

errors:
  auth: ["exit code 41\\b", API key not valid, API_KEY_INVALID]
  quota: [RESOURCE_EXHAUSTED]
  context_overflow: [exceeds the maximum number of tokens, sent no request]
  unknown_option: ["Unknown arguments?: ([\\w-]+)"]

hooks:
  file: .gemini/settings.json
  events:  # In milliseconds.
    SessionStart: {timeout: 5000}
    BeforeAgent: {timeout: 5000}
    AfterAgent: {timeout: 5000}
    SessionEnd: {timeout: 5000}
    BeforeTool: {timeout: 5000, matcher: ^(run_shell_command|replace|write_file)$}
    AfterTool: {timeout: 5000, matcher: ^(run_shell_command|replace|write_file|read_file)$}
