{% include "call_hook.js" %}

{% include "pi/endpoint.js" %}

const OURS = "afterword"
const CHANGING_TOOLS = ["bash", "edit", "write"]

const textOf = (content) => (typeof content === "string" ? content : content.map((part) => part.text ?? "").join(""))
const message = (content) => ({ customType: OURS, content, display: false })

// Whether the model still sees a message of ours.
function hasMemory(ctx) {
  const branch = ctx.sessionManager.getBranch()
  const sinceCompaction = branch.slice(branch.findLastIndex((entry) => entry.type === "compaction") + 1)
  return sinceCompaction.some((entry) => entry.type === "custom_message" && entry.customType === OURS)
}

export default function (pi) {
  // A handler that throws would block the call.
  const on = (name, handle) => pi.on(name, (event, ctx) => handle(event, ctx).catch(() => undefined))
  const ask = (event, ctx, fields) =>
    callHook(event, {
      session_id: ctx.sessionManager.getSessionId(),
      transcript_path: ctx.sessionManager.getSessionFile(),
      cwd: ctx.cwd,
      unattended: !ctx.hasUI,
      ...fields,
    })
  const tell = (ctx, { context, notice }) => {
    if (context) pi.sendMessage(message(context), { triggerTurn: false })
    if (notice) ctx.ui.notify(notice, "info")
  }
  const start = async (ctx, source) => tell(ctx, await ask("SessionStart", ctx, { source }))
  let wasSentBack = false

  on("session_start", async (_, ctx) => {
    const isNew = !ctx.sessionManager.getEntries().some((entry) => entry.type === "message")
    if (isNew && !ctx.hasUI) pi.appendEntry(OURS, { headless: true })
    await start(ctx, hasMemory(ctx) ? "resume" : "startup")
  })
  on("session_tree", async (_, ctx) => void (hasMemory(ctx) || (await start(ctx, "clear"))))
  on("session_shutdown", async ({ reason }, ctx) => void (reason === "reload" || (await ask("SessionEnd", ctx))))

  // After a compaction within a run, pi stores our message only behind the next request, which needs it too.
  let awaited
  on("session_compact", async (_, ctx) => {
    const answer = await ask("SessionStart", ctx, { source: "compact" })
    awaited = answer.context
    tell(ctx, answer)
  })
  on("context", async ({ messages }) => {
    if (messages.some((each) => each.content === awaited)) awaited = undefined
    if (awaited) return { messages: [...messages, { role: "custom", timestamp: Date.now(), ...message(awaited) }] }
  })

  on("before_agent_start", async ({ prompt }, ctx) => {
    wasSentBack = false
    awaited = undefined
    const { context } = await ask("UserPromptSubmit", ctx, { prompt })
    if (context) return { message: message(context) }
  })
  on("agent_before_settle", async ({ entries, outcome }, ctx) => {
    const { sendBack } = await ask("Stop", ctx, { stop_hook_active: wasSentBack || outcome !== "completed" })
    if (!sendBack) return
    wasSentBack = true
    return { entries: [...entries, { type: "custom_message", ...message(sendBack) }], continue: true }
  })

  on("tool_call", async ({ toolName, input }, ctx) => {
    if (!CHANGING_TOOLS.includes(toolName)) return
    const { denial } = await ask("PreToolUse", ctx, { tool_name: toolName, tool_input: input })
    if (denial) return { block: true, reason: denial }
  })
  on("tool_result", async ({ toolName, input, content, isError }, ctx) => {
    if (![...CHANGING_TOOLS, "read"].includes(toolName)) return
    const call = { tool_name: toolName, tool_input: input, tool_response: textOf(content), is_error: isError }
    tell(ctx, await ask("PostToolUse", ctx, call))
  })

  // pi stores an extension's prompt and an expanded template as the user's words. These note what was typed.
  let inputs = [] // Those that pi has not stored yet, in the order in which it will.
  on("input", async ({ text, source, streamingBehavior }) => {
    const input = { text, typed: source === "extension" ? "" : text, isLate: streamingBehavior === "followUp" }
    inputs = streamingBehavior ? [...inputs, input].sort((a, b) => a.isLate - b.isLate) : [input, ...inputs]
  })
  on("agent_settled", async (_, ctx) => void (ctx.hasPendingMessages() || (inputs = [])))
  on("message_end", async ({ message }, ctx) => {
    if (message.role === "assistant") {
      const afterwordEndpoint = endpointOf(ctx.modelRegistry.find(message.provider, message.model) ?? ctx.model)
      return { message: { ...message, afterwordEndpoint } }
    }
    if (message.role !== "user") return
    const stored = textOf(message.content)
    const input = inputs.find(({ text }) => text === stored) ?? inputs.find(({ text }) => text.startsWith("/"))
    inputs = inputs.filter((each) => each !== input)
    if (input && input.typed !== stored) return { message: { ...message, afterwordTyped: input.typed } }
  })
}
