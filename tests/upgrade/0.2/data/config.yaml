extract: {agent: builtin, habit_sessions: 2}
consolidate: {agent: [builtin]}
recall: {tool_calls: true, subagents: false}
budget: {runs_per_day: 20}
