"""Writing transcripts in each tool's current format.

A turn is a string (typed by the user), `said(text)` or `ran(command, output, code)`.
"""

import hashlib
import json
import os
import re
import uuid
from datetime import UTC, datetime

from tests.support.opencode_sessions import OpenCode


def said(text):
    return {"said": text}


def ran(command, output="", code=0):
    return {"command": command, "output": output, "code": code}


class Session:
    def __init__(self, home, cwd, start, thread_id=None, headless=False):
        self.cwd, self.now, self.headless = str(cwd), start, headless
        self.thread_id = thread_id or str(uuid.uuid4())
        self.path = self.place(home)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.write(*self.header())

    def stamp(self):
        self.now += 1
        return datetime.fromtimestamp(self.now, UTC).isoformat()

    def header(self):
        return []

    def write(self, *records):
        with self.path.open("a") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)
        return self

    def add(self, *turns):
        return self.write(*(record for turn in turns for record in self.records(turn)))

    def records(self, turn):
        if isinstance(turn, str):
            return self.user(turn)
        return self.assistant(turn["said"]) if "said" in turn else self.call(**turn)


class Claude(Session):
    last_id = None  # The parent of the next record. Setting it to an earlier one is a rewind.

    def place(self, home):
        return home / ".claude/projects" / re.sub(r"\W", "-", self.cwd) / f"{self.thread_id}.jsonl"

    def record(self, kind, content, **more):
        parent, self.last_id = self.last_id, str(uuid.uuid4())
        return {
            "type": kind,
            "uuid": self.last_id,
            "parentUuid": parent,
            "sessionId": self.thread_id,
            "cwd": self.cwd,
            "timestamp": self.stamp(),
            "entrypoint": "sdk-cli" if self.headless else "cli",
            "message": {"role": kind, "content": content},
            **more,
        }

    def user(self, text):
        return [self.record("user", text)]

    def assistant(self, text):
        return [self.record("assistant", [{"type": "text", "text": text}])]

    def tool(self, name, arguments, output, failed=False, **more):
        call = str(uuid.uuid4())
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        return [
            self.record("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}]),
            self.record("user", [result], **more),
        ]

    def call(self, command, output, code):
        return self.tool(
            "Bash", {"command": command}, f"Exit code {code}\n{output}" if code else output, bool(code)
        )


class Codex(Session):
    def place(self, home):
        return home / ".codex/sessions/2026/01/02" / f"rollout-2026-01-02T10-00-00-{self.thread_id}.jsonl"

    def record(self, kind, **payload):
        return {"timestamp": self.stamp(), "type": kind, "payload": payload}

    def header(self):
        return [
            self.record(
                "session_meta", id=self.thread_id, cwd=self.cwd, source="exec" if self.headless else "cli"
            )
        ]

    def message(self, role, *texts):
        return self.record(
            "response_item", type="message", role=role, content=[{"text": text} for text in texts]
        )

    def event(self, **item):
        return self.record("event_msg", type="item_completed", item=item)

    def user(self, text):
        return [self.message("user", text), self.event(type="UserMessage", content=[{"text": text}])]

    def assistant(self, text):
        return [self.event(type="AgentMessage", content=[{"text": text}]), self.message("assistant", text)]

    def call(self, command, output, code):
        call = str(uuid.uuid4())
        return [
            self.record("response_item", type="custom_tool_call", name="exec", call_id=call, input="run()"),
            self.event(
                type="CommandExecution",
                command=["bash", "-lc", command],
                aggregated_output=output,
                exit_code=code,
            ),
            self.record(
                "response_item", type="custom_tool_call_output", call_id=call, output="Script completed"
            ),
        ]


class Gemini(Session):
    def place(self, home):
        folder = home / ".gemini/tmp" / hashlib.sha256(self.cwd.encode()).hexdigest()[:8]
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".project_root").write_text(self.cwd)
        return folder / "chats" / f"session-2026-01-02T10-00-{self.thread_id[:8]}.jsonl"

    def header(self):
        return [
            {
                "sessionId": self.thread_id,
                "projectHash": hashlib.sha256(self.cwd.encode()).hexdigest(),
                "kind": "main",
            }
        ]

    def record(self, kind, content, **more):
        return {"id": str(uuid.uuid4()), "timestamp": self.stamp(), "type": kind, "content": content, **more}

    def user(self, text):
        return [self.record("user", [{"text": text}])]

    def assistant(self, text):
        return [self.record("gemini", text)]

    def call(self, command, output, code):
        text = f"<untrusted_context>\nOutput: {output}\n" + f"Exit Code: {code}\n" * bool(code)
        result = [
            {
                "functionResponse": {
                    "response": {"output": text + "Process Group PGID: 7\n</untrusted_context>"}
                }
            }
        ]
        call = {"name": "run_shell_command", "args": {"command": command}}
        scheduled = self.record("gemini", "", toolCalls=[call | {"status": "scheduled"}])
        done = scheduled | {"toolCalls": [call | {"status": "success", "result": result}]}
        return [scheduled, done, self.record("user", result)]


