"""`postil mcp` as a process."""

import json
import os
import subprocess
import sys

import psutil
import pytest
from mcp import Client, StdioServerParameters

from postil.server.rpc.frames import MAX_FRAME_BYTES
from support.scene import TARIFF, eventually
from support.sidecar import POSTIL, TIMEOUT

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
LAUNCHER = "import subprocess, sys; subprocess.call(sys.argv[1:])"


@pytest.mark.asyncio
@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
async def test_it_indexes_the_hosts_project_unasked_and_closes_its_session(scene, mode, version):
    user = scene.local({"src/prices.py": TARIFF}, index=False)
    user.request("add_rule", kind="never", text="Push to main")
    env, cwd = {"POSTIL_HOME": str(scene.home)}, scene.root / "src"
    if mode == "legacy":
        env, cwd = env | {"CLAUDE_PROJECT_DIR": str(scene.root)}, scene.project(root=scene.base / "other")
    server = StdioServerParameters(command=POSTIL[0], args=[*POSTIL[1:], "mcp"], env=env, cwd=cwd)
    async with Client(server, mode=mode) as client:
        assert client.protocol_version == version
        assert "NEVER: Push to main" in client.instructions
        eventually(lambda: user.cited("compute_tariff"), ["src/prices.py:1"])
        assert "src/prices.py:1" in (await client.call_tool("query_memory", {"query": "tariff"})).content[0].text
    (session,) = user.request("session/list")["sessions"]
    assert session["ended_at"]


@pytest.mark.parametrize("ending", ["input ends", "client dies"])
def test_it_prints_only_protocol_and_exits_with_its_parsers(scene, ending):
    scene.project({"prices.py": TARIFF})
    command = [sys.executable, "-c", LAUNCHER, *POSTIL, "-C", str(scene.root), "mcp"]
    env = {**os.environ, "POSTIL_HOME": str(scene.home)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, text=True) as client:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=client.stdin, flush=True)

        send(id=1, method="initialize", params=HELLO)
        assert json.loads(client.stdout.readline())["result"]["serverInfo"]["name"] == "postil"
        send(method="notifications/initialized")
        send(id=2, method="tools/call", params={"name": "index_path", "arguments": {"path": ".", "force": True}})
        assert json.loads(client.stdout.readline())["result"]["isError"] is False
        family = psutil.Process(client.pid).children(recursive=True)
        assert len(family) > 1
        if ending == "input ends":
            client.stdin.close()
        else:
            client.kill()
        client.wait(TIMEOUT)
        eventually(lambda: [process for process in family if is_alive(process)], [])
        assert client.stdout.read() == ""


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_bad_lines_cost_one_error_each_and_the_server_goes_on(scene):
    scene.project({"prices.py": TARIFF})
    future = {"_meta": {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}}
    requests = [
        ("server/discover", future),
        ("initialize", HELLO | {"protocolVersion": "2099-01-01"}),
        ("prompts/list", {}),
        ("tools/call", {"name": "query_memory", "arguments": 3}),
        ("ping", None),
    ]
    lines = ["{", "", "[1]", "x" * (MAX_FRAME_BYTES + 5), '{"jsonrpc": "2.0", "method": "notifications/other"}']
    lines += [json.dumps({"id": id, "method": name, "params": params}) for id, (name, params) in enumerate(requests)]
    replies = [json.loads(line) for line in scene.run("mcp", input="\r\n".join(lines)).stdout.splitlines()]
    assert [reply["error"]["code"] for reply in replies if reply["id"] is None] == [-32700, -32600, -32700]
    by_id = {reply["id"]: reply for reply in replies}
    assert [by_id[id]["error"]["code"] for id in (0, 2, 3)] == [-32022, -32601, -32602]
    assert by_id[1]["result"]["protocolVersion"] == "2025-11-25"
    assert by_id[4]["result"] == {}


def test_a_malformed_request_is_refused_under_its_id_if_it_has_one(scene):
    scene.project({"prices.py": TARIFF})
    messages = [{"id": 3, "method": 5}, {"id": 1.5, "method": "ping"}, {"id": True, "method": "ping"}]
    done = scene.run("mcp", input="".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages))
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(reply["id"], reply["error"]["code"]) for reply in replies] == [(3, -32600), (None, -32600), (None, -32600)]


def test_calls_sent_just_before_the_end_of_input_are_carried_out(scene):
    user = scene.local({"prices.py": TARIFF}, index=False)
    titles = ["Cents only", "Five zones", "Heavy parcels"]
    calls = [{"name": "remember", "arguments": {"title": t, "body": t, "files": ["prices.py:1"]}} for t in titles]
    lines = [json.dumps({"id": id, "method": "tools/call", "params": call}) for id, call in enumerate(calls)]
    assert len(scene.run("mcp", input="\n".join(lines)).stdout.splitlines()) == 3
    assert sorted(hit["title"] for hit in user.hits("", type="note")) == titles
