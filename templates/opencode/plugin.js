{% include "call_hook.js" %}

import { homedir } from "node:os"
import { resolve } from "node:path"

const TOOLS = new Set(["bash", "shell", "read", "edit", "multiedit", "write", "patch", "apply_patch"])
const DATA = resolve(process.env.XDG_DATA_HOME || `${homedir()}/.local/share`, "opencode")
const DATABASE = resolve(DATA, process.env.OPENCODE_DB || "opencode.db")

// No fault of ours may reach OpenCode, which would fail the user's turn with it.
const quietly = (work) => async (...values) => {
  try {
    return await work(...values)
  } catch {}
}

// What both versions tell the hook.
// `describe` gives a session's { parentID, directory, isHeadless, showNotice }.
function track(describe) {
  const sessions = new Map() // Those that have been active in this process, each as a promise.
  const turnEnds = new Set()

  async function load(id) {
    const { parentID, directory, isHeadless, showNotice } = await describe(id)
    const address = `${DATABASE}#${id}`
    const own = { session_id: id, transcript_path: address, cwd: directory, unattended: !showNotice }
    const fields = parentID ? { ...(await sessionOf(parentID)).fields, agent_id: id } : own
    return { fields, isHeadless, showNotice, isSubagent: Boolean(parentID), source: "startup" }
  }

  function sessionOf(id) {
    if (!sessions.has(id)) {
      sessions.set(id, load(id))
      sessions.get(id).catch(() => sessions.delete(id))
    }
    return sessions.get(id)
  }

  async function start({ fields, isSubagent, source, showNotice }) {
    const event = isSubagent ? "SubagentStart" : "SessionStart"
    const { context, notice } = await callHook(event, { ...fields, source })
    if (notice && showNotice) void quietly(showNotice)(notice)
    return context
  }

  // Memory goes into the system prompt, which is not stored. So no /undo or fork loses or doubles it.
  async function memory(id) {
    const session = await sessionOf(id)
    return (session.memory ??= start(session))
  }

  async function aboutCall(event, id, tool, input, output) {
    if (!TOOLS.has(tool)) return {}
    const { fields } = await sessionOf(id)
    return callHook(event, { ...fields, tool_name: tool, tool_input: input, tool_response: output })
  }

  async function endTurn(id, sendBack) {
    const session = await sessions.get(id)
    if (!session || session.isSubagent) return
    // `opencode run` exits with the turn, so a further request would be paid for and cut off.
    const mustEnd = Boolean(!sendBack || session.wasSentBack || session.isHeadless)
    const reply = await callHook("Stop", { ...session.fields, stop_hook_active: mustEnd })
    session.wasSentBack = !mustEnd && Boolean(reply.sendBack)
    if (session.wasSentBack) await sendBack(reply.sendBack)
  }

  return {
    memory: quietly(memory),
    prompt: quietly(async (id, prompt) => {
      const session = await sessionOf(id)
      await memory(id)
      if (session.isSubagent) return
      session.wasSentBack = false
      return (await callHook("UserPromptSubmit", { ...session.fields, prompt })).context
    }),
    denial: quietly(async (id, tool, input) => (await aboutCall("PreToolUse", id, tool, input)).denial),
    reminder: quietly(async (id, tool, input, output, hasFailed) => {
      const event = hasFailed ? "PostToolUseFailure" : "PostToolUse"
      return (await aboutCall(event, id, tool, input, output)).context
    }),
    compacted: quietly(async (id) => {
      const session = await sessions.get(id)
      if (session && !session.isSubagent) Object.assign(session, { memory: undefined, source: "compact" })
    }),
    // `sendBack` is left out for a turn that failed, or that the user stopped.
    turnEnded(id, sendBack) {
      const ending = quietly(endTurn)(id, sendBack).then(() => turnEnds.delete(ending))
      turnEnds.add(ending)
    },
    // OpenCode has no event for the end of a session, so they all end with the process.
    close: quietly(async () => {
      await Promise.all(turnEnds)
      const own = (await Promise.all(sessions.values())).filter((session) => !session.isSubagent)
      await Promise.all(own.map((session) => callHook("SessionEnd", session.fields)))
    }),
  }
}

