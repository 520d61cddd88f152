"""A password in the address of a git remote is used, and not copied."""

import base64
import gzip
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from orchestrator.sync.exchange import normalized
from tests.support.machines import Machine, everything_on
from tests.support.world import files_holding, git

PASSWORD = "hunter2hunter2"


@pytest.fixture
def origin(remote):
    """The remote over HTTP, for those who have the password."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            path, _, query = self.path.partition("?")
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if (
                self.headers["Authorization"]
                != f"Basic {base64.b64encode(f'me:{PASSWORD}'.encode()).decode()}"
            ):
                self.wfile.write(b"HTTP/1.0 401 No\r\nWWW-Authenticate: Basic\r\n\r\n")
                return
            env = os.environ | {
                "GIT_PROJECT_ROOT": str(remote.parent),
                "GIT_HTTP_EXPORT_ALL": "1",
                "REMOTE_USER": "me",
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            }
            done = subprocess.run(["git", "http-backend"], input=body, env=env, capture_output=True)
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + done.stdout)

        do_GET = do_POST

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://me:{PASSWORD}@127.0.0.1:{server.server_port}/{remote.name}"
        server.shutdown()


def test_syncing_through_the_origin_stores_no_password(world, remote, origin):
    me = Machine(world.folder / "me", "me@example.com", origin)
    for rule, address in (("First.", ["origin"]), ("Second.", []), ("Third.", ["origin"])):
        me.json("remember", rule)
        assert me.json("sync", *address)["sent"] == 1
        assert rule in everything_on(remote)
    assert files_holding(me.data, PASSWORD) == []


def test_a_typed_password_is_said_to_be_stored_and_stays_on_this_machine(world, remote, origin):
    me, backup = Machine(world.folder / "me", "me@example.com", "git@example.com:shop"), world.tmp / "backup"
    me.json("remember", "First.")
    first = me.afterword("sync", origin)
    assert "is stored" in first.err
    me.json("backup", backup)
    assert PASSWORD.encode() not in gzip.decompress(backup.read_bytes())

    me.json("restore", backup, "--yes")
    me.json("remember", "Second.")
    assert me.json("sync")["sent"] == 1
    shown = [first, *(me.afterword(command) for command in ("view", "log", "status"))]
    assert PASSWORD not in str(shown)
    assert {file.name for file in files_holding(me.data, PASSWORD)} <= {"afterword.db", "afterword.db-wal"}

    git(me.project, "remote", "add", "memory", origin)
    assert "is stored" not in me.afterword("sync").err
    assert files_holding(me.data, PASSWORD) == []


@pytest.mark.parametrize("form", ["http://{}@{}", "http://me:%24{}@{}", "http://me:no@{1}?k={0}"])
def test_no_output_shows_a_token_wherever_it_stands_in_the_address(world, origin, form):
    me = Machine(world.folder / "me", "me@example.com", "git@example.com:shop")
    failed = me.afterword("sync", form.format(PASSWORD, origin.partition("@")[2]))
    assert ("127.0.0.1" in failed.out, "127.0.0.1" in failed.err) == (True, True)
    assert PASSWORD not in str(failed)


@pytest.mark.parametrize("url", ["https://me:p@w@example.com/shop", "https://example.com/shop.git?token=pw"])
def test_no_password_goes_into_the_name_of_a_branch(url):
    assert normalized(url) == "example.com/shop"
