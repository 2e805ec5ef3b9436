"""The index is disposable: damage rebuilds it, and other processes do not."""

import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from postil.protocol.errors import Busy, StorageFailed
from postil.store import database
from postil.store.index.index import FILE_NAME
from support.scene import TARIFF, eventually

FILES = {"a.py": TARIFF, "b.py": "def helper(): ...\n"}
DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "truncated": lambda path: os.truncate(path, 20_000),
    "garbage": lambda path: path.write_bytes(b"garbage!" * 30_000),
    "schema": lambda path: path.write_bytes(path.read_bytes().replace(b"TABLE entries", b"\xff\xfeBLE entries")),
    "torn": lambda path: path.write_bytes(path.read_bytes()[:8192] + b"garbage!" * 30_000),
}
posix = pytest.mark.skipif(os.name != "posix", reason="Windows does not let an open file go")


def index_file(scene):
    return next(scene.home.rglob(FILE_NAME))


def state(client):
    return client.cited("compute_tariff"), client.cited("helper"), client.request("memory_status")["partial"]


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_between_runs(scene, damage):
    scene.local(FILES).memory.close()
    DAMAGE[damage](index_file(scene))
    scene.configure("[watch]\nenabled = false\n")
    client = scene.local(long_lived=True)
    eventually(lambda: state(client), (["a.py:1"], ["b.py:1"], False))


@posix
@pytest.mark.parametrize("damage", ["deleted", "truncated", "garbage"])
def test_damage_under_a_running_sidecar(scene, damage):
    scene.local(FILES).memory.close()
    sidecar = scene.sidecar()
    assert sidecar.cited("compute_tariff") == ["a.py:1"]
    DAMAGE[damage](index_file(scene))
    scene.put({"a.py": "\n" + TARIFF})
    sidecar.notify("fs/observed", path="a.py")
    eventually(lambda: state(sidecar), (["a.py:2"], ["b.py:1"], False))


def test_files_seen_just_before_an_exit_are_indexed_by_the_next_server(scene):
    scene.project(FILES | {"unseen.py": "UNSEEN = 1\n"})
    first = scene.sidecar()
    for path in FILES:
        first.notify("fs/observed", path=path)
    first.close()
    second = scene.sidecar()
    eventually(lambda: {file["path"] for file in second.request("memory_status")["files"]}, set(FILES))


def test_busy_is_not_damaged(scene, monkeypatch):
    scene.local(FILES).memory.close()
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.05)
    client = scene.local()
    scene.put({"c.py": "C = 1\n"})
    with closing(sqlite3.connect(index_file(scene))) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(Busy):
            client.request("index_path", path=".")
        assert client.cited("compute_tariff") == ["a.py:1"]
    report = client.request("index_path", path=".")
    assert (report["indexed"], report["unchanged"]) == (1, 2)


def test_two_processes_index_one_project_at_once(scene):
    scene.project({f"m{number}.py": f"def step_{number}(): ...\n" for number in range(300)})
    with ThreadPoolExecutor() as threads:
        runs = list(threads.map(scene.run, ["index", "index"]))
    assert [(run.returncode, run.stderr) for run in runs] == [(0, "")] * 2
    client = scene.local()
    assert client.request("memory_status")["totals"] == {"files": 300, "symbols": 300, "sections": 0, "skipped": 0}
    assert client.cited("step_77") == ["m77.py:1"]


def test_a_home_that_cannot_be_written_is_named(scene):
    scene.home.write_text("a file, which stops even root")
    client = scene.local(FILES, index=False)
    with pytest.raises(StorageFailed, match="cannot be written"):
        client.request("index_path", path=".")
    client.notify("fs/observed", path="a.py")
    assert "STORAGE_FAILED" in client.request("query_memory", query="tariff")["text"]
