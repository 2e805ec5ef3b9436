"""Watch mode. These look at the status, since a query would mend a stale file by itself."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from postil.memory.index import watcher
from postil.memory.workspace.listing import list_folders
from support.scene import TARIFF, eventually

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify and names that are not UTF-8")


@pytest.fixture(autouse=True)
def events_only(scene):
    scene.configure("[watch]\nreconcile_seconds = 3600\npoll_seconds = 0.05\n")


def watching(scene, files):
    client = scene.local(files, long_lived=True, index=False)
    client.request("index_path", path=".", watch=True)
    return client


def comes_to_hold(client, *paths):
    def indexed():
        return {file["path"] for file in client.request("memory_status", limit=1000)["files"]}

    eventually(indexed, set(paths))


def symbols(client):
    return client.request("memory_status")["totals"]["symbols"]


def inodes_watched():
    lines = []
    for path in Path("/proc/self/fdinfo").iterdir():
        with suppress(OSError):
            lines += path.read_text().splitlines()
    return {int(line.split()[2].removeprefix("ino:"), 16) for line in lines if line.startswith("inotify")}


def test_observed_files_stay_fresh_without_a_watch(scene):
    client = scene.local({"src/a.py": TARIFF}, long_lived=True, index=False)
    client.notify("fs/observed", path="src/a.py")
    comes_to_hold(client, "src/a.py")
    scene.put({"src/b.py": TARIFF, "src/a.py": TARIFF + "def more(): ...\n"})
    eventually(lambda: symbols(client), 2)
    comes_to_hold(client, "src/a.py")


def test_new_filled_and_renamed_folders(scene):
    client = watching(scene, {"a.py": TARIFF})
    (scene.root / "empty").mkdir()
    scene.put({"new/deep/b.py": TARIFF})
    comes_to_hold(client, "a.py", "new/deep/b.py")
    scene.put({"empty/c.py": TARIFF})
    comes_to_hold(client, "a.py", "new/deep/b.py", "empty/c.py")
    (scene.root / "new").rename(scene.root / "moved")
    comes_to_hold(client, "a.py", "moved/deep/b.py", "empty/c.py")
    scene.put({"moved/deep/d.py": TARIFF, "a.py": None})
    comes_to_hold(client, "moved/deep/b.py", "moved/deep/d.py", "empty/c.py")


def test_many_folders_are_shared_among_streams(scene, monkeypatch):
    monkeypatch.setattr(watcher, "_FOLDERS_PER_STREAM", 2)
    paths = [f"part{number}/a.py" for number in range(6)]
    client = watching(scene, dict.fromkeys(paths, TARIFF))
    for count, path in enumerate(paths, len(paths) + 1):
        scene.put({path: TARIFF + "def more(): ...\n"})
        eventually(lambda: symbols(client), count)


def test_checkouts(scene):
    many = [f"part{number}/deep/a.py" for number in range(60)]
    scene.project(dict.fromkeys(many, TARIFF))
    client = watching(scene, {**dict.fromkeys(many), "b.py": TARIFF})
    scene.git("checkout", "-q", "HEAD~")
    comes_to_hold(client, *many)
    scene.git("checkout", "-q", "main")
    comes_to_hold(client, "b.py")


def test_a_changed_ignore_file(scene):
    client = watching(scene, {"a.py": TARIFF})
    scene.put({"out/b.py": TARIFF})
    comes_to_hold(client, "a.py", "out/b.py")
    scene.put({".gitignore": "out/\n"})
    comes_to_hold(client, ".gitignore", "a.py")
    scene.put({".gitignore": ""})
    comes_to_hold(client, ".gitignore", "a.py", "out/b.py")


@pytest.mark.skipif(os.name != "posix", reason="Windows does not let a watched folder go")
@pytest.mark.parametrize("remove", [shutil.rmtree, lambda root: root.rename(root.with_name("old"))], ids=["rm", "mv"])
def test_a_root_that_vanishes_and_returns(scene, remove):
    client = watching(scene, {"a.py": TARIFF})
    scene.put({"b.py": TARIFF})
    comes_to_hold(client, "a.py", "b.py")
    remove(scene.root)
    scene.project({"c.py": TARIFF})
    comes_to_hold(client, "c.py")
    scene.put({"d.py": TARIFF})
    comes_to_hold(client, "c.py", "d.py")


@linux
def test_names_that_are_not_utf8(scene):
    client = watching(scene, {"a.py": TARIFF, os.fsdecode(b"caf\xe9/a.py"): TARIFF})
    scene.put({"b.py": TARIFF})
    comes_to_hold(client, "a.py", "b.py")
    scene.put({os.fsdecode(b"caf\xe9.py"): TARIFF, "c.py": TARIFF})
    comes_to_hold(client, "a.py", "b.py", "c.py")


def test_polling_by_setting(scene):
    scene.configure("[watch]\npolling = true\npoll_seconds = 0.05\nreconcile_seconds = 3600\n")
    client = watching(scene, {"a.py": TARIFF})
    scene.put({"new/b.py": TARIFF, "a.py": None})
    comes_to_hold(client, "new/b.py")


@linux
def test_ignored_folders_are_not_watched(scene):
    scene.project({".gitignore": "node_modules/\n", "node_modules/x/a.js": "", "src/a.py": TARIFF})
    scene.put({".git/info/exclude": "mine/\n", "mine/a.py": TARIFF})
    watching(scene, {})
    folders = {path.stat().st_ino: path for path in [scene.root, *scene.root.rglob("*")] if path.is_dir()}
    eventually(lambda: {folders[i] for i in inodes_watched() & folders.keys()}, {scene.root, scene.root / "src"})


def test_a_watch_outlives_the_sidecar_until_it_is_stopped(scene):
    scene.local({"a.py": TARIFF}).request("index_path", path=".", watch=True)
    scene.put({"b.py": TARIFF})
    sidecar = scene.sidecar()
    comes_to_hold(sidecar, "a.py", "b.py")
    scene.put({"c.py": TARIFF})
    comes_to_hold(sidecar, "a.py", "b.py", "c.py")
    sidecar.request("index_path", path=".", watch=False)
    assert sidecar.request("memory_status")["watched"] == []
    scene.put({"d.py": TARIFF})
    scene.put({"a.py": None})
    comes_to_hold(sidecar, "b.py", "c.py")


@pytest.mark.parametrize(
    ("targets", "expected"),
    [
        ([""], {"src", "src/deep", "src/empty", "src/nested", "new", "new/empty", "new/full"}),
        (["src/deep"], {"src", "src/deep"}),
        (["new/full"], {"new", "new/full"}),
        ([], set()),
    ],
)
def test_the_folders_to_watch_include_empty_and_untracked_ones(scene, targets, expected):
    scene.project({".gitignore": "out/\n", "src/deep/a.py": TARIFF})
    scene.put({"new/full/a.py": TARIFF, "new/out/a.py": TARIFF, "out/a.py": TARIFF, "src/nested/a.py": TARIFF})
    for folder in ("src/empty", "new/empty"):
        (scene.root / folder).mkdir()
    scene.git("init", "-q", "src/nested")
    assert set(list_folders(str(scene.root), targets)) - {""} == expected
