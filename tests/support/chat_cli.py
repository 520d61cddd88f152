"""A pinned CLI whose model speaks OpenAI's chat completions."""

import json
import uuid

from tests.support.model_server import Response
from tests.support.real_cli import INPUT_TOKENS, OUTPUT_TOKENS, RealCli

KEY = "dummy-key-for-the-scripted-model"
MODEL = "scripted"
USAGE = {
    "prompt_tokens": INPUT_TOKENS,
    "completion_tokens": OUTPUT_TOKENS,
    "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
}


class ChatCli(RealCli):
    """A subclass gives `name`, `resume`, `set_up` and `headless`, and `runs`, `reads` and `writes`."""

    model_path = "/chat/completions"

    @property
    def base_url(self):
        return f"{self.server.url}/v1"

    def _streams(self, delta, finish_reason):
        head = {"id": uuid.uuid4().hex, "object": "chat.completion.chunk", "created": 0, "model": MODEL}
        opening = {"index": 0, "delta": {"role": "assistant"} | delta, "finish_reason": None}
        closing = {"index": 0, "delta": {}, "finish_reason": finish_reason}
        return Response(
            events=[head | {"choices": [opening]}, head | {"choices": [closing], "usage": USAGE}, "[DONE]"]
        )

    def says(self, text):
        return self._streams({"content": text}, "stop")

    def calls(self, tool, /, **arguments):
        function = {"name": tool, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "function", "function": function}
        return self._streams({"tool_calls": [call]}, "tool_calls")

    def stalls(self):
        return Response(events=self.says("Well").events[:1], stalls=True)

    def hits_the_limit(self, retry_after="0"):
        """These CLIs try again several times, so the pause that they are told to make is short."""
        error = {"type": "rate_limit_error", "code": "rate_limit_exceeded", "message": "Rate limit reached."}
        return Response(429, {"error": error}, headers={"retry-after": retry_after})

    def log_out(self):
        error = {"type": "invalid_request_error", "code": "invalid_api_key", "message": "Incorrect API key."}
        self.script = [Response(401, {"error": error})]

    def tools(self, request):
        return [tool["function"]["name"] for tool in request.body.get("tools") or []]
