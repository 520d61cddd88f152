"""Both versions of the real OpenCode. Each npm package names its binary `opencode`."""

import json
import os
import shutil

from tests.support.chat_cli import KEY, MODEL, ChatCli
from tests.support.real_cli import PINNED_BIN


class OpenCode(ChatCli):
    name = "opencode"
    package = "opencode-ai"
    resume = ("--continue",)
    left_out = (
        # It has no write mode.
        "test_a_transcript_becomes_a_published_memory",
        "test_the_agent_cannot_write_or_read_outside_its_folder_whatever_the_user_allows",
        "test_a_data_folder_with_awkward_characters_keeps_the_confinement",
        "test_being_offline_is_a_free_wait_in_write_mode_too",
        "test_a_launch_whose_whole_cost_does_not_fit_the_budget_is_not_started",
        # A start costs seconds, so tests/hosts/opencode/ shows these in fewer.
        "test_the_users_hooks_and_mcp_servers_do_not_start",
        "test_json_mode_needs_no_file_tools",
        "test_calls_are_stopped_and_bring_entries_and_the_next_prompt_brings_changes",
        "test_an_edit_is_stopped_and_a_turn_that_edited_is_sent_back_once",
        "test_a_real_session_reads_as_if_we_had_said_nothing",
        "test_each_real_cli_gets_an_answer_from_the_registered_server",
        "test_doctor_names_each_problem_with_its_fix_and_spends_nothing",
        # These too. It asks before its file tool reads memory, and names no flag that it refuses.
        "test_a_session_can_read_what_the_preamble_points_to",
        "test_a_confining_flag_that_the_cli_does_not_know_stops_the_job",
        # Its recipe has no optional flag, and no effort to set.
        "test_an_optional_flag_that_the_cli_does_not_know_is_left_out",
        "test_both_stages_think_little_and_at_the_plain_rate",
    )

    def set_up(self):
        link = self.world.bin / self.name
        link.unlink()
        link.symlink_to(PINNED_BIN.parent / self.package / "bin/opencode.exe")
        self.folder.rmdir()
        self.folder = self.world.home / ".config/opencode"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.database = self.world.home / ".local/share/opencode/opencode.db"
        options = {"baseURL": self.base_url, "apiKey": KEY}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": options,
            "models": {MODEL: {}, "other": {}},
        }
        self.update_settings(model=f"mock/{MODEL}", provider={"mock": provider})
        # Without its list of all vendors' models, their plugins and the compiler, it starts twice as fast.
        (self.folder / "models.json").write_text("{}")
        os.environ.update(
            OPENCODE_MODELS_PATH=str(self.folder / "models.json"),
            OPENCODE_DISABLE_DEFAULT_PLUGINS="1",
            BUN_JSC_useDFGJIT="0",
            OPENCODE_DISABLE_MODELS_FETCH="1",
            OPENCODE_DISABLE_AUTOUPDATE="1",
            OPENCODE_DISABLE_FFF="1",
            npm_config_offline="true",  # Or version 1 waits for a package that plugins might want.
        )

    def update_settings(self, **settings):
        file = self.folder / "opencode.json"
        file.write_text(json.dumps((json.loads(file.read_text()) if file.exists() else {}) | settings))

    def chat(self, prompt, *more):
        # A run that ends while it tries to install that package leaves a lock, which costs the next a minute.
        shutil.rmtree(self.world.home / ".local/state/opencode/locks", ignore_errors=True)
        return super().chat(prompt, *more)

    def headless(self, *more):
        return ["run", "--title", "Chat", *more]

    def runs(self, command):
        return self.calls("bash", command=command, description="Run it")

    def reads(self, path):
        return self.calls("read", filePath=str(path))

    def writes(self, path, content):
        return self.calls("write", filePath=str(path), content=content)

    def delegates(self, prompt):
        return [self.calls("task", description="Look", prompt=prompt, subagent_type="general")]

    def searches_by_mcp(self, query):
        return self.calls("afterword_search", query=query), []


class OpenCode2(OpenCode):
    package = "@opencode/cli"

    def headless(self, *more):
        return super().headless("--standalone", *more)

    def runs(self, command):
        return self.calls("shell", command=command)

    def reads(self, path):
        return self.calls("read", path=str(path))

    def writes(self, path, content):
        return self.calls("write", path=str(path), content=content)

    def delegates(self, prompt):
        return [self.calls("subagent", description="Look", prompt=prompt, agent="general")]

    def searches_by_mcp(self, query):
        return self.calls(
            "execute", code=f"return await tools.afterword.search({json.dumps({'query': query})})"
        ), []
