"""A hook hands its event to a running `postil mcp`, and answers by itself whenever that fails."""

import json
import os
import re
import shutil
import signal
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, chdir
from pathlib import Path

import psutil
import pytest

import postil
from postil.memory.service.host import HostClient
from postil.protocol.calls import Caller
from postil.protocol.methods.sessions import SESSION_START, Nothing
from postil.server.hooks import channel
from postil.store.home import Home
from postil.store.locks import file_lock
from support.agent import remember
from support.doors import Mcp
from support.hooks import Host
from support.scene import TARIFF, eventually
from support.sidecar import POSTIL, TIMEOUT

PUSH = {"tool_name": "Bash", "tool_input": {"command": "make && git push"}}


@pytest.fixture
def user(scene):
    user = scene.local({"tariff.py": TARIFF}, index=False)
    user.request("add_rule", kind="never", text="Edit generated files")
    user.request("remember", title="Ask first", body="HOLD", trigger={"when": {"ops": ["git-push"]}})
    return user


@pytest.fixture
def serve(scene):
    """Start a server, which is listening once it has answered `initialize`."""
    with ExitStack() as stack:

        def start(root=None):
            server = Mcp(scene, [*POSTIL, "-C", str(root or scene.root)])
            stack.callback(server.close)
            return server

        yield start


def run(host, name, env=None, **fields):
    """Return the reply, and who made it. A hook cannot answer without msgspec, and hands over without it."""
    done = host.run(json.dumps(host.event(name, **fields)), PYTHONPROFILEIMPORTTIME="1", **(env or {}))
    assert "postil: " not in done.stderr
    return done.stdout, "hook" if re.search(r"\| +(msgspec|postil\.memory)", done.stderr) else "server"


def push(scene, session="s", **env):
    reply, answerer = run(Host(scene, session=session), "PreToolUse", env, **PUSH)
    return "held" if "HOLD" in reply and "deny" in reply else "passed", answerer


def sockets(scene):
    return list((scene.home / "sockets").iterdir())


def connect(scene, stack, name, **fields):
    """Play a hook up to where it waits for the reply."""
    connection = stack.enter_context(socket.socket(socket.AF_UNIX))
    connection.settimeout(TIMEOUT)
    with chdir(scene.home / "sockets"):
        connection.connect(*os.listdir())
    assert channel.receive_bytes(connection) == channel.describe_identity()
    channel.send(
        connection, ("claude-code", json.dumps(Host(scene).event(name, **fields)).encode(), {}, "/", float("inf"))
    )
    return connection


def is_waiting_for_lock(scene, server):
    return any(Path(file.path).parent == scene.home / "locks" for file in psutil.Process(server.pid).open_files())


@pytest.mark.parametrize("name", ["claude-code", "codex", "cursor"])
def test_both_paths_give_the_same_replies(scene, user, serve, name):
    scene.configure("[learning]\nenabled = false")  # Otherwise the second session would be told of the first.
    remember(user, "Tariffs round up", files=["tariff.py:1"])
    read = {"tool_name": "Read", "tool_input": {"file_path": "tariff.py"}}
    story = [
        ("SessionStart", {"source": "startup"}),
        ("UserPromptSubmit", {"prompt": "Hello \ud83d " + "long " * 100_000}),
        ("PreToolUse", read),
        ("PostToolUse", read),
        ("PreToolUse", PUSH),
        ("PostToolUse", {"tool_name": "Write", "tool_input": {"file_path": "tariff.py"}}),
        ("NoSuchEvent", {}),
        ("Stop", {}),
    ]
    alone = [run(Host(scene, name, "one"), event, **fields) for event, fields in story]
    serve()
    handed = [run(Host(scene, name, "two"), event, **fields) for event, fields in story]
    assert handed == [(reply, "server") for reply, _ in alone]
    assert {answerer for _, answerer in alone} == {"hook"}
    said = "".join(reply for reply, _ in handed)
    assert all(text in said for text in ("Edit generated files", "Tariffs round up", "HOLD", "end_session"))


def test_the_project_is_found_by_the_hooks_environment_and_working_folder(scene, user, serve):
    serve()
    for session, (cwd, variable) in enumerate([("/", str(scene.root)), ("project", "")]):
        host = Host(scene, session=str(session))
        reply, answerer = run(host, "SessionStart", {"CLAUDE_PROJECT_DIR": variable}, cwd=cwd)
        assert ("Edit generated files" in reply, answerer) == (True, "server")


def test_a_codex_command_that_runs_elsewhere_goes_to_the_server_of_its_session(scene, user, serve):
    serve()
    host = Host(scene, "codex")
    host.send("SessionStart")
    reply, answerer = run(host, "PreToolUse", cwd=str(scene.project(root=scene.base / "other")), **PUSH)
    assert ("HOLD" in reply, answerer) == (True, "server")


def test_only_the_projects_own_servers_answer_and_only_one_of_them(scene, user, serve):
    serve(scene.project(root=scene.base / "other"))
    assert push(scene, "one") == ("held", "hook")
    serve(), serve()
    assert push(scene, "two") == ("held", "server")
    assert len(user.request("memory_audit", session="two", action="hold")["events"]) == 1


