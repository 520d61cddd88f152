"""The pinned CLIs of the shipped hosts, and the wire formats of their models."""

import base64
import json
import os
import shlex
import shutil
import uuid
from datetime import UTC, datetime

import pytest

from tests.support.copilot_cli import Copilot
from tests.support.model_server import Response
from tests.support.opencode_cli import OpenCode
from tests.support.pi_cli import Pi
from tests.support.real_cli import INPUT_TOKENS, OUTPUT_TOKENS, PINNED_BIN, RealCli


def require_pinned_clis():
    if not (PINNED_BIN / "claude").exists() or not shutil.which("node"):
        pytest.skip("the real CLIs are not installed; install Node.js and run `make test`")


class Claude(RealCli):
    name = "claude"
    model_path = "/v1/messages"
    resume = ("--continue",)
    unattended = ("--allowedTools=Bash,Write,Read,Agent",)

    def headless(self, *more):
        return ["-p", "--permission-mode", "default", *more]

    def runs(self, command):
        return self.calls("Bash", command=command)

    def searches_by_mcp(self, query):
        return self.calls("mcp__afterword__search", query=query), ["--allowedTools=mcp__afterword__search"]

    def set_up(self):
        os.environ.update(
            ANTHROPIC_BASE_URL=self.server.url,
            ANTHROPIC_API_KEY="dummy-key-for-the-scripted-model",
            CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
            DISABLE_AUTOUPDATER="1",
        )

    def log_out(self):
        del os.environ["ANTHROPIC_API_KEY"]

    def _message(self, blocks, stop):
        usage = {"input_tokens": INPUT_TOKENS, "output_tokens": 1}
        message = {
            "id": f"msg_{uuid.uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "model": "scripted",
        }
        events = [{"type": "message_start", "message": message | {"content": [], "usage": usage}}]
        for index, (start, delta) in enumerate(blocks):
            events += [
                {"type": "content_block_start", "index": index, "content_block": start},
                {"type": "content_block_delta", "index": index, "delta": delta},
                {"type": "content_block_stop", "index": index},
            ]
        ending = {
            "type": "message_delta",
            "delta": {"stop_reason": stop},
            "usage": {"output_tokens": OUTPUT_TOKENS},
        }
        return Response(events=[*events, ending, {"type": "message_stop"}])

    def says(self, text):
        return self._message(
            [({"type": "text", "text": ""}, {"type": "text_delta", "text": text})], "end_turn"
        )

    def calls(self, name, **arguments):
        start = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": name, "input": {}}
        return self._message(
            [(start, {"type": "input_json_delta", "partial_json": json.dumps(arguments)})], "tool_use"
        )

    def answers(self, reply):
        def step(request):
            has_schema = "StructuredOutput" in self.tools(request)
            return self.calls("StructuredOutput", **reply) if has_schema else self.says(json.dumps(reply))

        return step

    def writes(self, path, content):
        return self.calls("Write", file_path=str(path), content=content)

    def reads(self, path):
        return self.calls("Read", file_path=str(path))

    def delegates(self, task):
        return [self.calls("Agent", description="Task", prompt=task, subagent_type="general-purpose")]

    def stalls(self):
        return Response(events=self.says("Well").events[:3], stalls=True)

    def hits_the_limit(self):
        error = {"type": "error", "error": {"type": "rate_limit_error", "message": "Limit reached"}}
        return Response(429, error, headers={"retry-after": "3600"})

    def tools(self, request):
        return [tool["name"] for tool in request.body.get("tools", [])]


