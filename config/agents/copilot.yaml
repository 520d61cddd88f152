# GitHub Copilot CLI. docs/your-own-agent.md explains the keys and the {placeholders}.
# No flag turns off its hooks or the saving of a session, so the driver gives each launch a home of its own.
executable: copilot
login: Run `copilot login`, or check your provider's key.
opt_in: true

transcripts:
  home_env: COPILOT_HOME
  home: ~/.copilot
  globs: [session-state/*/events.jsonl]

extract:
  # No tool is called `none`. An empty list would offer them all.
  argv: ["{executable}", --silent, --model, "{model}", --available-tools=none,
         --disable-builtin-mcps, --no-custom-instructions, --log-dir, "{own_home}/logs"]
  optional: &optional [[--effort, low], [--no-remote-export], [--no-ask-user], [--log-level, none]]
  # What would widen its permissions or copy the prompt, and the session that started us.
  unset_env: &session
    [COPILOT_ALLOW_ALL, COPILOT_ASSISTED_APPROVAL, COPILOT_PLAN_THEN_AUTOPILOT, COPILOT_SKILLS_DIRS,
     COPILOT_EVENTS_LOG_*, GITHUB_COPILOT_PROMPT_MODE_*, COPILOT_AGENT_SESSION_ID, COPILOT_CLI,
     COPILOT_CLI_BINARY_VERSION, COPILOT_CLI_RESOLVED_DIST_DIR, COPILOT_HOOK_DIR, COPILOT_LOADER_PID,
     COPILOT_PROJECT_DIR, CLAUDE_PROJECT_DIR]

consolidate:
  # Its file tools stay in the working directory. Each model is offered only some of these.
  argv: ["{executable}", --silent, --model, "{model}", "--available-tools=view,create,edit,apply_patch",
         --allow-tool=write, --disallow-temp-dir, --disable-builtin-mcps, --no-custom-instructions,
         --log-dir, "{own_home}/logs"]
  optional: *optional
  unset_env: *session

errors:
  auth: [No authentication information, Authentication failed, "user login \\(40[13]\\)"]
  unavailable: [token found but could not be validated]
  unknown_option:
    - "unexpected argument '([^']+)'"
    - "unknown option '([^']+)'"
    - "[Rr]easoning (effort)"  # Not every model has one.

hooks:
  file: hooks/afterword.json
  events:  # In seconds. With Claude Code's names for events, it also uses Claude Code's names for tools.
    SessionStart: {timeout: 5}
    UserPromptSubmit: {timeout: 5}
    Stop: {timeout: 5}
    SessionEnd: {timeout: 5}
    PreToolUse: {timeout: 5, matcher: Bash|Edit|Write}
    PostToolUse: {timeout: 5, matcher: Bash|Edit|Write|Read}
    PostToolUseFailure: {timeout: 5, matcher: Bash|Edit|Write|Read}
    SubagentStart: {timeout: 5}
