"""What enters the index, and what the counts say."""

import os
import tempfile
import time
from pathlib import Path

import pytest

from postil.memory.index import sync
from postil.protocol.calls import Caller, Job
from postil.protocol.errors import Cancelled, NoProject, NotFound, OutsideProject, RootTooWide
from postil.protocol.methods.indexing import INDEX_PATH, IndexPath
from support.scene import TARIFF

CODE = "def helper(): ...\n"


def counts(client, path=".", **params):
    report = client.request("index_path", path=path, **params)
    return report["indexed"], report["unchanged"], report["removed"]


def indexed(client):
    return sorted(file["path"] for file in client.request("memory_status", limit=1000)["files"])


def partial(client):
    return client.request("query_memory", query="tariff")["partial"]


def test_only_observed_files_are_indexed_until_a_scan(scene):
    client = scene.local({"a.py": TARIFF, "b.py": CODE, ".gitignore": "out.py\n", "out.py": CODE}, index=False)
    assert (indexed(client), partial(client), scene.home.exists()) == ([], True, False)
    for path in ("a.py", "out.py", "missing.py"):
        client.notify("fs/observed", path=path)
    assert (client.cited("compute_tariff"), indexed(client), partial(client)) == (["a.py:1"], ["a.py"], True)
    assert counts(client) == (2, 1, 0)
    assert not partial(client)


def test_counts_follow_edits_and_deletions(scene):
    client = scene.local({"a.py": TARIFF, "src/b.py": CODE, "c.md": "# One\n\ntext\n", "d.png": "x"}, index=False)
    assert counts(client) == (3, 0, 0)
    assert client.request("memory_status")["totals"] == {"files": 3, "symbols": 2, "sections": 1, "skipped": 0}
    scene.put({"a.py": "\n" + TARIFF, "c.md": None})
    assert counts(client, "src") == (0, 1, 0)
    assert counts(client) == (1, 1, 1)
    assert [file["path"] for file in client.request("memory_status")["files"]] == ["a.py", "src/b.py"]
    assert counts(client, force=True) == (2, 0, 0)
    with pytest.raises(NotFound):
        counts(client, "c.md")


def test_writing_the_same_content_changes_nothing(scene):
    client = scene.local({"a.py": TARIFF})
    before = client.request("memory_status")
    scene.put({"a.py": TARIFF})
    client.notify("fs/observed", path="a.py", access="write")
    assert client.request("memory_status") == before
    assert counts(client) == (0, 1, 0)


def test_a_file_that_appears_unwatched_makes_the_index_partial(scene):
    client = scene.local({"a.py": TARIFF})
    scene.put({"new.py": CODE, "new.png": "x"})
    with client.memory.projects.using(str(scene.root)) as project:
        project.indexer.reconcile()
    assert partial(client)
    client.notify("fs/observed", path="new.py")
    assert not partial(client)


def test_git_says_what_is_ignored(scene):
    names = ["a.py", "out/b.py", "out/forced.py", "src/c.gen.py", "src/keep.gen.py", "build/d.py"]
    scene.project({".gitignore": "out/\n", "src/.gitignore": "*.gen.py\n!keep*\n", **dict.fromkeys(names, CODE)})
    scene.git("add", "-f", "out/forced.py")
    scene.put({".git/info/exclude": "mine.py\n", "mine.py": CODE, "untracked.py": CODE})
    client = scene.local()
    assert client.request("index_path", path=".")["skipped"] == []
    code = [path for path in indexed(client) if path.endswith(".py")]
    assert code == ["a.py", "build/d.py", "out/forced.py", "src/keep.gen.py", "untracked.py"]
    assert client.request("index_path", path="mine.py")["skipped"] == [{"path": "mine.py", "reason": "ignored by git"}]


def test_a_folder_with_only_ignored_files_says_so(scene):
    client = scene.local({".gitignore": "out/\n", "out/deep/a.py": CODE, "art/logo.png": "x"})
    (scene.root / "empty").mkdir()
    skipped = [client.request("index_path", path=path)["skipped"] for path in ("out", "art", "empty")]
    assert skipped == [[{"path": "out", "reason": "ignored by git"}], [], []]


