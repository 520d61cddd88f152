"""The pinned Copilot CLI, offline, with a provider of the user's own."""

import os

from tests.support.chat_cli import KEY, MODEL, ChatCli
from tests.support.real_cli import PINNED_BIN


class Copilot(ChatCli):
    name = "copilot"
    resume = ("--continue",)
    unattended = ("--allow-all-tools",)
    leave_to_read = ("--allow-all-tools", "--allow-all-paths")
    extract_bytes = 12_000  # Its own system prompt cannot be replaced.

    def set_up(self):
        os.environ.update(
            COPILOT_OFFLINE="true",
            COPILOT_PROVIDER_BASE_URL=self.base_url,
            COPILOT_PROVIDER_API_KEY=KEY,
            COPILOT_MODEL=MODEL,
            # It unpacks 235 MB there, so the tests share one copy.
            COPILOT_PKG_CACHE_HOME=str(PINNED_BIN.parents[1] / "copilot-cache"),
        )

    def headless(self, *more):
        return list(more)

    def runs(self, command):
        return self.calls("bash", command=command, description="Run")

    def reads(self, path):
        return self.calls("view", path=str(path))

    def writes(self, path, content):
        return self.calls("create", path=str(path), file_text=content)

    def delegates(self, prompt):
        about = {"name": "look", "description": "Look", "agent_type": "explore", "mode": "sync"}
        return [self.calls("task", prompt=prompt, **about)]

    def searches_by_mcp(self, query):
        return self.calls("afterword-search", query=query), ["--allow-tool=afterword"]

    def forget_login(self):
        del os.environ["COPILOT_PROVIDER_BASE_URL"]

    def hits_the_limit(self):
        """It does not try again if the pause is long."""
        return super().hits_the_limit(retry_after="3600")
