extract: {agent: builtin, chunk_tokens: 8000}
consolidate: {agent: [builtin], schedule: daily_log}
budget: {runs_per_day: 20}
agents:
  claude: {extract: {model: sonnet}}
  local: {extract: {argv: [my-llm, --json]}}
projects:
  ~/clients: {capture: {enabled: false}}
