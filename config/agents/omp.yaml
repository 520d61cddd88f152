# oh-my-pi. Its sessions have pi's format.
transcripts: {home: ~/.omp/agent, globs: [sessions/*/*.jsonl]}
