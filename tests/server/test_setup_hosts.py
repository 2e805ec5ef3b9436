"""`postil setup claude-code|codex|cursor`."""

import codecs
import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from postil.server.cli.main import main
from postil.server.cli.setup import command as setup_command
from support.sidecar import POSTIL

COMMON = {"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStart", "Stop", "SessionEnd"}
EVENTS = {
    "claude-code": COMMON | {"PostToolUseFailure", "PostToolBatch", "TaskCreated", "TaskCompleted"},
    "codex": COMMON,
    "cursor": {
        "sessionStart",
        "beforeSubmitPrompt",
        "preToolUse",
        "postToolUse",
        "postToolUseFailure",
        "preCompact",
        "afterAgentResponse",
        "stop",
    },
}
FILES = {
    "claude-code": (".mcp.json", ".claude/settings.json"),
    "codex": (".codex/config.toml", ".codex/hooks.json"),
    "cursor": (".cursor/mcp.json", ".cursor/hooks.json"),
}
PERSONAL = ".claude/settings.local.json"
SETTINGS = """\
{
\t"permissions": {"allow": ["Bash(ls)", "Read(café)"], "ratio": 1.50},
\t"hooks": {
\t\t"Stop": [
\t\t\t{"hooks": [{"type": "command", "command": "say 'done && postil hook claude-code"}]}
\t\t],
\t\t"Notification": []
\t}
}
"""
CONFIG = """\
# My settings.
model = "large"  # for now

[mcp_servers.docs]
command = 'docs'

# About the profile.
[profiles.fast]
model = "small"
"""


@pytest.fixture
def run(scene, monkeypatch, capsys):
    """Returns the exit status and all that was printed."""
    scene.put({"pyproject.toml": "", "src/a.py": ""})
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(scene.base / "user"))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("POSTIL_HOME", str(scene.home))
    return lambda *words: (main(["-C", str(scene.root / "src"), "setup", *words]), "".join(capsys.readouterr()))


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def server_in(path):
    text = path.read_text(encoding="utf-8-sig")
    return (tomllib.loads(text)["mcp_servers"] if path.suffix == ".toml" else json.loads(text)["mcpServers"])["postil"]


def commands_in(path):
    return {
        event: [handler["command"] for entry in entries for handler in entry.get("hooks", [entry])]
        for event, entries in json.loads(path.read_bytes())["hooks"].items()
    }


@pytest.mark.parametrize("host", FILES)
def test_it_installs_once_and_leaves_no_trace(scene, run, host):
    servers, hooks = (scene.root / name for name in FILES[host])
    before = contents(scene.base)
    steps = [f"write the MCP server to {servers}", f"write the hooks to {hooks}"]
    if host == "claude-code":
        steps += [f"write the hooks to {scene.root / PERSONAL}", f"allow the tools in {scene.root / PERSONAL}"]
    assert run(host, "--dry-run") == (0, "".join(f"Would {step}\n" for step in steps))
    assert contents(scene.base) == before

    assert run(host)[0] == 0
    server = server_in(servers)
    folder = ["-C", "${workspaceFolder}"] * (host == "cursor")
    assert [server["command"], *server["args"]] == [*POSTIL, *folder, "mcp"]
    assert commands_in(hooks).keys() == EVENTS[host]
    assert all(command.endswith(f"postil hook {host}") for (command,) in commands_in(hooks).values())
    assert run(host) == (0, "Nothing to change.\n")

    assert run(host, "--remove")[0] == 0
    assert contents(scene.base) == before
    assert run(host, "--remove") == (0, "Nothing to change.\n")


def test_an_empty_git_folder_above_the_project_is_left_alone(scene, run):
    (stray := scene.base / ".git").mkdir()
    assert run("claude-code")[0] == 0
    assert list(stray.iterdir()) == []


def test_git_ignores_the_personal_file_until_set_up_is_removed(scene, run):
    def list_untracked():
        return subprocess.check_output(["git", "ls-files", "--others", "--exclude-standard"], cwd=scene.root, text=True)

    scene.git("init", "-q")
    scene.put({".git/info/exclude": "src/"})
    run("claude-code")
    assert list_untracked().split() == [".claude/settings.json", ".mcp.json", "pyproject.toml"]
    assert run("claude-code") == (0, "Nothing to change.\n")
    run("claude-code", "--remove")
    assert (scene.root / ".git/info/exclude").read_text() == "src/\n"


