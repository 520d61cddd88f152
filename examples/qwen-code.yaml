# Qwen Code as a host, from settings alone. It was tested with 0.24.4, and needs jq.
# Copy this into your config.yaml, and run `afterword install qwen`.
# docs/your-own-host.md explains each key.

agents:
  qwen:
    login: Start `qwen` and use /auth.
    # Besides QWEN_HOME, these choose who gets a request. OPENAI_* and its kin count already.
    account_env: [DASHSCOPE_*, BAILIAN_*, QWEN_MODEL]

    transcripts:
      home: ~/.qwen
      home_env: QWEN_HOME
      globs: [projects/*/chats/*.jsonl]   # not subagents/, whose prompts no person typed
      convert:
        - jq
        - -nRc
        - |
          # Follow the last record's parents, which leaves out what was rewound.
          [inputs | fromjson? | objects] | reverse
          | [foreach .[] as $record ({parentUuid: .[0].uuid};
               if $record.uuid == .parentUuid then $record else . end;
               select(.uuid and .uuid == $record.uuid))]
          | reverse[]
          | (.message.parts // []) as $parts
          | {cwd, timestamp, session_id: .sessionId} +
            if .type == "user" then
              # Only the first part was typed. Hooks and @files add the others.
              if .provenance == "real_user" then
                {role: "user", content: (.systemPayload.displayText // $parts[0].text)},
                {role: "system", content: $parts[1:]}
              else {role: "system", content: $parts} end
            elif .type == "assistant" then
              {role: "assistant", content: $parts,
               tool_calls: [$parts[].functionCall // empty | {id, name, arguments: .args}]}
            elif .type == "tool_result" then
              {role: "tool", is_error: (.toolCallResult.status == "error")} +
              ($parts[].functionResponse // empty
               | {tool_call_id: .id, content: (.response.output // .response.error)})
            else empty end
        - "{path}"

    # Its events and payloads are those of Claude Code, so little needs saying.
    hooks:
      file: settings.json
      events:   # with timeouts in seconds
        SessionStart: {timeout: 5}
        UserPromptSubmit: {timeout: 5}
        Stop: {timeout: 5}
        SessionEnd: {timeout: 5}
        PreToolUse: {timeout: 5, matcher: ^(run_shell_command|edit|write_file)$}
        PostToolUse: {timeout: 5, matcher: ^(run_shell_command|edit|write_file|read_file)$}
        PostToolUseFailure: {timeout: 5, matcher: ^(run_shell_command|edit|write_file|read_file)$}
      tools: {edit: edit}                  # its other tools have Gemini CLI's names
      fields: {prompt: submitted_prompt}   # `prompt` also holds the content of each @file
      resumes_without_memory: true         # it keeps our text in the system prompt, which it does not save

    # With no `consolidate`, stage 2 uses this too, and answers in JSON.
    extract:
      argv:
        - sh
        - -c
        # Qwen Code would send along any file that a transcript names with an @.
        - sed 's/@/\\u0040/g' | QWEN_RUNTIME_DIR="$TMPDIR" qwen --system-prompt "$(cat "$0")" "$@"
        - "{system_file}"
        - --safe-mode                # no hooks, MCP servers or QWEN.md
        - --chat-recording=false
        - --approval-mode=default
        - --json-schema=@{schema_file}
        - --max-tool-calls=0         # a tool that a later version adds ends the run
        - "--exclude-tools=agent,skill,get_goal,update_goal,list_agents,tool_search,tool_call,web_fetch,\
          read_mcp_resource,task_stop,send_message,zoom_image,notebook_edit,report_findings,enter_worktree,\
          exit_worktree,record_artifact,cron_create,cron_list,cron_delete,loop_wakeup,run_shell_command,\
          monitor,read_file,grep_search,glob,edit,write_file"
      env: {QWEN_CODE_NO_RELAUNCH: "true"}
