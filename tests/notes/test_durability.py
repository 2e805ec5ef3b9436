import ctypes
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from postil.protocol.errors import StoreDamaged
from support.scene import TARIFF
from support.sidecar import RpcError

linux = pytest.mark.skipif(sys.platform != "linux", reason="sets limits and capabilities as Linux does")


def save(client, number, **fields):
    return client.request("remember", title=f"Port {number} is taken", body=f"By job {number}.", **fields)["id"]


def bodies(client):
    return sorted(hit["body"] for hit in client.hits("", type="note", limit=500))


def notes_file(scene):
    (file,) = scene.home.glob("projects/*/notes.db")
    return file


def test_four_writers_killed_at_random_lose_no_acknowledged_write(scene):
    scene.project()
    shared = save(scene.local(), 0)

    def write(writer):
        chance, saved, edits = random.Random(writer), {}, []
        for life in range(3):
            sidecar = scene.sidecar()
            for step in range(chance.randrange(5, 25)):
                number = f"{writer}x{life}x{step}"
                saved[save(sidecar, number)] = f"By job {number}."
                sidecar.request("revise_memory", id=shared, action="edit", body=number)
                edits.append(number)
            for step in range(5):  # These are in flight when it dies.
                sidecar.ask("remember", title=f"Doomed {writer}x{life}x{step}", body="Maybe saved.")
            time.sleep(chance.random() * 0.02)
            sidecar.process.kill()
        return saved, edits

    with ThreadPoolExecutor(4) as threads:
        outcomes = list(threads.map(write, range(4)))
    reader = scene.local()
    acknowledged = {id: body for saved, _ in outcomes for id, body in saved.items()}
    assert {id: reader.request("read_memory", ref=id)["note"]["body"] for id in acknowledged} == acknowledged
    reading = reader.request("read_memory", ref=shared, history=True)
    texts = [event["before"]["body"] for event in reading["history"][2:]] + [reading["note"]["body"]]
    assert sorted(texts) == sorted(edit for _, edits in outcomes for edit in edits)
    assert scene.run("doctor").returncode == 0


def test_processes_see_each_others_writes_at_once(scene):
    local = scene.local({})
    other = scene.sidecar()
    assert bodies(other) == []
    id = save(local, 1)
    assert [hit["id"] for hit in other.hits("port taken", type="note")] == [id]
    other.request("revise_memory", id=id, action="edit", body="Free again.")
    assert bodies(local) == ["Free again."]
    local.request("forget", ids=[id], purge=True)
    assert bodies(other) == []


def test_a_writer_that_holds_the_lock_delays_writes_but_not_queries(scene):
    scene.project()
    sidecar = scene.sidecar()
    save(sidecar, 1)
    with closing(sqlite3.connect(notes_file(scene), isolation_level=None)) as blocker:
        blocker.execute("BEGIN IMMEDIATE")
        waiting = sidecar.ask("remember", title="Later", body="By job 2.")
        assert bodies(sidecar) == ["By job 1."]
    assert sidecar.result(waiting)["action"] == "created"


@linux
def test_a_full_disk_is_named_and_loses_nothing(scene):
    import resource

    scene.project()
    # The size limit would also cut short the bytecode of a module that is first imported under it.
    sidecar = scene.sidecar(stderr=subprocess.DEVNULL, env={"PYTHONDONTWRITEBYTECODE": "1"})
    save(sidecar, 1)
    unlimited = resource.prlimit(sidecar.process.pid, resource.RLIMIT_FSIZE, (1000, resource.RLIM_INFINITY))
    with pytest.raises(RpcError, match=r"^\[STORAGE_FAILED\].*Free some space"):
        save(sidecar, 2)
    with pytest.raises(RpcError, match=r"^\[STORAGE_FAILED\]"):
        sidecar.request("edit_memory_page", command="create", path="a.md", file_text="word " * 1000)
    assert sidecar.request("read_memory", ref="Port 1 is taken")["note"]["body"] == "By job 1."
    resource.prlimit(sidecar.process.pid, resource.RLIMIT_FSIZE, unlimited)
    save(sidecar, 3)
    assert bodies(scene.local()) == ["By job 1.", "By job 3."]