@pytest.mark.parametrize(
    ("host", "variable", "names"),
    [
        ("claude-code", None, {"user/.claude.json", "user/.claude/settings.json"}),
        ("claude-code", "CLAUDE_CONFIG_DIR", {"moved/.claude.json", "moved/settings.json"}),
        ("codex", None, {"user/.codex/config.toml", "user/.codex/hooks.json"}),
        ("codex", "CODEX_HOME", {"moved/config.toml", "moved/hooks.json"}),
        ("cursor", None, {"user/.cursor/mcp.json", "user/.cursor/hooks.json"}),
    ],
)
def test_user_writes_the_home_folders_files(scene, run, monkeypatch, host, variable, names):
    if variable:
        monkeypatch.setenv(variable, str(scene.base / "moved"))
    before = contents(scene.base)
    run(host, "--user")
    written = [path for path in contents(scene.base).keys() - before.keys() if path.is_file()]
    assert {path.relative_to(scene.base).as_posix() for path in written} == names


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize(
    ("host", "name", "text"),
    [("claude-code", ".claude/settings.json", SETTINGS), ("codex", ".codex/config.toml", CONFIG)],
    ids=["json", "toml"],
)
def test_the_rest_of_a_file_stays_byte_for_byte(scene, run, host, name, text, mark, newline):
    original = mark + text.encode().replace(b"\n", newline)
    scene.put({name: original})
    assert run(host)[0] == 0
    installed = (scene.root / name).read_bytes()
    assert installed.startswith(original[:40])
    assert installed != original
    assert installed.count(newline) == installed.count(b"\n")
    run(host, "--remove")
    assert (scene.root / name).read_bytes() == original


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = { docs = { command = "docs" } }\n',
        'mcp_servers.docs.command = "docs"\nmodel = "large"\n',
        '[mcp_servers]\ndocs = { command = "docs" }',
        '[mcp_servers.postil]\ncommand = "old"\n\n# Keep me.\n[mcp_servers.docs]\ncommand = "docs"\n',
        '[mcp_servers.docs]\ncommand = "docs"\n[a]\n[mcp_servers.postil.env]\nA = "b"\n# Keep me.\n[b]\n',
    ],
)
def test_other_ways_to_write_toml(scene, run, text):
    scene.put({".codex/config.toml": text})
    path = scene.root / ".codex/config.toml"
    assert run("codex")[0] == 0
    assert server_in(path)["command"] == sys.executable
    assert run("codex", "--remove")[0] == 0
    assert tomllib.loads(path.read_text())["mcp_servers"] == {"docs": {"command": "docs"}}
    assert path.read_text().count("# Keep me.") == text.count("# Keep me.")


def test_another_installations_entries_are_updated_with_the_users_changes_kept(scene, run):
    ours, theirs = {"command": "'/old place/postil' hook claude-code", "timeout": 5}, {"command": "lint"}
    scene.put(
        {
            ".mcp.json": json.dumps({"mcpServers": {"postil": {"command": "old", "env": {"A": "b"}}}}),
            ".claude/settings.json": json.dumps({"hooks": {"Stop": [{"matcher": "x", "hooks": [ours, theirs]}]}}),
        }
    )
    settings = scene.root / ".claude/settings.json"
    run("claude-code")
    assert server_in(scene.root / ".mcp.json") == {
        "command": POSTIL[0],
        "args": [*POSTIL[1:], "mcp"],
        "env": {"A": "b"},
    }
    ours["command"] = commands_in(settings)["SessionStart"][0]
    assert json.loads(settings.read_text())["hooks"]["Stop"] == [{"matcher": "x", "hooks": [ours, theirs]}]
    run("claude-code", "--remove")
    assert json.loads(settings.read_text()) == {"hooks": {"Stop": [{"matcher": "x", "hooks": [theirs]}]}}


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_the_first_releases_set_up_is_mended_with_the_users_changes_kept(scene, run, host):
    recorded = json.loads((Path(__file__).parents[1] / "release/fixtures/0.1.0/setup.json").read_bytes())[host]
    scene.put({name: text.replace("{python}", "python").replace("30", "77") for name, text in recorded.items()})
    servers, hooks = (scene.root / name for name in FILES[host])
    before = server_in(servers)
    status, output = run(host)
    assert (status, "Still to do" in output) == (0, True)
    added = {"omit_tools_from": ["deferred"]} if host == "codex" else {}
    assert server_in(servers) == {**before, "command": POSTIL[0], **added}
    assert {event: len(commands) for event, commands in commands_in(hooks).items()} == dict.fromkeys(EVENTS[host], 1)
    assert json.loads(hooks.read_bytes())["hooks"]["Stop"][0]["hooks"][0]["timeout"] == 77
    assert json.loads(hooks.read_bytes())["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"] == (3 if added else 77)
    assert run(host) == (0, "Nothing to change.\n")


