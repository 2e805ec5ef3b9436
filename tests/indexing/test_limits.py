"""The limits that the page on indexing states, from both sides."""

import errno
import threading

import pytest
import watchfiles

from postil.extractors import recording
from postil.memory.index import indexer, watcher
from postil.protocol.errors import Unreadable
from postil.protocol.settings import IndexSettings
from support.scene import TARIFF, eventually

PADDING = "# padding\n" * 40


@pytest.mark.parametrize(
    ("name", "within", "beyond", "reason"),
    [
        ("a.txt", "word " * 26_214 + "ok", "word " * 26_214 + "ok!", "larger than 0.125 MB (index.max_file_mb)"),
        ("a.js", "a();" * 500, "a();" * 500 + "a", "minified code"),
        ("a.py", PADDING[:380] + "\0" * 20, PADDING[:379] + "\0" * 21, "binary content"),
    ],
    ids=["size", "line", "zeros"],
)
def test_a_file_at_a_limit_is_indexed_and_one_past_it_is_named(scene, name, within, beyond, reason):
    scene.configure("[index]\nmax_file_mb = 0.125\n")
    client = scene.local({f"within/{name}": within, f"beyond/{name}": beyond}, index=False)
    report = client.request("index_path", path=".")
    assert (report["indexed"], report["skipped"]) == (1, [{"path": f"beyond/{name}", "reason": reason}])


def test_too_many_symbols(monkeypatch):
    monkeypatch.setattr(recording, "MAX_CHUNKS", 8)
    assert len(recording.build_record("a.py", b"def f(): ...\n" * 3, IndexSettings()).entries) == 3
    with pytest.raises(Unreadable, match="4 or more symbols"):
        recording.build_record("a.py", b"def f(): ...\n" * 4, IndexSettings())


def test_a_changed_file_that_is_slow_to_index_is_left_out(scene, monkeypatch):
    client = scene.local({"a.py": TARIFF, "b.py": TARIFF})
    pool, may_parse = client.memory.pool, threading.Event()
    record = pool.record
    with monkeypatch.context() as patch:
        patch.setattr(indexer, "QUERY_WAIT_SECONDS", 0.05)
        patch.setattr(pool, "record", lambda *task: may_parse.wait() and record(*task))
        scene.put({"a.py": "\n" + TARIFF})
        answer = client.request("query_memory", query="compute_tariff")
        may_parse.set()
    assert ([hit["citation"] for hit in answer["hits"]], answer["partial"]) == (["b.py:1"], True)
    eventually(lambda: sorted(client.cited("compute_tariff")), ["a.py:2", "b.py:1"])


def test_file_events_are_tried_again_after_they_fail(scene, monkeypatch):
    def failing_once(*_, **__):
        monkeypatch.setattr(watchfiles, "watch", real)
        yield from ()
        raise OSError(errno.ENOSPC, "OS file watch limit reached")

    real = watchfiles.watch
    monkeypatch.setattr(watchfiles, "watch", failing_once)
    monkeypatch.setattr(watcher, "_RETRY_EVENTS_SECONDS", 0.5)
    scene.configure("[watch]\nreconcile_seconds = 3600\npoll_seconds = 3600\n")
    client = scene.local({"a.py": TARIFF}, long_lived=True)
    eventually(lambda: watchfiles.watch, real)
    scene.put({"a.py": TARIFF + "def more(): ...\n"})
    eventually(lambda: client.request("memory_status")["totals"]["symbols"], 2)
