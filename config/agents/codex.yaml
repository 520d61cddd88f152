# Codex. docs/your-own-agent.md explains the keys and the {placeholders}.
# The driver adds what depends on the installation: a model catalog without tools, the
# switches for the user's MCP servers, and the sandbox of write mode.
executable: codex
login: Run `codex login`.

transcripts:
  home_env: CODEX_HOME
  home: ~/.codex
  globs: [sessions/*/*/*/rollout-*, sessions/rollout-*, archived_sessions/rollout-*]

extract:
  model: null  # The user's own: another name may not exist at their provider.
  argv: ["{executable}", exec, --json, --ephemeral, --skip-git-repo-check, --model, "{model}",
         -s, read-only, --disable, shell_tool, -c, 'approval_policy="never"', -c, "notify=[]",
         -c, 'web_search="disabled"']
  # Codex refuses a name that it does not know, and a version without a feature needs no switch for it.
  optional:
    - [--output-schema, "{schema_file}"]
    - [-c, include_environment_context=false]
    - [-c, include_permissions_instructions=false]
    - [--ignore-rules]
    - [-c, "model_instructions_file={system_file}"]
    - [-c, 'model_reasoning_effort="low"']
    - [-c, 'developer_instructions=""']
    - [-c, project_doc_max_bytes=0]
    - [-c, agents.enabled=false]
    - [-c, skills.include_instructions=false]
    - [-c, include_apps_instructions=false]
    - [-c, tools.experimental_request_user_input.enabled=false]
    - [--disable, fast_mode]  # Nobody waits for us, and the fast tier costs more.
    - [--disable, hooks]
    - [--disable, memories]
    - [--disable, plugins]
    - [--disable, apps]
    - [--disable, view_image]
    - [--disable, multi_agent_v2]
    - [--disable, goals]
    - [--disable, sleep_tool]
    - [--disable, image_generation]
    - [--disable, tool_suggest]
    - [--disable, shell_snapshot]
    - [--disable, model_catalog_lookup]
    - [--disable, unbounded_connection_retries]
  unset_env: &session
    [CODEX_THREAD_ID, CODEX_SESSION_ID, CODEX_TOOL_CALL_ID, CODEX_CI, CODEX_VERSION,
     CODEX_PERMISSION_PROFILE, CODEX_SANDBOX_NETWORK_DISABLED, CODEX_APPLY_PATCH_PRESERVE_LINE_ENDINGS]

consolidate:
  model: null
  argv: ["{executable}", exec, --json, --ephemeral, --skip-git-repo-check, --model, "{model}",
         --ignore-rules, -c, 'approval_policy="never"', -c, "notify=[]", -c, 'web_search="disabled"',
         -c, 'shell_environment_policy.inherit="core"']
  optional:
    - [-c, allow_login_shell=false]
    - [-c, "model_instructions_file={system_file}"]
    - [-c, 'model_reasoning_effort="low"']
    - [-c, 'developer_instructions=""']
    - [-c, project_doc_max_bytes=0]
    - [-c, agents.enabled=false]
    - [-c, skills.include_instructions=false]
    - [-c, include_apps_instructions=false]
    - [-c, tools.experimental_request_user_input.enabled=false]
    - [--disable, fast_mode]  # Nobody waits for us, and the fast tier costs more.
    - [--disable, hooks]
    - [--disable, memories]
    - [--disable, plugins]
    - [--disable, apps]
    - [--disable, view_image]
    - [--disable, multi_agent_v2]
    - [--disable, goals]
    - [--disable, sleep_tool]
    - [--disable, image_generation]
    - [--disable, tool_suggest]
    - [--disable, shell_snapshot]
    - [--disable, model_catalog_lookup]
    - [--disable, unbounded_connection_retries]
  unset_env: *session

errors:
  auth: [Missing environment variable, token could not be refreshed]
  quota: [upgrade to Plus]
  unavailable: [stream disconnected, error sending request, waiting for network]
  context_overflow: [ran out of room, context_length_exceeded, exceeds the maximum length]
  unknown_option:
    - "unexpected argument '([^']+)'"
    - "unknown configuration field `([^`]+)`"
    - "Unknown feature flag: (\\S+)"
    - "failed to (?:parse|load) (model_catalog_json)"

hooks:
  file: hooks.json
  events:  # In seconds. Any change here makes Codex ask its user for approval again.
    SessionStart: {timeout: 5, additionalContextLimit: 4000}
    UserPromptSubmit: {timeout: 5, additionalContextLimit: 4000}
    Stop: {timeout: 5}
    SessionEnd: {timeout: 3}
    PreToolUse: {timeout: 5, matcher: ^(Bash|apply_patch)$}
    PostToolUse: {timeout: 5, matcher: ^(Bash|apply_patch)$}
    SubagentStart: {timeout: 5, additionalContextLimit: 4000}