def test_claude_codes_personal_settings_repeat_the_hooks_and_allow_what_destroys_nothing(scene, run):
    narrowed = {"matcher": "Bash", "hooks": [{"type": "command", "command": "postil hook claude-code", "timeout": 5}]}
    personal = '{\n  "permissions": {\n    "allow": [\n      "Bash(ls)"\n    ]\n  }\n}\n'
    scene.put({".claude/settings.json": json.dumps({"hooks": {"PreToolUse": [narrowed]}}), PERSONAL: personal})
    run("claude-code")
    shared, own = (json.loads((scene.root / name).read_bytes()) for name in (".claude/settings.json", PERSONAL))
    assert own["hooks"] == shared["hooks"]
    assert own["hooks"]["PreToolUse"][0]["matcher"] == "Bash"
    assert (own["enabledMcpjsonServers"], list(shared)) == (["postil"], ["hooks"])
    allowed = {rule.removeprefix("mcp__postil__") for rule in own["permissions"]["allow"]}
    assert allowed >= {"Bash(ls)", "query_memory", "read_code", "remember", "end_session"}
    assert not allowed & {"forget", "edit_memory_page", "mcp__postil"}
    run("claude-code", "--remove")
    assert (scene.root / PERSONAL).read_text() == personal


def test_the_users_choice_of_what_codex_declares_stays(scene, run):
    scene.put({".codex/config.toml": "[mcp_servers.postil]\nomit_tools_from = []\n"})
    run("codex")
    assert server_in(scene.root / ".codex/config.toml")["omit_tools_from"] == []


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("hooks.json", '{\n// mine\n"hooks": {}}', "line 2"),
        ("hooks.json", '{"hooks": {},}', "trailing commas"),
        ("hooks.json", "[]", "one JSON object"),
        ("hooks.json", '{"hooks": {"Stop": {}}}', "`Stop` should be a list"),
        ("hooks.json", '{"a": 1, "a": 2}', "`a` appears twice"),
        ("hooks.json", "{}".encode("utf-16"), "not UTF-8"),
        ("config.toml", "model = \n", "line 1"),
        ("config.toml", "mcp_servers = 3\n", "`mcp_servers` should be a table"),
    ],
)
def test_a_file_that_cannot_be_parsed_stops_every_write(scene, run, name, content, problem):
    scene.put({f".codex/{name}": content})
    before = contents(scene.base)
    status, output = run("codex")
    assert status == 1
    assert f"{name} cannot be edited" in output
    assert problem in output
    assert contents(scene.base) == before


@pytest.mark.skipif(sys.platform == "win32", reason="links, modes and a POSIX shell")
class TestOnPosix:
    def test_a_link_and_its_files_mode_are_kept(self, scene, run):
        scene.put({"dotfiles/mcp.json": "{}\n"})
        real = scene.root / "dotfiles/mcp.json"
        real.chmod(0o640)
        (scene.root / ".mcp.json").symlink_to(real)
        run("claude-code")
        assert server_in(real)["command"] == sys.executable
        run("claude-code", "--remove")
        assert (scene.root / ".mcp.json").is_symlink()
        assert (real.read_text(), real.stat().st_mode & 0o777) == ("{}\n", 0o640)

    def test_the_hook_runs_from_an_awkward_folder_with_no_path(self, scene, run, monkeypatch):
        scene.put({"Jo's $tools/python": '#!/bin/sh\necho "$@"\n'})
        (python := scene.root / "Jo's $tools/python").chmod(0o755)
        monkeypatch.setattr(setup_command, "THIS_POSTIL", [str(python), *POSTIL[1:]])
        run("cursor")
        (command,) = commands_in(scene.root / ".cursor/hooks.json")["stop"]
        assert subprocess.check_output(command, shell=True, env={"PATH": ""}) == b"-P -m postil hook cursor\n"
        assert run("cursor") == (0, "Nothing to change.\n")

    def test_portable_entries_name_no_folder(self, scene, run, monkeypatch):
        monkeypatch.setenv("PATH", str(scene.root / "bin"))
        assert "postil is not on PATH" in run("codex", "--portable")[1]
        scene.put({"bin/postil": ""})
        (scene.root / "bin/postil").chmod(0o755)
        run("codex", "--portable")
        assert server_in(scene.root / ".codex/config.toml")["command"] == "postil"
        assert commands_in(scene.root / ".codex/hooks.json")["Stop"] == ["postil hook codex"]