class Codex(RealCli):
    name = "codex"
    model_path = "/responses"
    resume = ("resume", "--last")
    unattended = ("--sandbox", "danger-full-access")

    def headless(self, *more):
        return ["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", *more, "-"]

    def set_up(self):
        os.environ["CODEX_API_KEY"] = "dummy-key-for-the-scripted-model"
        self.configure()

    def configure(self, more="", plugins=False):
        (self.folder / "config.toml").write_text(
            f'openai_base_url = "{self.server.url}/v1"\nchatgpt_base_url = "{self.server.url}"\n'
            "check_for_update_on_startup = false\nanalytics.enabled = false\nfeedback.enabled = false\n"
            f"features.plugins = {json.dumps(plugins)}\nfeatures.apps = false\n{more}"
        )

    def retry_less(self):
        """Only a provider of the user's own can be told so. The built-in one takes half a minute."""
        self.configure(
            f'model_provider = "own"\n[model_providers.own]\nname = "own"\n'
            f'base_url = "{self.server.url}/v1"\n'
            "request_max_retries = 0\nstream_max_retries = 0\n"
        )

    def log_in_with_chatgpt(self):
        del os.environ["CODEX_API_KEY"]
        account = {"chatgpt_plan_type": "plus", "chatgpt_account_id": "dummy"}
        claims = json.dumps({"exp": 2**32, "https://api.openai.com/auth": account}).encode()
        token = f"e30.{base64.urlsafe_b64encode(claims).decode().rstrip('=')}.dummy"
        tokens = {"id_token": token, "access_token": token, "refresh_token": "dummy", "account_id": "dummy"}
        login = {"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": datetime.now(UTC).isoformat()}
        (self.folder / "auth.json").write_text(json.dumps(login))

    def log_out(self):
        del os.environ["CODEX_API_KEY"]
        self.script = [Response(401, {"error": {"message": "Missing bearer"}})]

    def _item(self, **item):
        usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "total_tokens": 0}
        response = {"id": f"resp_{uuid.uuid4().hex}"}
        return Response(
            events=[
                {"type": "response.created", "response": response},
                {"type": "response.output_item.done", "item": item},
                {"type": "response.completed", "response": response | {"usage": usage}},
            ]
        )

    def says(self, text):
        content = [{"type": "output_text", "text": text}]
        return self._item(type="message", role="assistant", id=f"msg_{uuid.uuid4().hex}", content=content)

    def _calls(self, tool, text=None, **arguments):
        script = f"text(await tools.{tool}({json.dumps(text or arguments)}));"
        return self._item(
            type="custom_tool_call", name="exec", call_id=f"call_{uuid.uuid4().hex}", input=script
        )

    def runs(self, command):
        return self._calls("exec_command", cmd=command)

    def searches_by_mcp(self, query):
        return self._calls("mcp__afterword__search", query=query), [
            "-c",
            "mcp_servers.afterword.required=true",
        ]

    def writes(self, path, content):
        folder, file = shlex.quote(os.path.dirname(path) or "."), shlex.quote(str(path))
        return self.runs(f"/bin/mkdir -p {folder}; printf %s {shlex.quote(content)} > {file}")

    def reads(self, path):
        return self.runs(f"/bin/cat {shlex.quote(str(path))}")

    def edits(self, path, content):
        return self._calls("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{content}*** End Patch")

    def delegates(self, task):
        spawn = {"task_name": "task", "message": task, "fork_turns": "none"}
        return [
            self._item(
                type="function_call",
                namespace="collaboration",
                name=name,
                arguments=json.dumps(arguments),
                call_id=f"call_{uuid.uuid4().hex}",
            )
            for name, arguments in (("spawn_agent", spawn), ("wait_agent", {"timeout_ms": 30_000}))
        ]

    def stalls(self):
        return Response(events=self.says("Well").events[:1], stalls=True)

    def hits_the_limit(self):
        return Response(429, {"error": {"type": "usage_limit_reached", "plan_type": "plus"}})

    def tools(self, request):
        added = [item["tools"] for item in request.body["input"] if item.get("type") == "additional_tools"]
        return [tool.get("name") for tools in (request.body.get("tools") or [], *added) for tool in tools]


class Gemini(RealCli):
    name = "gemini"
    model_path = ":streamGenerateContent"
    resume = ("--resume", "latest")
    unattended = ("--approval-mode", "yolo")

    def headless(self, *more):
        return ["-m", "flash", *more]

    def runs(self, command):
        return self.calls("run_shell_command", command=command)

    def searches_by_mcp(self, query):
        return self.calls("mcp_afterword_search", query=query), ["--approval-mode", "yolo"]

    def set_up(self):
        os.environ.update(
            GOOGLE_GEMINI_BASE_URL=self.server.url, GEMINI_API_KEY="dummy-key-for-the-scripted-model"
        )
        self.update_settings(
            security={"auth": {"selectedType": "gemini-api-key"}},
            privacy={"usageStatisticsEnabled": False},
            general={"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        )

    def log_out(self):
        del os.environ["GEMINI_API_KEY"]

    def _part(self, part, **ending):
        usage = {"promptTokenCount": INPUT_TOKENS, "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS}
        candidate = {"content": {"role": "model", "parts": [part]}, **ending}
        return [{"candidates": [candidate], "usageMetadata": usage}]

    def says(self, text):
        return Response(events=self._part({"text": text}, finishReason="STOP"))

    def calls(self, name, **arguments):
        return Response(
            events=self._part({"functionCall": {"name": name, "args": arguments}}, finishReason="STOP")
        )

    def writes(self, path, content):
        return self.calls("write_file", file_path=str(path), content=content)

    def reads(self, path):
        return self.calls("read_file", file_path=str(path))

    def stalls(self):
        return Response(events=self._part({"text": "Well"}), stalls=True)

    def hits_the_limit(self):
        failure = {
            "@type": "type.googleapis.com/google.rpc.QuotaFailure",
            "violations": [{"quotaId": "RequestsPerDay"}],
        }
        error = {
            "code": 429,
            "message": "Quota exceeded",
            "status": "RESOURCE_EXHAUSTED",
            "details": [failure],
        }
        return Response(429, {"error": error})

    def tools(self, request):
        return [
            tool["name"] for group in request.body.get("tools", []) for tool in group["functionDeclarations"]
        ]


REAL_CLIS = {
    "claude": Claude,
    "codex": Codex,
    "gemini": Gemini,
    "opencode": OpenCode,
    "copilot": Copilot,
    "pi": Pi,
}
