// Written by `afterword install`, and removed by `afterword uninstall`.
import { spawn } from "node:child_process"

const HOOK_LINE = {{ line | json }}
const HOOK_SECONDS = {{ seconds | json }}

// Passes an event to afterword-hook. Resolves to its answer, or to {} if there is none in time. Never rejects.
function callHook(event, fields) {
  if (process.env.AFTERWORD_INTERNAL || !(event in HOOK_SECONDS)) return Promise.resolve({})
  let timer
  return new Promise((resolve, reject) => {
    const payload = JSON.stringify({ hook_event_name: event, ...fields })
    // In a process group of its own, the hook outlives a closed terminal, and can be ended with its shell.
    const hook = spawn("/bin/sh", ["-c", HOOK_LINE], { detached: true, stdio: ["pipe", "pipe", "ignore"] })
    const output = []
    hook.on("error", reject)
    hook.on("close", () => resolve(Buffer.concat(output).toString()))
    hook.stdout.on("data", (chunk) => output.push(chunk))
    hook.stdin.on("error", () => {}) // A program that is missing reads nothing.
    hook.stdin.end(payload)
    timer = setTimeout(() => {
      reject()
      hook.stdout.destroy()
      try {
        process.kill(-hook.pid, "SIGKILL")
      } catch {} // It has ended just now.
    }, HOOK_SECONDS[event] * 1000)
  })
    .then((text) => JSON.parse(text))
    .catch(() => null)
    .then((reply) => {
      clearTimeout(timer)
      const text = (value) => (typeof value === "string" && value) || undefined
      return {
        context: text(reply?.hookSpecificOutput?.additionalContext), // For the model.
        notice: text(reply?.systemMessage), // For the user.
        denial: text(reply?.hookSpecificOutput?.permissionDecisionReason), // Why the call must not run.
        sendBack: text(reply?.reason), // Why the agent must go on.
      }
    })
}
