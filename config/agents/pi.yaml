# pi. docs/your-own-agent.md explains the keys and the {placeholders}.
# pi confines nothing itself. The driver writes the extension that does (templates/pi/launch.js).
executable: pi
login: Start `pi` and use /login, or set your provider's API key.
opt_in: true

transcripts:
  home_env: PI_CODING_AGENT_DIR
  home: ~/.pi/agent
  globs: [sessions/*/*.jsonl]

# No model is named, since pi serves many providers. The driver asks for the session's own.
extract:
  argv: ["{executable}", -p, --model, "{model}", --no-tools, -e, "{extension_file}",
         --no-session, --no-extensions, --no-skills, --no-prompt-templates, --no-context-files]
  optional: &optional
    - [--no-mcp]  # A version without the flag has no MCP outside its extensions.
    - [--no-approve]
    - [--offline]  # It concerns updates and catalogs, not the model.
    - [--system-prompt, "{system_file}", --append-system-prompt, ""]
    - [--thinking, low]

consolidate:
  # Only the extension turns the file tools on, and pi does not start without it.
  argv: ["{executable}", -p, --model, "{model}", --no-builtin-tools, -e, "{extension_file}",
         --no-session, --no-extensions, --no-skills, --no-prompt-templates, --no-context-files]
  optional: *optional

errors:
  auth: [No API key found, No models available]
  unknown_option: ["Unknown options?: (--[\\w-]+)"]

hooks:
  file: extensions/afterword.js
  events:  # In seconds. The extension (templates/pi/extension.js) gives pi's events these names.
    SessionStart: {timeout: 5}
    UserPromptSubmit: {timeout: 5}
    Stop: {timeout: 5}
    SessionEnd: {timeout: 5}
    PreToolUse: {timeout: 5}
    PostToolUse: {timeout: 5}
