"""The pinned pi."""

import json
import os

from tests.support.chat_cli import KEY, MODEL, ChatCli


class Pi(ChatCli):
    name = "pi"
    resume = ("--continue",)
    unattended = ()

    def set_up(self):
        self.folder /= "agent"
        self.folder.mkdir(exist_ok=True)
        os.environ.update(PI_OFFLINE="1", SCRIPTED_KEY=KEY)
        provider = {"baseUrl": self.base_url, "api": "openai-completions", "apiKey": "$SCRIPTED_KEY"}
        models = {"providers": {"mock": provider | {"models": [{"id": MODEL, "reasoning": True}]}}}
        (self.folder / "models.json").write_text(json.dumps(models))
        self.update_settings(defaultProvider="mock", defaultModel=MODEL, retry={"baseDelayMs": 1})

    def log_out(self):
        del os.environ["SCRIPTED_KEY"]

    def headless(self, *more):
        return ["-p", *more]

    def add_extension(self, name, body):
        (self.folder / "extensions").mkdir(exist_ok=True)
        (self.folder / f"extensions/{name}.js").write_text(f"export default async function (pi) {{ {body} }}")

    def runs(self, command):
        return self.calls("bash", command=command)

    def reads(self, path):
        return self.calls("read", path=str(path))

    def writes(self, path, content):
        return self.calls("write", path=str(path), content=content)

    edits = writes

    def searches_by_mcp(self, query):
        return self.calls("mcp__afterword__search", query=query), []
