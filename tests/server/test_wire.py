"""Whatever is sent, a request gets exactly one answer and the sidecar goes on serving."""

import io
import json
import re
from contextlib import ExitStack

import pytest

from postil.server.rpc.frames import MAX_FRAME_BYTES, BadFrame, read_frames
from support.scene import TARIFF, Scene
from support.sidecar import RpcError


def body(method="memory_status", **fields):
    return json.dumps({"jsonrpc": "2.0", "id": "x", "method": method, **fields}).encode()


def frame(data, header=b"Content-Length: %d", error=0):
    return header % (len(data) + error) + b"\r\n\r\n" + data


def call(method, params):
    return frame(body(method, params=params))


@pytest.fixture(scope="module")
def sidecar(tmp_path_factory):
    with ExitStack() as stack:
        scene = Scene(tmp_path_factory.mktemp("wire").resolve(), stack, None)
        scene.project({"tariff.py": TARIFF})
        yield scene.sidecar()


OK = [("x", None)]
CASES = {
    "bad JSON": (frame(body()[:-1]), [("x", -32700)]),
    "bad UTF-8": (frame(body(params="?").replace(b"?", b"\xff")), [("x", -32700)]),
    "NaN": (call("query_memory", {"limit": float("nan")}), [("x", -32700)]),
    "deep nesting": (frame(b"[" * 200_000), [(None, -32700)]),
    "empty body": (frame(b""), [(None, -32700)]),
    "half an emoji": (call("query_memory", {"query": "\ud83d"}), OK),
    "lower-case header": (frame(body(), b"content-length:%d"), OK),
    "more headers": (frame(body(), b"Content-Length: %d\r\nContent-Type: application/json"), OK),
    "no length": (b"Content-Type: application/json\r\n\r\n" + body(), [("x", -32700)]),
    "no header": (body() + b"\n", [("x", -32700)]),
    "negative length": (frame(body(), error=-999), [("x", -32700)]),
    "short length": (frame(body(), error=-5), [("x", -32700)]),
    "long length": (frame(body(), error=500), [("x", -32700)]),
    "huge length": (frame(body(), error=10**12), [("x", -32700)]),
    "batch": (frame(b"[%b]" % body()), [(None, -32600)]),
    "object as id": (frame(body(id={})), [(None, -32600)]),
    "no method": (frame(body(None)), [("x", -32600)]),
    "no params": (frame(body()), OK),
    "missing param": (frame(body("index_path")), [("x", -32602)]),
    "list as params": (call("query_memory", ["a"]), [("x", -32602)]),
    "wrong type": (call("query_memory", {"limit": "a"}), [("x", -32602)]),
    "unknown param": (call("query_memory", {"qeury": "a"}), [("x", -32602)]),
    "bad _meta": (call("query_memory", {"_meta": {"root": 3}}), [("x", -32602)]),
    "nested jsonrpc": (call("query_memory", {"_meta": {"jsonrpc": "2.0", "id": 1}}), OK),
    "missing path": (call("index_path", {"path": "nowhere"}), [("x", -32803)]),
    "unknown method": (frame(body("nonsense")), [("x", -32601)]),
    "unknown command": (call("workspace/executeCommand", {"command": "a"}), [("x", -32601)]),
    "notification with an id": (call("initialized", {}), [("x", -32601)]),
    "bad standard params": (call("initialize", {"capabilities": 3}), [("x", -32602)]),
    "no standard params": (frame(body("initialize")), [("x", -32602)]),
    "request with an error": (frame(body("initialize", error={"code": 1, "message": ""})), [("x", -32602)]),
    "unknown notification": (frame(b'{"method": "nonsense"}'), []),
    "bad notification": (frame(b'{"method": "fs/observed", "params": {"path": 3}}'), []),
    "bad standard notification": (frame(b'{"method": "textDocument/didOpen", "params": {}}'), []),
    "stray response": (frame(b'{"id": 7, "result": 3}'), []),
}


@pytest.mark.parametrize("case", CASES)
def test_exactly_one_answer(sidecar, case):
    data, expected = CASES[case]
    sidecar.write(data)
    marker = sidecar.ask("memory_status")
    heard = [sidecar.receive() for _ in range(len(expected) + 1)]
    last = sidecar.ask("memory_status")
    assert sidecar.receive()["id"] == last
    answers = [message for message in heard if message["id"] != marker]
    assert [(answer["id"], answer.get("error", {}).get("code")) for answer in answers] == expected
    assert all(re.match(r"\[[A-Z_]+\] ", answer["error"]["message"]) for answer in answers if "error" in answer)


@pytest.mark.parametrize("size", [1, 2, 7, 1000])
def test_frames_may_be_split_anywhere(size):
    data = frame(body()) + frame(body(), error=500) + frame(body()) + body() + b"\n" + frame(body(), error=10**12)
    data += frame(body())
    pieces = (data[start : start + size] for start in range(0, len(data), size))
    frames = [None if isinstance(got, BadFrame) else got for got in read_frames(lambda _: next(pieces, b""))]
    assert frames == [body(), None, body(), None, None, body()]


def test_the_largest_frame_is_read_and_one_byte_more_is_refused():
    largest = body().ljust(MAX_FRAME_BYTES)
    read, refused, after = read_frames(io.BytesIO(frame(largest) + frame(largest + b" ") + frame(body())).read)
    assert (len(read), "at most 64 MB" in refused.problem, after) == (64 << 20, True, body())


def test_before_initialize_and_after_shutdown(scene):
    root = scene.project({"tariff.py": TARIFF})
    sidecar = scene.sidecar(initialize=False)
    sidecar.notify("textDocument/didClose", textDocument={"uri": "file:///a.py"})
    with pytest.raises(RpcError, match="NO_PROJECT"):
        sidecar.request("memory_status")
    sidecar.request("initialize", capabilities={}, rootUri="untitled:nothing")
    earlier = sidecar.ask("memory_status", _meta={"root": str(root)})
    assert sidecar.request("shutdown") is None
    with pytest.raises(RpcError, match="SHUT_DOWN"):
        sidecar.request("memory_status")
    sidecar.notify("exit")
    assert sidecar.result(earlier)["root"] == str(root)
    assert sidecar.process.wait(60) == 0
    assert sidecar.heard == []


def test_a_request_sees_the_notifications_before_it_in_each_project(scene):
    sidecar = scene.sidecar(None)
    asked = []
    for number in range(16):
        root = scene.base / f"project {number}"
        scene.put({"go.mod": "", "a.py": "\n" * number + TARIFF}, root)
        sidecar.notify("fs/observed", path=str(root / "a.py"))
        asked.append(sidecar.ask("query_memory", query="compute_tariff", _meta={"root": str(root)}))
        hits = sidecar.result(asked[-1])["hits"]
        assert [hit["citation"] for hit in hits] == [f"a.py:{number + 1}"]
    assert sidecar.cited("compute_tariff", _meta={"root": str(scene.base / "project 0")}) == ["a.py:1"]


def test_a_project_cannot_shadow_our_imports(scene):
    trap = "raise SystemExit('shadowed')\n"
    scene.project({"tariff.py": TARIFF, **{f"{name}.py": trap for name in ("json", "numpy", "msgspec", "postil")}})
    sidecar = scene.sidecar(cwd=scene.root)
    assert sidecar.request("index_path", path=".")["indexed"] == 5