class Pi(Session):
    last_id = None

    def place(self, home):
        return home / ".pi/agent/sessions" / re.sub(r"\W", "-", self.cwd) / f"1_{self.thread_id}.jsonl"

    def header(self):
        return [{"type": "session", "version": 3, "id": self.thread_id, "cwd": self.cwd}]

    def record(self, role, content, **more):
        parent, self.last_id = self.last_id, uuid.uuid4().hex[:8]
        return {
            "type": "message",
            "id": self.last_id,
            "parentId": parent,
            "timestamp": self.stamp(),
            "message": {"role": role, "content": content, **more},
        }

    def user(self, text):
        return [self.record("user", text)]

    def assistant(self, text):
        return [self.record("assistant", [{"type": "text", "text": text}])]

    def call(self, command, output, code):
        call = {
            "type": "toolCall",
            "id": str(uuid.uuid4()),
            "name": "bash",
            "arguments": {"command": command},
        }
        return [
            self.record("assistant", [call]),
            self.record("toolResult", output, toolCallId=call["id"], isError=bool(code)),
        ]


class Copilot(Session):
    def place(self, home):
        return home / ".copilot/session-state" / self.thread_id / "events.jsonl"

    def record(self, kind, /, **data):
        return {"type": kind, "data": data, "id": str(uuid.uuid4()), "timestamp": self.stamp()}

    def header(self):
        return [
            self.record("session.start", sessionId=self.thread_id, version=1, context={"cwd": self.cwd}),
            self.record("system.message", content="non-interactive mode" if self.headless else "Help."),
            self.record("session.usage_record", usage={"isByok": "COPILOT_PROVIDER_BASE_URL" in os.environ}),
        ]

    def user(self, text, **more):
        return [self.record("user.message", content=text, transformedContent=f"<now/>\n{text}", **more)]

    def assistant(self, text):
        return [self.record("assistant.message", content=text)]

    def tool(self, name, arguments, output, *between, **more):
        call = {"toolCallId": str(uuid.uuid4())}
        return [
            self.record("tool.execution_start", toolName=name, arguments=arguments, **call),
            *(self.record(kind, **data, **call) for kind, data in between),
            self.record("tool.execution_complete", result={"content": output}, **call, **more),
        ]

    def call(self, command, output, code):
        text = f"{output}\n<shellId: 0 completed with exit code {code}>"
        return self.tool("bash", {"command": command}, text, success=True, shellExecution={"exitCode": code})


FILE_WRITERS = {"claude": Claude, "codex": Codex, "gemini": Gemini, "copilot": Copilot, "pi": Pi}
WRITERS = FILE_WRITERS | {"opencode": OpenCode}
