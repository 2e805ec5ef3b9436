"""The registry of hosts: the names that every hook takes, and what a new host needs."""

import json
import re
import sys
from types import SimpleNamespace

import pytest

from postil.server import hosts
from postil.server.cli.main import main
from postil.server.hooks.events import find_event_kind
from postil.server.hooks.handlers import handle_event
from postil.server.hooks.tools import ToolUse
from postil.server.hosts.base import HookHost
from postil.server.hosts.fields import Fields
from support.hooks import Host

HOOK_HOSTS = ["claude-code", "codex", "cursor"]
EVENTS = {
    "SessionStart": "session_start",
    "SubagentStart": "subagent_start",
    "UserPromptSubmit": "prompt",
    "beforeSubmitPrompt": "prompt",
    "PreToolUse": "before_tool",
    "postToolUse": "after_tool",
    "TaskCreated": "task_created",
    "TaskCompleted": "task_completed",
    "PreCompact": "compact",
    "STOP": "stop",
    "SessionEnd": "session_end",
    "Notification": None,
}
TOOLS = {
    "shell": "bash Shell exec_command shell_command local_shell run_terminal_cmd PowerShell pwsh",
    "read": "read read_file view NotebookRead mcp__files__read_file",
    "edit": "edit MultiEdit NotebookEdit edit_notebook edit_file StrReplace write write_file create search_replace "
    "str_replace_editor",
    "delete": "Delete delete_file",
    "patch": "apply_patch",
    "todos": "TodoWrite todo_write",
    "plan": "update_plan",
    None: "Grep MCP:remember",
}


@pytest.mark.parametrize("name", HOOK_HOSTS)
def test_each_hook_takes_the_events_and_tools_of_every_host(name):
    host = hosts.load_host(name)
    assert {event: find_event_kind(host, Fields({"hook_event_name": event})) for event in EVENTS} == EVENTS
    expected = {tool: kind for kind, tools in TOOLS.items() for tool in tools.split()}
    assert {tool: ToolUse(host, Fields({"tool_name": tool}), "").kind for tool in expected} == expected


def test_a_hook_that_consults_every_host_loads_none_of_set_ups_libraries(scene):
    scene.put({"pyproject.toml": ""})
    host = Host(scene)
    done = host.run(json.dumps(host.event("PostToolUse", tool_name="Grep")), PYTHONPROFILEIMPORTTIME="1")
    loaded = set(re.findall(r"(?m)\| +([\w.]+)$", done.stderr))
    assert "postil.server.hosts.steps" in loaded
    assert not loaded & {"argparse", "dataclasses", "json", "shlex", "shutil", "subprocess", "tomlkit"}


def test_a_plugin_host_has_no_hook(scene):
    done = Host(scene).run("{}", "hook", "dsh")
    assert (done.stdout, done.stderr) == ("", "usage: postil hook {claude-code,codex,gemini,cursor} < EVENT\n")


class Newcomer(HookHost):
    """It keeps its servers and its hooks in one file."""

    events = {"BeforeAgent": "prompt"}
    setup_help = "Connect the newcomer."
    setup_advice = "Restart it."
    config_folder = ".newcomer"
    servers_file = hooks_file = "settings.json"
    hook_timeout = 30_000


def test_a_new_host_is_one_class_and_one_line(scene, monkeypatch):
    monkeypatch.setitem(sys.modules, "postil.server.hosts.newcomer", SimpleNamespace(Newcomer=Newcomer))
    monkeypatch.setitem(hosts._HOSTS, "newcomer", "newcomer:Newcomer")
    monkeypatch.setenv("POSTIL_HOME", str(scene.home))
    scene.local({"pyproject.toml": ""}).request("add_rule", kind="never", text="Edit generated files")

    assert main(["-C", str(scene.root), "setup", "newcomer"]) == 0
    config = json.loads((scene.root / ".newcomer/settings.json").read_text())
    (handler,) = config["hooks"]["BeforeAgent"][0]["hooks"]
    assert (handler["command"].endswith("hook newcomer"), handler["timeout"]) == (True, 30_000)
    assert config["mcpServers"]["postil"]["args"][-1] == "mcp"

    event, replies = Fields({"hook_event_name": "BeforeAgent", "prompt": "Hello", "cwd": str(scene.root)}), []
    handle_event(hosts.load_host("newcomer"), event, {"POSTIL_HOME": str(scene.home)}, replies.append)
    assert b"Edit generated files" in replies[0]

    assert main(["-C", str(scene.root), "setup", "newcomer", "--remove"]) == 0
    assert not (scene.root / ".newcomer").exists()