def test_a_script_is_code_while_it_has_a_shebang(scene):
    script = f"#!/usr/bin/env python3\n{TARIFF}"
    client = scene.local({"bin/deploy": script, "bin/data": TARIFF, "bin/old.bak": script, "bin/tool": b"\x7fELF\0"})
    assert indexed(client) == ["bin/data", "bin/deploy", "bin/old.bak"]
    assert client.cited("compute_tariff") == ["bin/deploy:2"]
    scene.put({"bin/deploy": TARIFF, "bin/data": script})
    client.notify("fs/observed", path="bin/data", access="write")
    assert client.cited("compute_tariff") == ["bin/data:2"]


def test_without_git_a_marker_names_the_root_and_tool_folders_stay_out(scene):
    names = ["src/a.py", "node_modules/b.js", ".venv/c.py", "out/d.py"]
    scene.put({"pyproject.toml": "", ".gitignore": "out/\n", **dict.fromkeys(names, CODE)})
    client = scene.local(root=scene.root / "src")
    assert counts(client) == (3, 0, 0)
    assert indexed(client) == [".gitignore", "pyproject.toml", "src/a.py"]
    assert "dependency folder" in client.request("index_path", path="node_modules/b.js")["skipped"][0]["reason"]


def test_an_ignored_repository_is_only_a_project_of_its_own(scene):
    client = scene.local({"a.py": CODE})
    scene.put({".git/info/exclude": "chart.js\n"})
    inner = scene.project({"b.py": TARIFF}, scene.root / "chart.js")
    assert counts(client) == (0, 1, 0)
    with pytest.raises(OutsideProject):
        counts(client, "chart.js/b.py")
    client.notify("fs/observed", path="chart.js/b.py")
    assert client.cited("compute_tariff") == []
    assert client.cited("compute_tariff", _meta={"root": str(inner)}) == ["b.py:1"]


def test_each_worktree_has_its_own_index(scene):
    client = scene.local({"a.py": TARIFF})
    scene.git("worktree", "add", "-q", str(scene.base / "other"))
    scene.put({"a.py": "\n" + TARIFF}, scene.base / "other")
    other = scene.local(root=scene.base / "other")
    assert counts(other) == (1, 0, 0)
    assert (client.cited("compute_tariff"), other.cited("compute_tariff")) == (["a.py:1"], ["a.py:2"])


@pytest.mark.parametrize("root", [Path.home(), Path(os.path.abspath(os.sep)), Path(tempfile.gettempdir())])
def test_wide_folders_are_not_scanned(scene, root):
    with pytest.raises(RootTooWide):
        counts(scene.local(root=root), watch=True)
    assert not scene.home.exists()


def test_a_missing_root_is_refused_before_anything_is_written(scene):
    with pytest.raises(NoProject):
        counts(scene.local(), watch=True)
    assert list(scene.base.iterdir()) == []


def test_a_scan_that_is_cancelled_within_its_last_files_is_not_taken_for_whole(scene, monkeypatch):
    monkeypatch.setattr(sync, "CORES", 1)
    client = scene.local({f"m{number:02}.py": CODE for number in range(36)}, index=False)
    job, record = Job(), client.memory.pool.record

    def cancel_before_the_last(path, data, settings):
        if path == "m33.py":
            time.sleep(0.02)  # The scan is then waiting for this group, and has made its last check.
            job.cancelled.set()
        return record(path, data, settings)

    monkeypatch.setattr(sync, "_MAX_GROUP_FILES", 4)
    monkeypatch.setattr(client.memory.pool, "record", cancel_before_the_last)
    with pytest.raises(Cancelled):
        client.memory.perform(INDEX_PATH, IndexPath(path="."), Caller(root=str(client.root)), job)
    assert client.request("query_memory", query="helper")["partial"]
