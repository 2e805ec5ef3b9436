"""A hook never breaks a turn, and loads nothing heavy."""

import json
import os
import re
import sqlite3
import subprocess
from contextlib import closing

import pytest

from postil.server.hooks.events import parse_event
from postil.server.hooks.handlers import handle_event
from postil.server.hosts import hook_hosts, load_host
from postil.server.hosts.fields import Fields
from support.agent import remember
from support.hooks import Host
from support.scene import TARIFF
from support.sidecar import POSTIL, TIMEOUT

HEAVY = {"pygls", "lsprotocol", "mcp", "numpy", "psutil", "tree_sitter", "subprocess", "argparse", "logging", "chardet"}
HEAVY |= {"inspect"}  # msgspec would load it, through typing_extensions.


@pytest.fixture
def user(scene):
    user = scene.local({"tariff.py": TARIFF, "caller.py": "def total():\n    return compute_tariff(1, 2)\n"})
    user.request("add_rule", kind="never", text="Edit generated files")
    return user


@pytest.mark.parametrize("arguments", ["hook", "hook vim", "hook --json codex", "-C nowhere hook codex more"])
def test_bad_usage_does_not_block(scene, arguments):
    assert Host(scene).run("{}", *arguments.split()).stdout == ""


@pytest.mark.parametrize(
    "text", ["", "not json", "[1]", "[" * 100_000, '{"hook_event_name": "stop", "cwd": "\\u0000"}']
)
def test_cursor_gets_json_whatever_it_sent(scene, text):
    assert json.loads(Host(scene, "cursor").run(text).stdout) == {}


@pytest.mark.parametrize("name", [host.name for host in hook_hosts()])
def test_fields_of_the_wrong_type_count_as_absent(scene, user, name):
    host, said = Host(scene, name), []
    for wrong in (None, 7, "", "\0", [[]], {"x": 1}):
        arguments = dict.fromkeys(["file_path", "offset", "limit", "todos", "plan", "action"], wrong)
        for tool in ("Read", "Edit", "apply_patch", "TodoWrite", "update_plan", "manage_task", wrong):
            for kind in ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "TaskCreated", "Stop"):
                fields = dict.fromkeys(["prompt", "source", "task_subject", "loop_count"], wrong)
                event = host.event(kind, tool_name=tool, tool_input=arguments if tool else wrong, **fields)
                handle_event(load_host(name), Fields(event), {"POSTIL_HOME": str(scene.home)}, said.append)
    assert sum(b"Edit generated files" in output for output in said) == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_other_encodings_and_half_an_emoji_are_read(scene, user, encoding):
    event, said = Host(scene).event("UserPromptSubmit", prompt="Cut \ud83d"), []
    handle_event(
        load_host("codex"),
        parse_event(json.dumps(event).encode(encoding)),
        {"POSTIL_HOME": str(scene.home)},
        said.append,
    )
    assert b"Edit generated files" in said[0]


def test_the_user_is_told_of_bad_settings_at_the_start(scene, user):
    scene.configure("[index]\nlazy = True\n")
    host = Host(scene)
    assert "config.toml" in json.loads(host.run(json.dumps(host.event("SessionStart"))).stdout)["systemMessage"]
    assert host.run(json.dumps(host.event("PreToolUse", tool_name="Edit"))).stdout == ""


def test_it_gives_up_on_a_locked_store_and_nothing_counts_as_shown(scene, user):
    host = Host(scene)
    host.send("Stop")
    with closing(sqlite3.connect(next(scene.home.glob("projects/*/activity-*.db")))) as other:
        other.execute("BEGIN IMMEDIATE")
        done = host.run(json.dumps(host.event("UserPromptSubmit", prompt="Hello")), POSTIL_HOOK_SECONDS="0.7")
    assert "gave up" in done.stderr
    assert "Edit generated files" in host.told("UserPromptSubmit", prompt="Hello")


def test_it_gives_up_on_input_that_never_ends(scene):
    environment = {**os.environ, "POSTIL_HOME": str(scene.home), "POSTIL_HOOK_SECONDS": "0.2"}
    with subprocess.Popen([*POSTIL, "hook", "codex"], stdin=subprocess.PIPE, env=environment) as process:
        assert process.wait(TIMEOUT) == 0


def test_the_first_files_and_todos_of_a_huge_call_count(scene, user):
    host, numbers = Host(scene, "codex"), range(1000)
    host.after("update_plan", plan=[{"step": f"Step {number}", "status": "pending"} for number in numbers])
    host.after("apply_patch", command="".join(f"*** Update File: part{number}.py\n" for number in numbers))
    assert len(list(scene.home.glob("indexes/*/queue/*"))) == 60
    assert "(0/500 steps" in user.request("manage_task", action="list")["text"]


def test_a_damaged_queue_entry_is_dropped(scene, user):
    Host(scene).after("Read", file_path="tariff.py")
    (entry,) = scene.home.glob("indexes/*/queue/*")
    entry.write_bytes(b"\xc1")
    assert user.cited("compute_tariff")[0] == "tariff.py:1"
    assert not entry.exists()


def test_a_prompt_or_a_read_loads_nothing_heavy_and_parses_nothing(scene, user):
    note = remember(user, "Tariffs round up", files=["tariff.py:1"])
    host, said = Host(scene), ""
    for event in (
        host.event("SessionStart"),
        host.event("PostToolUse", tool_name="Read", tool_input={"file_path": "caller.py"}),
        host.event("PostToolUse", tool_name="Read", tool_input={"file_path": "tariff.py"}),
        host.event("UserPromptSubmit", prompt="Does compute_tariff call heavy_surcharge?"),
    ):
        done = host.run(json.dumps(event), PYTHONPROFILEIMPORTTIME="1")
        loaded = set(re.findall(r"(?m)\| +(\w+)[\w.]*$", done.stderr))
        assert ("msgspec" in loaded, loaded & HEAVY) == (True, set())
        said += done.stdout
    assert said.count(note) == 3  # By title in the briefing, in the margin, and recalled.


def test_the_encoding_detector_is_loaded_only_for_a_page_or_shared_note_that_has_changed(scene, user):
    user.request("revise_memory", id=remember(user, "Tariffs round up"), action="share")
    user.request("edit_memory_page", command="create", path="MEMORY.md", file_text="")
    (page,) = scene.home.glob("projects/*/pages/MEMORY.md")
    host, loads = Host(scene), []
    for session, text in enumerate(["Les frais sont arrondis à l'unité.", None, "Les taxes sont déjà incluses.", None]):
        if text:
            page.write_bytes((expected := text).encode("cp1252"))
        event = host.event("SessionStart") | {"session_id": str(session)}
        done = host.run(json.dumps(event), PYTHONPROFILEIMPORTTIME="1")
        assert expected in done.stdout
        loads.append("chardet" in done.stderr)
    assert loads == [True, False, True, False]