def test_a_read_is_indexed_with_no_queue_and_the_session_outlives_the_server(scene, user, serve):
    server = serve()
    assert run(Host(scene), "PostToolUse", tool_name="Read", tool_input={"file_path": "tariff.py"})[1] == "server"
    assert not list(scene.home.glob("indexes/*/queue/*"))
    eventually(lambda: user.cited("compute_tariff"), ["tariff.py:1"])
    server.close()
    assert sockets(scene) == []
    Host(scene, session="next").send("SessionStart")
    assert [session["ended_at"] for session in user.request("session/list")["sessions"]] == [None, None]


def test_parallel_hooks_on_both_paths_get_the_rules_once(scene, user, serve):
    serve(), serve()
    environments = [{}, {"HOME": str(scene.base / "elsewhere")}] * 3
    with ThreadPoolExecutor(6) as threads:
        done = list(threads.map(lambda env: run(Host(scene), "UserPromptSubmit", env, prompt="Hi"), environments))
    assert [answerer for _, answerer in done] == ["server", "hook"] * 3
    assert sum("Edit generated files" in reply for reply, _ in done) == 1


def test_a_killed_server_is_passed_over_and_the_next_removes_its_socket(scene, user, serve):
    killed = psutil.Process(serve().pid)
    killed.kill()
    killed.wait(TIMEOUT)
    (stale,) = sockets(scene)
    assert push(scene, "one") == ("held", "hook")
    serve()
    assert (push(scene, "two"), stale.exists()) == (("held", "server"), False)


def test_a_stopped_server_is_passed_over_and_never_sees_the_event(scene, user, serve):
    stopped = psutil.Process(serve().pid)
    stopped.suspend()
    try:
        eventually(stopped.status, psutil.STATUS_STOPPED)
        assert push(scene, "one", POSTIL_HOOK_SECONDS="40") == ("held", "hook")
        serve()
        assert push(scene, "two") == ("held", "server")
    finally:
        stopped.resume()
    assert push(scene, "three") == ("held", "server")
    assert len(user.request("memory_audit", action="hold")["events"]) == 3


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_an_event_that_a_server_leaves_unanswered_is_still_held(scene, user, serve, ending):
    server = serve()
    with ThreadPoolExecutor() as threads, file_lock(Home(scene.home), "s"):
        pushed = threads.submit(push, scene)
        eventually(lambda: is_waiting_for_lock(scene, server), True)
        os.kill(server.pid, ending)
        psutil.Process(server.pid).wait(TIMEOUT)
    assert pushed.result() == ("held", "hook")


def test_another_installation_is_passed_over(scene, user, serve):
    serve()
    shutil.copytree(Path(postil.__file__).parent, scene.base / "other" / "postil")
    assert push(scene, PYTHONPATH=str(scene.base / "other")) == ("held", "hook")


def test_a_hook_gives_up_on_a_slow_server_in_time_and_the_hold_is_kept(scene, user, serve):
    serve()
    host = Host(scene)
    with file_lock(Home(scene.home), "s"):
        done = host.run(json.dumps(host.event("PreToolUse", **PUSH)), POSTIL_HOOK_SECONDS="2")
    assert "gave up" in done.stderr
    assert push(scene) == ("held", "server")


def test_a_reply_that_was_never_printed_counts_as_not_shown(scene, user, serve):
    serve()
    with ExitStack() as stack:
        assert b"Edit generated files" in channel.receive(connect(scene, stack, "UserPromptSubmit", prompt="Hi"))[1]
    told = [run(Host(scene), "UserPromptSubmit", prompt="Hi") for _ in range(2)]
    assert [("Edit generated files" in reply, by) for reply, by in told] == [(True, "server"), (False, "server")]


def test_bad_input_and_bad_settings_are_reported_as_without_a_server(scene, user, serve):
    host = Host(scene)

    def fail():
        results = [host.run("not json"), host.run(json.dumps(host.event("Stop", cwd="/no/such/folder")))]
        scene.configure("[index]\nlazy = True\n")
        results.append(host.run(json.dumps(host.event("SessionStart"))))
        scene.configure("")
        return [(done.stdout, done.stderr) for done in results]

    alone = fail()
    serve()
    assert fail() == alone
    assert all(error.startswith("postil: ") for _, error in alone)


def test_the_socket_is_private_however_long_its_path(scene, serve):
    scene.home = scene.base / ("long" * 50) / "home"
    scene.local({}).request("remember", title="Ask first", body="HOLD", trigger={"when": {"ops": ["git-push"]}})
    folder = scene.home / "sockets"
    folder.mkdir()
    folder.chmod(0o777)
    serve()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, *sockets(scene))] == [0o700, 0o600]
    assert push(scene, "one") == ("held", "server")
    folder.chmod(0o755)
    assert push(scene, "two") == ("held", "hook")


def test_a_server_that_cannot_listen_still_serves_its_tools(scene, user, serve):
    (scene.home / "sockets").write_text("")
    assert "Ask first" in serve().use("query_memory", query="ask first")
    assert push(scene) == ("held", "hook")


def test_a_tool_call_waits_for_a_hook_of_its_session(scene, user):
    server = scene.local(shares_sessions=True)
    with ThreadPoolExecutor() as threads:
        with server.memory.open_for_hook(HostClient, Caller(str(scene.root), "s")) as hook:
            hook.perform(SESSION_START, Nothing())
            called = threads.submit(server.request, "manage_task", {"session": "s"}, action="select", title="Round")
            eventually(lambda: sum("/locks/" in file.path for file in psutil.Process().open_files()), 2)
        task = called.result()["task"]
    assert server.request("manage_task", {"session": "s"}, action="show")["task"]["id"] == task["id"]
