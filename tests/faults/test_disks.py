"""A home that is full or read-only: what is stored can be read, writes are refused by name, and nothing is lost."""

import json
import re
import shutil

import pytest

from support.learned import ERROR, FAILED, WORKED, learn_pitfall, run_command
from support.scene import TARIFF, eventually

REFUSED = re.compile(r"\[STORAGE_FAILED\].*(No space left|File too large|Read-only file system|Permission denied)")
EDIT = {"command": "str_replace", "path": "tides.md", "old_str": "metric", "new_str": "imperial"}


def titles(serve):
    return sorted(hit["title"] for hit in serve.hits("", type="note"))


@pytest.mark.parametrize(("fault", "cure"), [("fill", "free"), ("freeze", "thaw")])
def test_processes_that_start_under_the_fault(scene, volume, doors, fault, cure):
    getattr(volume, fault)()
    serve, mcp = doors.serve(), doors.mcp()
    for door in (serve, mcp):
        assert REFUSED.search(door.use("remember", title="Refused", body="No room."))
        assert REFUSED.search(door.use("edit_memory_page", **EDIT))
        assert "Never floats." in door.use("read_memory", ref="Cents")
        assert "Never floats." in door.use("query_memory", query="floats")
        assert "a.py:1-5 def compute_tariff" in door.use("query_memory", query="compute_tariff")
    assert "a.py:1-5 def compute_tariff" in doors.run("query", "compute_tariff").stdout
    scene.put({"a.py": "\n" + TARIFF})
    answer = serve.use("query_memory", query="compute_tariff")
    assert "a.py:1" not in answer
    assert REFUSED.search(answer), "it says why a changed file is left out"
    for prompt in (serve.prompt(), mcp.instructions, doors.hook("SessionStart", source="startup")):
        assert "NEVER: Push to main" in prompt
    refused = doors.run("note", "add", "Refused", "No room.")
    assert (refused.returncode, bool(REFUSED.search(refused.stderr))) == (1, True)

    getattr(volume, cure)()
    assert doors.run("note", "add", "From the shell", "Room at last.").returncode == 0
    assert titles(serve) == ["Cents", "From the shell"]
    assert "Saved" in serve.use("remember", title="Served", body="One more.")
    assert "Edited" in mcp.use("edit_memory_page", **EDIT)
    assert titles(serve) == ["Cents", "From the shell", "Served"]
    assert serve.cited("compute_tariff") == ["a.py:2"]


def test_what_was_learned_on_a_read_only_disk_stops_no_prompt_or_export_and_is_not_lost(scene, volume, doors):
    serve = doors.serve()
    (id,) = learn_pitfall(serve)
    serve.close()
    volume.freeze()
    serve = doors.serve()
    run_command(serve, "friday", FAILED, ERROR, failed=True)
    run_command(serve, "friday", WORKED, "done")
    assert "NEVER: Push to main" in serve.prompt()
    assert "Active: 1 note" in doors.run("status").stdout
    assert "Never floats." in doors.run("export").stdout
    assert REFUSED.search(doors.run("learned", "delete", id).stderr)
    volume.thaw()
    assert id in doors.run("learned", "list").stdout


def test_a_disk_that_fills_under_running_processes(scene, volume, doors):
    serve, mcp = doors.serve(), doors.mcp()
    for door in (serve, mcp):
        assert "a.py:1" in door.use("query_memory", query="compute_tariff")
    assert "Saved" in serve.use("remember", title="In time", body="Still room.")
    volume.fill()
    scene.put({"a.py": "\n" + TARIFF})
    for door in (serve, mcp):
        assert REFUSED.search(door.use("remember", title="Refused", body="word " * 1000))
        assert "a.py:1" not in door.use("query_memory", query="compute_tariff")
    assert REFUSED.search(serve.use("query_memory", query="compute_tariff"))
    assert "NEVER: Push to main" in serve.prompt()
    volume.free()
    for door in (serve, mcp):
        eventually(lambda door=door: "a.py:2-6 def compute_tariff" in door.use("query_memory", query="tariff"), True)
    assert "Saved" in mcp.use("remember", title="Later", body="Room again.")
    assert titles(serve) == ["Cents", "In time", "Later"]


def test_a_read_only_home_can_be_backed_up_with_what_a_killed_process_wrote_last(scene, volume, doors):
    serve = doors.serve()
    assert "Saved" in serve.use("remember", title="Last words", body="Only in the log.")
    assert doors.run("note", "add", "Everywhere", "In the file itself.", "--scope", "global").returncode == 0
    serve.process.kill()
    serve.process.wait()
    volume.freeze()
    assert doors.run("backup", str(scene.base / "safe")).returncode == 0
    shutil.move(scene.base / "safe", elsewhere := scene.base / "new home")
    listed = scene.run("note", "list", "--json", env={"POSTIL_HOME": str(elsewhere)})
    assert sorted(hit["title"] for hit in json.loads(listed.stdout)["hits"]) == ["Cents", "Everywhere", "Last words"]