def obey_permissions():
    """Root ignores a file's mode, unless it gives up these two capabilities."""
    for capability in (1, 2) if os.geteuid() == 0 else ():
        ctypes.CDLL(None).prctl(24, capability, 0, 0, 0)


@linux
def test_a_read_only_folder_is_named_and_loses_nothing(scene):
    scene.project()
    scene.run("note", "add", "Port 1 is taken", "By job 1.")
    paths = [scene.home, *scene.home.rglob("*")]
    for path in paths:
        path.chmod(0o500)
    sidecar = scene.sidecar(preexec_fn=obey_permissions)
    with pytest.raises(RpcError, match=r"^\[STORAGE_FAILED\].*permissions"):
        save(sidecar, 2)
    for path in paths:
        path.chmod(0o700)
    save(sidecar, 3)
    assert bodies(scene.local()) == ["By job 1.", "By job 3."]


def test_losing_the_index_and_the_counts_touches_no_note(scene):
    scene.project({"a.py": TARIFF})
    scene.run("note", "add", "Cents", "Never floats.", "--file", "a.py:2")
    scene.run("note", "show", "Cents")
    before = notes_file(scene).read_bytes()
    shutil.rmtree(scene.home / "indexes", ignore_errors=True)
    (notes_file(scene).parent / "activity-1.db").write_bytes(b"garbage" * 1000)
    anchor = scene.local().request("read_memory", ref="Cents")["note"]["anchors"][0]
    assert (anchor["state"], anchor["line"], notes_file(scene).read_bytes()) == ("current", 1, before)


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:5000], lambda data: b"junk" + data[4:]])
def test_a_damaged_file_is_kept_and_reported_while_code_search_goes_on(scene, damage):
    scene.project({"a.py": TARIFF})
    scene.run("note", "add", "Cents", "Never floats.")
    file = notes_file(scene)
    file.write_bytes(damaged := damage(file.read_bytes()))
    local = scene.local()
    with pytest.raises(StoreDamaged, match="left as it is"):
        save(local, 1)
    local.request("index_path", path=".")
    answer = local.request("query_memory", query="compute_tariff")
    assert (answer["hits"][0]["citation"], answer["partial"], "STORE_DAMAGED" in answer["text"]) == (
        "a.py:1",
        True,
        True,
    )
    assert (scene.run("doctor").returncode, scene.run("backup").returncode, file.read_bytes()) == (1, 1, damaged)


def test_a_backup_copied_over_the_home_folder_brings_everything_back(scene):
    local = scene.local({})
    id = save(local, 1)
    save(local, 2, scope="global")
    local.request("edit_memory_page", command="create", path="MEMORY.md", file_text="- Tides are metric\n")
    assert scene.run("backup", str(scene.base / "safe")).returncode == 0
    assert local.request("forget", ids=[id], purge=True)["backups"] == [str(scene.base / "safe")]
    local.memory.close()
    shutil.rmtree(scene.home)
    shutil.copytree(scene.base / "safe", scene.home)
    restored = scene.local()
    assert bodies(restored) == ["By job 1.", "By job 2."]
    assert restored.hits("tides", type="page")[0]["citation"] == "MEMORY.md:1"


@linux
def test_a_file_that_cannot_be_copied_is_named_and_the_rest_is_backed_up(scene):
    scene.local({}).request("edit_memory_page", command="create", path="a.md", file_text="Ours")
    scene.put({"global/pages/b.md": "Global"}, scene.home)
    os.mkfifo(scene.home / "global/pages/a-pipe")
    done = scene.run("backup", str(scene.base / "safe"))
    assert (done.returncode, "a-pipe could not be backed up" in done.stderr) == (1, True)
    assert sorted(page.read_text() for page in (scene.base / "safe").rglob("*.md")) == ["Global", "Ours"]
