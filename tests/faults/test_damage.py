"""Files that are damaged, or that a newer Postil wrote."""

import os
import sqlite3
from contextlib import closing

import pytest

from postil.protocol.errors import StoreDamaged
from support.agent import Agent, remember
from support.scene import TARIFF, eventually

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Windows does not let an open file go")


def stored(scene, pattern):
    (file,) = scene.home.glob(pattern)
    return file


def execute(file, script):
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(script)


def renaming_column(table):
    return (
        "PRAGMA writable_schema=ON; "
        f"UPDATE sqlite_master SET sql = replace(sql, 'data ', 'dxta ') WHERE name = '{table}'"
    )


def test_a_truncated_index_is_rebuilt_through_every_door(scene, doors):
    def truncate():
        os.truncate(stored(scene, "indexes/*/index-*.db"), 10_000)

    truncate()
    assert "- a.py:1 n-" in doors.hook("PostToolUse", tool_name="Read", tool_input={"file_path": "a.py"})
    assert "b.py:1 def helper" in doors.said("query", "helper")
    truncate()
    mcp, serve = doors.mcp(), doors.serve()
    for line in (1, 2):
        for door in (mcp, serve):
            wanted = f"a.py:{line}-{line + 4} def compute_tariff"
            eventually(lambda door=door: door.use("query_memory", query="compute_tariff").partition("(")[0], wanted)
        truncate()  # Now under both at once.
        scene.put({"a.py": "\n" + TARIFF})
    assert "b.py:1 def helper" in doors.said("query", "helper")
    assert doors.run("doctor").returncode == 0


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda file: os.truncate(file, 6000), "[STORE_DAMAGED]"),
        (lambda file: execute(file, "PRAGMA user_version = 99"), "[NEWER_FORMAT]"),
    ],
    ids=["damaged", "newer"],
)
def test_notes_that_cannot_be_opened_are_named_and_left_alone(scene, doors, spoil, code):
    file = stored(scene, "projects/*/notes.db")
    sound = file.read_bytes()
    spoil(file)
    spoilt = file.read_bytes()
    serve, mcp = doors.serve(), doors.mcp()
    for door in (serve, mcp):
        assert door.use("remember", title="Refused", body="Nowhere to go.").startswith(code)
        eventually(lambda door=door: door.use("query_memory", query="helper")[:7], "b.py:1 ")
        assert code in door.use("query_memory", query="helper")
    refused = doors.run("note", "add", "Refused", "Nowhere to go.")
    assert refused.returncode == 1
    for said in (serve.prompt(), mcp.instructions, doors.hook("SessionStart", source="startup"), refused.stderr):
        assert code in said
        assert str(file) in said
    assert file.read_bytes() == spoilt

    file.write_bytes(sound)
    assert "Saved" in mcp.use("remember", title="Later", body="Mended.")
    assert "NEVER: Push to main" in serve.prompt()
    assert sorted(hit["title"] for hit in serve.hits("", type="note")) == ["Cents", "Later"]


def test_a_file_that_is_moved_away_leaves_no_log_to_spoil_the_next(scene, doors):
    serve = doors.serve()
    for number in range(20):
        remember(serve, f"Port {number} is taken", f"By job {number}. " * 50)
    serve.process.kill()
    serve.process.wait()
    file = stored(scene, "projects/*/notes.db")
    log = file.with_name("notes.db-wal").read_bytes()
    file.write_bytes(b"")
    assert doors.run("backup").returncode == 1
    file.rename(scene.base / "damaged.db")
    user = scene.local()
    remember(user, "Afresh")
    assert [hit["title"] for hit in user.hits("", type="note")] == ["Afresh"]
    assert stored(scene, "projects/*/notes.db-wal.left-*").read_bytes() == log


@pytest.mark.parametrize(
    "script",
    [
        renaming_column("notes"),
        "UPDATE notes SET id = 'n-other'",
        "UPDATE events SET data = '{'",
        "UPDATE events SET data = x'ff'",
    ],
)
def test_damage_that_sqlite_does_not_notice_is_named_too(scene, script):
    first = scene.local({})
    remember(first, "Cents")
    first.memory.close()
    execute(stored(scene, "projects/*/notes.db"), script)
    user = scene.local()
    with pytest.raises(StoreDamaged, match="left as it is"):
        user.request("memory_audit", ref=user.hits("cents", type="note")[0]["id"], action="create")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda file: file.unlink(),
        lambda file: os.truncate(file, 5000),
        lambda file: file.write_bytes(b"garbage!" * 5000),
        lambda file: execute(file, renaming_column("sessions")),
        lambda file: execute(file, "UPDATE sessions SET data = x'c1'"),
        lambda file: execute(file, "UPDATE events SET data = '{'"),
    ],
    ids=["deleted", "truncated", "garbage", "column", "session", "event"],
)
@pytest.mark.parametrize("is_open", [False, True], ids=["closed", "open"])
def test_damaged_activity_starts_afresh_and_costs_no_answer(scene, spoil, is_open):
    client = scene.local({})
    id = remember(client, "Cents", "Never floats.")
    Agent(client).request("read_memory", ref=id)
    if not is_open:
        client.memory.close()
        client = scene.local()
    spoil(stored(scene, "projects/*/activity-1.db"))
    for user in (client, scene.local()):
        agent = Agent(user)
        user.request("memory_audit", action="read")
        assert "Never floats." in agent.request("read_memory", ref=id)["text"]
        assert user.request("memory_audit", action="read")["events"], "reads are logged again"
        assert [session["id"] for session in user.request("session/list")["sessions"]] == ["a"]