// OpenCode 1
async function server({ client }) {
  const answers = new Map() // Each session's latest message from the model.
  const afterword = track(async (id) => {
    const { parentID, directory, permission } = (await client.session.get({ path: { id } })).data
    const isHeadless = permission?.some((rule) => rule.permission === "question" && rule.action === "deny")
    const showNotice = (message) => client.tui.showToast({ body: { message, variant: "info" } })
    return { parentID, directory, isHeadless, showNotice: isHeadless ? undefined : showNotice }
  })

  function sendBackTo(id) {
    const { finish, error, agent, providerID, modelID, variant } = answers.get(id) ?? {}
    if (finish !== "stop" || error) return
    return (text) => {
      const parts = [{ type: "text", text, synthetic: true }]
      const body = { agent, model: { providerID, modelID }, variant, parts }
      return client.session.promptAsync({ path: { id }, body })
    }
  }

  return {
    "experimental.chat.system.transform": quietly(async ({ sessionID }, { system }) => {
      const memory = sessionID && (await afterword.memory(sessionID))
      // Some models refuse a second system message.
      if (memory) system.push([system.pop(), memory].filter(Boolean).join("\n\n"))
    }),
    "command.execute.before": quietly(async (input, { parts }) => {
      const afterwordTyped = `/${input.command} ${input.arguments}`.trim()
      const expansion = parts.find((part) => part.type === "text")
      if (expansion) expansion.metadata = { ...expansion.metadata, afterwordTyped }
    }),
    "chat.message": quietly(async ({ sessionID }, { message, parts }) => {
      if (parts.every((part) => part.synthetic)) return
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const text = await afterword.prompt(sessionID, typed.map((part) => part.text).join("\n"))
      const id = `${parts.at(-1).id}a` // It sorts just behind the last part.
      if (text) parts.push({ id, messageID: message.id, sessionID, type: "text", synthetic: true, text })
    }),
    "tool.execute.before": async (call, output) => {
      const denial = await afterword.denial(call?.sessionID, call?.tool, output?.args)
      if (denial) throw new Error(denial)
    },
    "tool.execute.after": quietly(async ({ sessionID, tool, args }, result) => {
      const exit = result.metadata?.exit // It is null for a command that was stopped.
      const hasFailed = exit !== undefined && exit !== 0
      const text = await afterword.reminder(sessionID, tool, args, result.output, hasFailed)
      if (text) result.output += `\n${text}`
    }),
    event: quietly(async ({ event: { type, properties } }) => {
      const { sessionID, info } = properties
      if (type === "message.updated" && info.role === "assistant") answers.set(info.sessionID, info)
      if (type === "session.compacted") await afterword.compacted(sessionID)
      if (type === "session.idle" && answers.has(sessionID)) {
        afterword.turnEnded(sessionID, sendBackTo(sessionID))
        answers.delete(sessionID)
      }
    }),
    dispose: afterword.close,
  }
}

// OpenCode 2
async function setup(ctx) {
  if (!ctx.session) return // Version 1 calls this too, with less to offer.
  const afterword = track(async (sessionID) => {
    const { parentID, location } = await ctx.session.get({ sessionID })
    return { parentID, directory: location.directory }
  })

  const onRequest = async ({ sessionID, system }) => {
    const text = await afterword.memory(sessionID)
    if (text) system.push({ type: "text", text })
  }
  const onPrompt = async ({ sessionID, prompt }) => {
    const text = await afterword.prompt(sessionID, prompt.text)
    if (text) await ctx.session.synthetic({ sessionID, text, resume: false })
  }
  const beforeCall = async (call) => {
    const denial = await afterword.denial(call?.sessionID, call?.tool, call?.input)
    if (denial) throw new Error(denial)
  }
  const afterCall = async (call) => {
    if (call.status !== "completed") return
    const { content = [], metadata } = call.result
    const parts = typeof content === "string" ? [{ type: "text", text: content }] : content
    const output = parts.map((part) => part.text).join("\n")
    const hasFailed = Boolean(metadata?.exit)
    const text = await afterword.reminder(call.sessionID, call.tool, call.input, output, hasFailed)
    if (text) call.result = { ...call.result, content: [...parts, { type: "text", text }] }
  }
  const follow = async () => {
    for await (const { type, data } of ctx.event.subscribe()) {
      const sessionID = data?.sessionID
      if (type === "session.compaction.ended") await afterword.compacted(sessionID)
      if (type === "session.execution.succeeded") {
        afterword.turnEnded(sessionID, (text) => ctx.session.synthetic({ sessionID, text, resume: true }))
      } else if (type === "session.execution.failed" || type === "session.execution.interrupted") {
        afterword.turnEnded(sessionID)
      }
    }
  }

  await ctx.session.hook("context", quietly(onRequest))
  await ctx.session.hook("prompt", quietly(onPrompt))
  await ctx.tool.hook("execute.before", beforeCall)
  await ctx.tool.hook("execute.after", quietly(afterCall))
  void quietly(follow)()
  return afterword.close
}

export default { id: "afterword", server, setup: quietly(setup) }
