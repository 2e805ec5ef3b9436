"""Each way into Postil once, as real processes."""

import json
import os
import subprocess
import threading

from support.hooks import Host
from support.scene import TARIFF
from support.sidecar import POSTIL, TIMEOUT


def output_of(done):
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.replace("\\", "/")


def test_query(shop):
    assert output_of(shop.run("query", "compute_tariff")).startswith("Shop/Rates.py:1")


def test_a_note_reaches_a_hook(shop):
    output_of(shop.run("note", "add", "Tariffs round 到分", "Never truncate them.", "--file", "Shop/Rates.py"))
    assert "Tariffs round 到分" in Host(shop).after("Read", file_path=str(shop.root / "Shop/Rates.py"))


def test_serve(shop):
    sidecar = shop.sidecar()
    sidecar.request("index_path", path=".")
    assert sidecar.cited("compute_tariff") == ["Shop/Rates.py:1"]
    shop.put({"Shop/Rates.py": f"\n\n{TARIFF}"})
    assert sidecar.cited("compute_tariff") == ["Shop/Rates.py:3"]


def test_mcp(shop):
    environment = {**os.environ, "POSTIL_HOME": str(shop.home)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*POSTIL, "mcp"], cwd=shop.root, env=environment, **pipes) as server:
        watchdog = threading.Timer(5 * TIMEOUT, server.kill)
        watchdog.daemon = True
        watchdog.start()

        def ask(method, **params):
            request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
            server.stdin.write(json.dumps(request).encode() + b"\n")
            server.stdin.flush()
            return json.loads(server.stdout.readline())["result"]

        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "test", "version": "1"})
        indexed = ask("tools/call", name="index_path", arguments={"path": "."})
        found = ask("tools/call", name="query_memory", arguments={"query": "compute_tariff"})
    assert not indexed.get("isError")
    assert "Shop/Rates.py:1" in found["content"][0]["text"]
    assert server.returncode == 0


def test_check(shop):
    shop.project({"docs/guide.md": "# Guide\r\n\r\nCall `compute_tariff` to price a parcel.\r\n"})
    shop.put({"Shop/Rates.py": TARIFF.replace("compute_tariff", "price_parcel")})
    shop.commit()
    done = shop.run("check")
    assert done.returncode == 1
    assert "docs/guide.md:3" in done.stdout.replace("\\", "/")
    assert "compute_tariff" in done.stdout


def test_backup(shop):
    shop.local().request("edit_memory_page", command="create", path="deploy.md", file_text="Slowly.\n")
    output_of(shop.run("backup", str(shop.base / "copy")))
    assert [page.read_text() for page in (shop.base / "copy").rglob("deploy.md")] == ["Slowly.\n"]
