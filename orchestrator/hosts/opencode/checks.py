"""What `doctor` checks of OpenCode."""

import os
from collections.abc import Iterator

from orchestrator.hosts.checks import Checks, Finding
from orchestrator.hosts.opencode.database import session_ids
from orchestrator.hosts.opencode.driver import OTHER_AGENT, why_not_launched


class OpenCodeChecks(Checks):
    def of_program(self) -> Iterator[Finding]:
        if reason := why_not_launched(self.ask("--version")[1]):
            yield self.finding("launch", reason, OTHER_AGENT if self.is_launched else None)
            return
        yield self.login_finding("that of each session's provider, which may bill per token (not verified)")
        yield self.finding("sandbox", "it is given no tools")

    def of_hooks(self, *, are_enabled: bool) -> Iterator[Finding]:
        if os.environ.get("OPENCODE_PURE", "").lower() in ("1", "true"):
            yield self.finding("plugins", "switched off by OPENCODE_PURE", "Unset OPENCODE_PURE.")
        assert self.agent.transcripts
        home = self.agent.transcripts.folder()
        for file in (file for pattern in self.agent.transcripts.globs for file in home.glob(pattern)):
            try:
                session_ids(str(file))
            except OSError as error:
                yield self.finding("sessions", f"{file} cannot be read", f"{error.strerror}.")
