# A local model through llama.cpp, so that nothing leaves the machine. Copy this into your
# config.yaml, and put in the path of a model.

extract:
  agent: local
  chunk_tokens: 4000      # well below the context size, -c
  concurrency: 1
  timeout_seconds: 900    # a CPU is slow

consolidate:
  agent: local            # with no consolidate.argv, it replies in JSON and needs no file tools
  mode: json
  timeout_seconds: 1800

agents:
  local:
    extract:
      argv: [llama-completion, -m, /path/to/model.gguf,
             -f, /dev/stdin,            # the prompt comes on stdin
             -jf, "{schema_file}",      # the reply is held to the schema of each call
             --jinja, -cnv, -st, --no-display-prompt, --no-escape,
             -c, 16384, -n, 4000, --temp, 0]
