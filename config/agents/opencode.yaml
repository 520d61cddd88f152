# OpenCode. docs/your-own-agent.md explains the keys and the {placeholders}.
# The recipe is for version 1, and serves both stages. The driver defines an agent that has no tools.
# There is none for write mode: the patch tool that GPT models get can move a file past the edit rules.
executable: opencode
login: Run `opencode auth login`.
opt_in: true

transcripts:
  home_env: XDG_DATA_HOME
  home: ~/.local/share
  globs: [opencode/opencode*.db]

extract:
  # Without a `model` (as provider/model), a session is read by the model that it last talked to.
  # Only the log tells why it is still trying at the deadline.
  argv: ["{executable}", run, --pure, --agent, "{agent_name}", --title, afterword, --format, json,
         --dir, "{work}", --model, "{model}", --print-logs, --log-level, ERROR]
  env:
    OPENCODE_DB: ":memory:"  # So no session is saved.
    OPENCODE_DISABLE_PROJECT_CONFIG: "1"
    OPENCODE_DISABLE_CLAUDE_CODE: "1"
    OPENCODE_DISABLE_EXTERNAL_SKILLS: "1"
    OPENCODE_DISABLE_AUTOUPDATE: "1"
    OPENCODE_DISABLE_FFF: "1"  # Its index of files.
    OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER: "1"
  # The session that started us, and what would loosen the settings.
  unset_env: [OPENCODE, OPENCODE_PID, OPENCODE_CLIENT, OPENCODE_SESSION_ID, OPENCODE_WORKSPACE_ID,
              OPENCODE_PERMISSION, OPENCODE_AUTO_SHARE]

errors:
  auth: [ProviderAuthError]
  context_overflow: [ContextOverflowError]

hooks:
  home_env: XDG_CONFIG_HOME
  home: ~/.config
  file: opencode/plugins/afterword.js
  events:  # In seconds. The plugin makes these of OpenCode's own events.
    SessionStart: {timeout: 5}
    UserPromptSubmit: {timeout: 5}
    Stop: {timeout: 5}
    SessionEnd: {timeout: 5}
    PreToolUse: {timeout: 5}
    PostToolUse: {timeout: 5}
    PostToolUseFailure: {timeout: 5}
    SubagentStart: {timeout: 5}
