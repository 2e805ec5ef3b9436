"""Another process holds a write lock. An answer that arrives before the lock is let go cannot have waited for it."""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from support.scene import eventually


@contextmanager
def holding(scene, pattern, seconds=0):
    (file,) = scene.home.glob(pattern)
    with closing(sqlite3.connect(file, isolation_level=None)) as blocker:
        blocker.execute("BEGIN IMMEDIATE")
        until = time.monotonic() + seconds
        yield
        time.sleep(max(0, until - time.monotonic()))


def test_for_ten_seconds_reads_and_prompts_go_on_and_then_the_writes_succeed(scene, doors):
    serve, mcp = doors.serve(), doors.mcp()
    with ThreadPoolExecutor() as threads, holding(scene, "projects/*/notes.db", 10):
        served = serve.ask("remember", title="Served", body="One.", _meta={"session": "served"})
        called = mcp.begin("remember", title="Called", body="Two.")
        typed = threads.submit(doors.run, "note", "add", "Typed", "Three.")
        for door in (serve, mcp):
            assert "Never floats." in door.use("query_memory", query="floats")
        assert "NEVER: Push to main" in serve.prompt()
        assert "NEVER: Push to main" in doors.hook("SessionStart", source="startup")
        assert [hit["title"] for hit in serve.hits("", type="note")] == ["Cents"]
    assert (serve.result(served)["action"], mcp.text(called)[:5], typed.result().returncode) == ("created", "Saved", 0)
    assert sorted(hit["title"] for hit in serve.hits("", type="note")) == ["Called", "Cents", "Served", "Typed"]


def test_a_lock_on_the_counts_is_not_waited_out(scene, doors):
    """Each of these steps would otherwise wait for 30 seconds, which is longer than the test's timeout."""
    serve = doors.serve()
    assert "Tides are metric." in serve.prompt()
    with holding(scene, "projects/*/activity-1.db"):
        asked = [serve.ask("read_memory", ref="Cents", _meta={"session": f"s{number}"}) for number in range(3)]
        assert "Tides are metric." in serve.prompt("new")
        assert "Tides are metric." not in serve.prompt("new"), "the process still remembers what it has shown"
        assert [serve.result(id)["note"]["title"] for id in asked] == ["Cents"] * 3
    serve.use("read_memory", ref="Cents")
    assert serve.request("memory_audit", action="read")["events"]


def progress(serve):
    tasks = serve.hits("", type="task")
    return [([step["status"] for step in task["steps"]], [file["path"] for file in task["files"]]) for task in tasks]


@pytest.mark.parametrize("has_task", [False, True])
def test_what_flows_into_a_task_holds_up_no_prompt_and_arrives_afterwards(scene, doors, has_task):
    serve, meta = doors.serve(), {"session": "served"}
    if has_task:
        serve.request("session/todos", _meta=meta, todos=[{"content": "Round", "status": "pending"}])
    with holding(scene, "projects/*/notes.db"):
        serve.notify("session/todos", _meta=meta, todos=[{"content": "Round", "status": "completed"}])
        serve.notify("fs/observed", _meta=meta, path="a.py")
        assert "NEVER: Push to main" in serve.prompt(calls=[{"tool": "bash", "command": "echo >> b.py"}])
        assert "Never floats." in serve.use("query_memory", query="floats")
    eventually(lambda: progress(serve), [(["completed"], ["b.py", "a.py"])])


def test_a_hook_leaves_what_it_could_not_write_to_the_next(scene, doors):
    todos = {"todos": [{"content": "Round", "status": "completed"}]}
    with holding(scene, "projects/*/notes.db"):
        assert "NEVER: Push to main" in doors.hook("PostToolUse", tool_name="TodoWrite", tool_input=todos)
        assert "- a.py:1 n-" in doors.hook("PostToolUse", tool_name="Read", tool_input={"file_path": "a.py"})
    doors.hook("UserPromptSubmit", prompt="Go on.")
    assert progress(scene.local()) == [(["completed"], ["a.py"])]
