"""What `postil doctor` says of each host, and when a plugin's server stands back."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from postil.server.cli.main import main
from postil.server.cli.setup.checks import check_hosts
from postil.server.hosts import load_host
from postil.store.home import Home
from support.hooks import Host

RELEASED = json.loads((Path(__file__).parents[1] / "release/fixtures/0.1.0/setup.json").read_bytes())
MOVING_VARIABLES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME", "DSH_HOME")


@pytest.fixture
def check(scene, monkeypatch):
    """Returns a host's state and message."""
    scene.project({"a.py": ""})
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(scene.base / "user"))
    for name in MOVING_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("POSTIL_HOME", str(scene.home))
    monkeypatch.chdir(scene.root)
    return lambda host: next(
        (one.state, one.message) for one in check_hosts(Home(scene.home), str(scene.root)) if one.check == host
    )


def mend(message):
    (command,) = re.findall(r"run `postil (setup .*?)`", message)
    assert main(shlex.split(command)) == 0


@pytest.mark.parametrize("host", ["dsh", "claude-code", "codex", "gemini", "opencode", "cursor"])
def test_a_host_that_is_not_used_is_no_fault(check, host):
    assert check(host) == ("ok", f"Not connected; `postil setup {host}` does that.")


@pytest.mark.parametrize("host", ["claude-code", "gemini", "opencode", "cursor"])
def test_a_fresh_set_up_is_in_order(check, host):
    main(["setup", host])
    assert check(host) == ("ok", "Connected by the project's set-up. No hook has fired here yet.")
    main(["setup", host, "--user"])
    assert check(host) == ("ok", "Connected by the project's set-up and your set-up. No hook has fired here yet.")


@pytest.mark.parametrize("host", ["claude-code", "codex"])
@pytest.mark.parametrize(
    ("python", "fault"), [(sys.executable, "out of date"), ("/gone/python", "is missing"), ("git", "another install")]
)
def test_an_earlier_set_up_is_mended_by_the_command_that_is_named(scene, check, host, python, fault):
    scene.put({name: text.replace("{python}", Path(python).as_posix()) for name, text in RELEASED[host].items()})
    state, message = check(host)
    assert (state, fault in message) == ("warning", True)
    mend(message)
    assert "postil setup" not in check(host)[1]


def test_a_moved_opencode_plugin_is_mended_by_the_command_that_is_named(scene, check):
    main(["setup", "opencode", "--user"])
    loader = scene.base / "user/.config/opencode/plugins/postil.js"
    loader.write_text(loader.read_text().replace("index.js", "gone/index.js"))
    mend(check("opencode")[1])
    assert check("opencode") == ("ok", "Connected by your set-up. No hook has fired here yet.")


def test_a_broken_file_that_hides_a_set_up_is_named(scene, check):
    main(["setup", "gemini"])
    settings = scene.root / ".gemini/settings.json"
    settings.write_text(settings.read_text() + "}")
    state, message = check("gemini")
    assert (state, str(settings) in message) == ("warning", True)


def test_a_plugin_needs_postil_on_path_and_can_be_off_in_a_project(scene, check, monkeypatch):
    scene.put({".claude/settings.json": '{"enabledPlugins": {"postil@postil": true}}'}, scene.base / "user")
    monkeypatch.setenv("PATH", str(scene.base))
    state, message = check("claude-code")
    assert (state, "pipx install" in message, "mcp__plugin_postil_postil" in message) == ("warning", True, True)
    scene.put({".claude/settings.local.json": '{"enabledPlugins": {"postil@postil": false}}'})
    assert check("claude-code")[1].startswith("Not connected")


def test_a_hook_counts_for_its_own_host_and_project(scene, check):
    Host(scene, "codex").send("SessionStart", source="startup")
    other = scene.base / "other"
    scene.project({"b.py": ""}, other)
    Host(scene, "claude-code").send("SessionStart", source="startup", cwd=str(other))
    assert ["last fired" in check(host)[1] for host in ("codex", "claude-code")] == [True, False]


def test_the_plugins_server_stands_back_only_for_one_that_will_run(scene, check):
    host, folder = load_host("claude-code"), scene.root / "sub"
    assert not host.has_server(folder)
    main(["setup", "claude-code"])
    assert host.has_server(folder)
    scene.put({".claude/settings.local.json": '{"disabledMcpjsonServers": ["postil"]}'})
    assert not host.has_server(folder)
    scene.put({".claude/settings.local.json": "", ".mcp.json": '{"mcpServers": {"postil": {"command": "/gone"}}}'})
    assert not host.has_server(folder)
