"""A scripted model on loopback. It knows HTTP; the wire formats are in real_clis.py and chat_cli.py."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import zstandard


@dataclass
class Request:
    path: str
    raw: bytes

    @property
    def text(self):
        return self.raw.decode()

    @property
    def is_ours(self):
        return b"You maintain a developer" in self.raw

    @property
    def body(self):
        return json.loads(self.raw)


@dataclass
class Response:
    """A JSON body, or a stream of events that ends or stalls."""

    status: int = 200
    body: dict | None = None
    events: list = field(default_factory=list)
    stalls: bool = False
    pause: float = 0  # Seconds before each event.
    headers: dict = field(default_factory=dict)


class ModelServer(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, respond):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.pages = {}  # What a GET of each path gives.
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


def _framed(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def do_GET(self):
        missing = Response(426 if self.headers.get("upgrade") else 404, {})
        self._send(self.server.pages.get(self.path.partition("?")[0], missing))

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        if self.headers.get("content-encoding") == "zstd":
            raw = zstandard.ZstdDecompressor().decompressobj().decompress(raw)
        self._send(self.server.respond(Request(self.path, raw)))

    def _send(self, response):
        is_stream = response.body is None
        headers = {
            "content-type": "text/event-stream" if is_stream else "application/json",
            "connection": "close",
        }
        with suppress(OSError):
            self.send_response(response.status)
            for name, value in (headers | response.headers).items():
                self.send_header(name, value)
            self.end_headers()
            for event in response.events:
                self.server.closing.wait(response.pause)
                self.wfile.write(_framed(event).encode())
            if not is_stream:
                self.wfile.write(json.dumps(response.body).encode())
            self.wfile.flush()
        if response.stalls:
            self.server.closing.wait()
