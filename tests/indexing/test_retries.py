"""A parser that fails for a moment does not cost a file its place in the index."""

import time

import pytest

from postil.memory.index import retries
from postil.memory.workspace import snapshot
from postil.protocol.errors import Unreadable
from support.scene import TARIFF, eventually

GUIDE = "# Guide\n\nHow to price a parcel.\n"
SLOW_IMPORT = """
import sys, time

class Scanner:
    def find_spec(self, name, *_):
        if name in ("markdown_it", "tree_sitter_python"):
            time.sleep(2.5)

sys.meta_path.insert(0, Scanner())
"""
FAILING_JOB = """
import os, sys, time

if "postil.extractors.worker" in sys.orig_argv:
    from postil.extractors import recording

    def build_record(path, *arguments, real=recording.build_record, **options):
        if not options["without_grammar"]:
            {}
        return real(path, *arguments, **options)

    recording.build_record = build_record
"""


def index_with(scene, sitecustomize):
    scene.put({"sitecustomize.py": sitecustomize}, scene.base / "faults")
    return scene.run("index", env={"PYTHONPATH": str(scene.base / "faults")}).stdout


@pytest.fixture(autouse=True)
def project(scene):
    scene.configure("[index]\nparse_seconds = 2\n")
    scene.project({"guide.md": GUIDE, "a.py": TARIFF})


def test_loading_a_parser_does_not_count_against_a_file(scene):
    assert index_with(scene, SLOW_IMPORT) == "Indexed 2 files; 0 unchanged, 0 removed.\n"


@pytest.mark.parametrize("failure", ["time.sleep(600)", "os._exit(11)", "raise OSError"])
def test_a_failed_file_is_tried_again_by_the_next_command(scene, failure):
    assert "Skipped 2 files" in index_with(scene, FAILING_JOB.format(failure))
    assert "guide.md" in scene.run("query", "price a parcel").stdout
    assert "Skipped" not in scene.run("status").stdout


def test_a_file_that_keeps_failing_is_left_alone_for_a_while(scene, monkeypatch):
    for _ in range(2):
        index_with(scene, FAILING_JOB.format("raise OSError"))
    failed_at = time.time()
    client = scene.local(index=False)
    for seconds_later, skipped in [(1, 2), (2, 2), (61, 0)]:
        monkeypatch.setattr(time, "time", lambda now=failed_at + seconds_later: now)
        assert len(client.request("index_path", path=".")["skipped"]) == skipped


def test_the_wait_grows_to_a_day_and_ends_if_the_clock_is_set_back(monkeypatch):
    stamp, now = 0, time.time()
    for _ in range(10):
        stamp = retries.stamp_after_failure(stamp)
    for hours, is_due in [(23, False), (25, True), (-1, True)]:
        monkeypatch.setattr(time, "time", lambda then=now + 3600 * hours: then)
        assert retries.is_due(stamp) is is_due


def test_an_anchor_recovers_from_a_time_out(scene, monkeypatch):
    def time_out(*_):
        raise Unreadable("the parser took over 2 s (index.parse_seconds)")

    def state():
        return client.request("read_memory", ref=id)["note"]["anchors"][0]["state"]

    monkeypatch.setattr(snapshot, "_FIRST_RETRY_SECONDS", 0.05)
    id = scene.local({}).request("remember", title="Cents", body="Never floats.", symbols=["compute_tariff"])["id"]
    scene.put({"a.py": "import os\n" + TARIFF})
    client = scene.local()
    with monkeypatch.context() as patch:
        patch.setattr(client.memory.pool, "outline", time_out)
        assert state() == "unknown"
    eventually(state, "current")
