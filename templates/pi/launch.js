// The only extension of a launch. It confines the file tools, bounds the cost, and keeps a tally for the driver.
{% include "pi/endpoint.js" %}
import { lstatSync, realpathSync, writeFileSync, writeSync } from "node:fs"
import { dirname, relative, resolve, sep } from "node:path"

const TOOLS = {{ tools | json }}
const TALLY_FILE = {{ tally_file | json }}
const ENDPOINT = {{ endpoint | json }}
const MAX_ANSWERS = {{ max_answers }}
// pi rewrites these in a path, so it would open another file than the one that was checked.
const REWRITTEN = /^[~@]|^file:|[^\S ]/

function isInside(root, path) {
  let existing = path
  while (!lstatSync(existing, { throwIfNoEntry: false })) existing = dirname(existing)
  return (realpathSync(existing) + sep).startsWith(root + sep) // A dangling link throws, which blocks too.
}

export default function (pi) {
  const tally = { answers: 0, tokens: 0, error: null }

  pi.on("session_start", (_, ctx) => {
    if (ENDPOINT && endpointOf(ctx.model) !== ENDPOINT) {
      writeSync(2, "The session reached its model at another address, which an extension may have set.\n")
      process.exit(1)
    }
    pi.setActiveTools(TOOLS)
  })
  pi.on("session_before_compact", () => ({ cancel: true })) // It would be paid for, and lose part of the input.

  pi.on("tool_call", ({ toolName, input }, ctx) => {
    const root = realpathSync(ctx.cwd)
    const given = input.path ?? "."
    const path = resolve(root, given)
    if (!TOOLS.includes(toolName) || REWRITTEN.test(given) || !isInside(root, path)) {
      return { block: true, reason: "Only files in the working directory may be used." }
    }
    input.path = `./${relative(root, path)}`
  })

  pi.on("message_end", ({ message }, ctx) => {
    if (message.role !== "assistant" || tally.answers > MAX_ANSWERS) return
    tally.tokens += message.usage?.totalTokens ?? 0
    tally.error = message.stopReason === "error" ? message.errorMessage : null
    tally.answers += tally.error ? 0 : 1
    if (tally.answers > MAX_ANSWERS) {
      tally.error = `it was stopped after ${MAX_ANSWERS} steps`
      ctx.abort()
    }
    writeFileSync(TALLY_FILE, JSON.stringify(tally))
  })
}
