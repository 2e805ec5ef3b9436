"""The stories with Postil installed as a plugin, alone or beside `postil setup`, and what `doctor` says of that."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from agents import stories
from agents.agent import by_setup
from postil.protocol.methods.notes import REMEMBER
from support.plugins import REPOSITORY, plugin_files

HOSTS = ["claude-code", "codex", "gemini"]


def as_plugin(agent):
    """Install from a copy of the plugins' files, since Gemini would copy all of a checkout, `.venv` included."""
    source = agent.home / "postil"
    for path in plugin_files():
        copy = source / path.relative_to(REPOSITORY)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(path.read_bytes())
    if agent.name == "gemini":
        agent.run("gemini", "extensions", "install", str(source), "--consent")
        return
    program, verb = ("claude", "install") if agent.name == "claude-code" else ("codex", "add")
    agent.run(program, "plugin", "marketplace", "add", str(source))
    agent.run(program, "plugin", verb, "postil@postil")
    if agent.name == "claude-code":
        agent.tool_prefix = "mcp__plugin_postil_postil__"


def in_every_way(agent):
    """The plugin, the project's set-up and the user's, each with another command line."""
    prefix = agent.tool_prefix
    as_plugin(agent)
    agent.tool_prefix = prefix
    by_setup(agent)
    agent.postil("setup", agent.name, "--user", *["--portable"] * (agent.name != "codex"))


def beside_first_release(agent):
    prefix = agent.tool_prefix
    as_plugin(agent)
    agent.tool_prefix = prefix
    recorded = json.loads((Path(__file__).parents[1] / "release/fixtures/0.1.0/setup.json").read_bytes())
    agent.add_files({name: text.replace("{python}", sys.executable) for name, text in recorded[agent.name].items()})


def diagnose(agent):
    (finding,) = (one for one in json.loads(agent.postil("doctor", "--json"))["findings"] if one["check"] == agent.name)
    return finding["message"]


@pytest.mark.parametrize("host", HOSTS)
def test_memory(open_agent, host):
    agent = open_agent(host, as_plugin)
    assert diagnose(agent).startswith("Connected by the plugin. No hook has fired here yet.")
    stories.memory(agent)
    assert diagnose(agent).startswith("Connected by the plugin. A hook last fired here at")


@pytest.mark.parametrize(("host", "story"), [(host, story) for host in HOSTS[:2] for story in stories.GAPS[host]])
def test_gap(open_agent, host, story):
    story(open_agent(host, as_plugin))


@pytest.mark.parametrize(("host", "install"), [("claude-code", by_setup), *((host, as_plugin) for host in HOSTS)])
def test_a_start_in_a_subfolder(open_agent, host, install):
    stories.subfolder(open_agent(host, install))


@pytest.mark.parametrize(
    ("host", "install"), [*((host, in_every_way) for host in HOSTS), ("claude-code", beside_first_release)]
)
def test_several_installations_double_nothing(open_agent, host, install):
    agent = open_agent(host, install)
    stories.guard_archive(agent)
    agent.postil("rule", "add", "never", "Indent with tabs (RULE-MARK)")
    requests = agent.play(
        "Clear the archive.",
        held=agent.shell("rm archive/1.csv"),
        retried=agent.shell("rm archive/1.csv"),
        queried=agent.tool("query_memory", query="vat"),
    )
    assert requests["first"].tools.count(REMEMBER.description[:40]) == 1
    assert requests["queried"].text.count("RULE-MARK") == 1
    assert requests["held"].text.count("HOLD-MARK") == 1
    assert "already registered" not in agent.output
    assert "pkg/tax.py:1" in requests["queried"]
    assert (stories.count_holds(agent), agent.has_file("archive/1.csv")) == (1, False)


@pytest.mark.parametrize("host", HOSTS)
def test_a_plugin_without_postil_says_how_to_install_it(open_agent, host):
    agent = open_agent(host, as_plugin)
    (agent.bin / "postil").unlink()
    requests = agent.play("Touch a file.", touched=agent.shell("touch made"))
    assert "pipx install" in requests["first"]
    assert agent.has_file("made")


@pytest.mark.parametrize(
    ("host", "command"),
    [
        ("claude-code", "claude plugin disable postil@postil"),
        ("codex", "codex plugin remove postil@postil"),
        ("gemini", "gemini extensions disable postil --scope workspace"),
    ],
)
def test_doctor_knows_a_plugin_that_is_off(open_agent, host, command):
    agent = open_agent(host, as_plugin)
    agent.run(*command.split())
    assert diagnose(agent).startswith("Not connected")


def test_doctor_knows_when_the_opencode_plugin_last_called(open_agent):
    agent = open_agent("opencode")
    agent.play("Say hello.")
    assert diagnose(agent).startswith("Connected by the project's set-up. A hook last fired here at")


def test_set_up_alone_lets_claude_code_save_a_note_but_not_forget_one(open_agent):
    agent = open_agent("claude-code")
    (agent.home / ".claude/settings.json").unlink(missing_ok=True)
    requests = agent.model.script(
        "Remember it.",
        saved=agent.tool("remember", title="The gateway retries", body="Send an idempotency key."),
        forgot=agent.tool("forget", query="gateway"),
    )
    agent.run("claude", "-p", "Remember it.", "--permission-mode", "manual")
    assert "Saved n-" in requests["saved"]
    assert "haven't granted" in requests["forgot"]
    assert "The gateway retries" in agent.postil("note", "list")


@pytest.mark.parametrize("install", [by_setup, as_plugin])
def test_doctor_knows_whether_codex_trusts_the_hooks(open_agent, install):
    agent = open_agent("codex", install)
    assert "/hooks" in diagnose(agent)
    with (agent.home / ".codex/config.toml").open("a") as config:
        for hook in list_codex_hooks(agent):
            own_hash, _, plugins_hash = hook["currentHash"].partition("/")
            config.write(f'\n[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{own_hash}"\n')
            if plugins_hash:
                config.write(f'trusted_content_hash = "{plugins_hash}"\n')
    assert {hook["trustStatus"] for hook in list_codex_hooks(agent)} == {"trusted"}
    assert "/hooks" not in diagnose(agent)
    if install is by_setup:
        agent.postil("setup", "codex", "--portable")
        assert {hook["trustStatus"] for hook in list_codex_hooks(agent)} == {"modified"}
        assert "/hooks" in diagnose(agent)


def list_codex_hooks(agent):
    """Ask Codex for what its `/hooks` screen shows."""
    messages = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(agent.project)]}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["codex", "app-server"], cwd=agent.project, env=agent.env, **pipes) as server:
        print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
        reply = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
    return reply["result"]["data"][0]["hooks"]
