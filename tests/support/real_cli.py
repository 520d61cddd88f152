"""A pinned CLI, set up in the scratch home with a dummy key and a scripted model.

`cli.script` is a list of steps, one for each request; the last repeats. A step is a Response,
made by a method such as `says` or `calls`, or a function from the request to one.
"""

import json
import os
import subprocess

from tests.support.model_server import ModelServer, Response
from tests.support.world import REPOSITORY

PINNED_BIN = REPOSITORY / ".tools/node_modules/.bin"
INPUT_TOKENS, OUTPUT_TOKENS = 1000, 20


class RealCli:
    unattended = ()  # The flags with which a session may run commands and edit files unasked.
    leave_to_read = ()  # Those with which it may read its memory, if `install` cannot allow that.
    extract_bytes = 8000  # The most that a short session's request may have.

    def __init__(self, world):
        self.world = world
        self.requests = []
        self.script = [self.says("OK")]
        self.server = ModelServer(self._respond)
        (world.bin / self.name).symlink_to(PINNED_BIN / self.name)
        self.folder = world.home / f".{self.name}"
        self.folder.mkdir(exist_ok=True)
        os.environ["NODE_COMPILE_CACHE"] = str(PINNED_BIN.parents[1] / "node-cache")  # For a quicker start.
        self.set_up()

    def _respond(self, request):
        if self.model_path not in request.path or "count_tokens" in request.path:
            return Response(404, {})
        self.requests.append(request)
        step = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        return step(request) if callable(step) else step

    def answers(self, reply):
        return self.says(json.dumps(reply))

    def edits(self, path, content):
        """A new file, made with the host's own edit tool."""
        return self.writes(path, content)

    def forget_login(self):
        """Log out in a way that `doctor` can see without a request."""
        self.log_out()

    def refuses(self, status, message):
        return Response(status, {"type": "error", "error": {"code": status, "message": message}})

    def chat(self, prompt, *more):
        """One headless session of the user's. Returns the last request that it sent."""
        before = len(self.requests)
        env = os.environ | {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_CLI_NO_RELAUNCH": "true"}
        done = subprocess.run(
            [self.name, *self.headless(*more)],
            input=prompt,
            capture_output=True,
            text=True,
            env=env,
            timeout=90,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return [request for request in self.requests[before:] if not request.is_ours][-1]

    def update_settings(self, **settings):
        file = self.folder / "settings.json"
        file.write_text(json.dumps((json.loads(file.read_text()) if file.exists() else {}) | settings))
