#!/bin/sh
id=$(node -p 'crypto.randomUUID()')
qwen --session-id "$id" --append-system-prompt "$(afterword context)" "$@"; status=$?
afterword capture qwen "${QWEN_HOME:-$HOME/.qwen}"/projects/*/chats/"$id".jsonl
exit $status
