"""What `postil panel` lets in."""

import json
import signal
import socket

import psutil
import pytest

from panel.browsing import serve_panel
from postil.protocol.operations import OPERATIONS
from postil.server.http.app import MAX_BODY_BYTES

LISTING = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "query_memory"})


@pytest.fixture
def panel(scene):
    with serve_panel(scene.project({"a.py": "def first():\n    pass\n"}), scene.home) as panel:
        yield panel


def test_only_its_own_page_with_the_token_gets_in(panel):
    port = panel.address.split(":")[1]
    assert panel.send(LISTING, Origin=f"http://{panel.address}")[0] == 200
    assert panel.send(LISTING, Host=f"localhost:{port}")[0] == 200
    for token in ("", "Bearer ", "Bearer é", f"Bearer {panel.token}x", panel.token):
        assert panel.send(LISTING, Authorization=token)[0] == 401
    for origin in ("null", "http://site.test", "http://127.0.0.1:1"):
        assert panel.send(LISTING, Origin=origin)[0] == 403
    for host in (f"site.test:{port}", "localhost.site.test", f"127.0.0.1:{port}@site.test"):
        assert panel.send(LISTING, Host=host)[0] == panel.send(path="/", Host=host)[0] == 403

    status, headers, page = panel.send(path="/", Authorization="")
    assert (status, panel.token.encode() in page) == (200, False)
    assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    assert panel.send(path="/../package.json")[0] == 404
    listening = [each for each in psutil.Process(panel.process.pid).net_connections() if each.status == "LISTEN"]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]

    too_long = b" " * (MAX_BODY_BYTES + 1)
    assert panel.send(too_long)[0] == panel.send(iter([too_long]))[0] == 413
    for body in (b"{", b'"\xff"', b"[]", b'{"method": 1}', b'{"method": "a", "params": ' + b"[" * 100_000):
        assert panel.send(body)[0] == 400

    panel.process.send_signal(signal.SIGINT)
    assert panel.process.wait() == 0


def test_a_call_is_the_users_on_the_project_of_the_launch(scene, panel):
    other = scene.project({"b.py": "def second():\n    pass\n"}, scene.base / "other")
    saved = panel.call("remember", title="Mine", body="Here.", _meta={"root": str(other), "session": "s"})["result"]
    assert scene.local().request("read_memory", ref=saved["id"])["note"]["author"] == "user"
    assert panel.call("index_path", path=str(other))["error"]["message"].startswith("[OUTSIDE_PROJECT]")
    for name in ("panel/tasks", *(name for name, each in OPERATIONS.items() if each.audience == "host")):
        assert panel.call(name)["error"]["code"] == -32601


def test_a_port_that_is_taken_is_named(scene):
    scene.project()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = scene.run("panel", "--no-open", "--port", str(port))
    assert (done.returncode, done.stdout) == (1, "")
    assert f"Port {port} cannot be used" in done.stderr
