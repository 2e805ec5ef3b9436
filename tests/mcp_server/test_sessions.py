"""One conversation is one session, across its hooks and its MCP calls."""

import itertools
import os
from contextlib import closing

import pytest

from support.agent import block
from support.doors import Mcp
from support.hooks import Host
from support.scene import TARIFF
from support.sidecar import POSTIL

CALL_IDS = (f"call-{number}" for number in itertools.count())


@pytest.fixture
def user(scene):
    return scene.local({"prices.py": TARIFF}, index=False)


@pytest.fixture
def server(scene, user):
    with closing(Mcp(scene, [*POSTIL, "-C", str(scene.root)])) as server:
        yield server


def announce(host, tool, arguments, **fields):
    """Send the hook that comes before a call, and return the `_meta` that this host gives the call itself."""
    id = next(CALL_IDS)
    name = f"MCP:{tool}" if host.name == "cursor" else f"mcp__plugin_postil_postil__{tool}"
    host.send("PreToolUse", tool_name=name, tool_input=arguments, tool_use_id=id, **fields)
    if host.name == "codex":
        agent = fields.get("agent_id")
        source = {"thread_source": "subagent" if agent else "user"}
        return {"sessionId": host.session, "threadId": agent or host.session, "x-codex-turn-metadata": source}
    return {"claudecode/toolUseId": id} if host.name == "claude-code" else {}


def call(server, host, tool, arguments, **fields):
    return server.text(server.begin(tool, announce(host, tool, arguments, **fields), **arguments))


@pytest.mark.parametrize("name", ["claude-code", "codex", "cursor"])
def test_tools_act_in_the_hooks_session(scene, user, server, name):
    host = Host(scene, name)
    host.after("TodoWrite", todos=[{"content": "Rework the zones", "status": "pending"}])
    assert "no task" not in call(server, host, "remember", {"title": "Zone 9", "body": "A test.", "scope": "task"})
    call(server, host, "end_session", {"summary": "Half done."})
    assert [(each["id"], each["summary"]) for each in user.request("session/list")["sessions"]] == [("s", "Half done.")]
    assert [hit["title"] for hit in user.hits("", type="note", scope="task")] == ["Zone 9"]
    assert not list((scene.home / "calls").iterdir())


@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_a_subagent_is_told_from_its_parent_even_in_the_same_call(scene, user, server, name):
    host, rule = Host(scene, name), {"kind": "must", "text": "Write tests"}
    childs, parents = announce(host, "add_rule", rule, agent_id="a1"), announce(host, "add_rule", rule)
    assert server.text(server.begin("add_rule", childs, **rule)).startswith("[FORBIDDEN]")
    assert user.hits("", type="rule") == []
    server.text(server.begin("add_rule", parents, **rule))
    (added,) = user.hits("", type="rule")
    for tool, arguments in [("end_session", {"summary": "Done"}), ("forget", {"ids": [added["id"]]})]:
        assert call(server, host, tool, arguments, agent_id="a1").startswith("[FORBIDDEN]")
    call(server, host, "remember", {"title": "Zones", "body": "There are five."}, agent_id="a1")
    assert user.request("read_memory", ref="Zones")["note"]["author"] == "subagent"


def test_what_read_code_shows_counts_in_the_hooks_session(scene, user, server):
    scene.put({"prices.py": TARIFF + "def other(): ...\n"})
    user.request("remember", title="SHOWN-MARK", body="Cents.", files=["prices.py:1"])
    user.request("remember", title="MARGIN-MARK", body="Other.", files=["prices.py:6"])
    host = Host(scene)
    assert "SHOWN-MARK" in call(server, host, "read_code", {"ref": "compute_tariff"})
    margin = block(host.after("mcp__postil__read_code", ref="compute_tariff"), "margin")
    assert ("MARGIN-MARK" in margin, "SHOWN-MARK" in margin) == (True, False)


def test_the_same_call_in_another_project_is_not_taken_for_this_ones(scene, user, server):
    other = scene.project({"other.py": ""}, root=scene.base / "other")
    arguments = {"summary": "Done."}
    announce(Host(scene, "cursor"), "end_session", arguments, workspace_roots=[str(other)])
    server.use("end_session", **arguments)
    (session,) = user.request("session/list")["sessions"]
    assert session["id"].startswith("mcp-")


def test_tools_follow_claude_code_into_a_worktree(scene, user, server):
    worktree = scene.root / ".claude/worktrees/w"
    scene.git("worktree", "add", "-q", str(worktree))
    (worktree / "fees.py").write_text("def late_fee(): ...\n")
    host = Host(scene)
    call(server, host, "index_path", {"path": "."}, cwd=str(worktree))
    assert "fees.py:1" in call(server, host, "query_memory", {"query": "late_fee"}, cwd=str(worktree))
    assert "fees.py" not in call(server, host, "query_memory", {"query": "late_fee"})


@pytest.mark.parametrize(("name", "client"), [("claude-code", "claude-code"), ("codex", "codex-mcp-client")])
def test_the_rules_come_once_whether_or_not_hooks_bring_them(scene, user, name, client):
    def start(client):
        return closing(Mcp(scene, [*POSTIL, "-C", str(scene.root)], client))

    user.request("add_rule", kind="never", text="RULE-MARK")
    with start(client) as server:
        assert "RULE-MARK" in server.instructions
        assert "RULE-MARK" not in server.use("query_memory", query="tariff")
    scene.run("setup", name)
    with start("another client") as server:
        assert "RULE-MARK" in server.instructions
    with start(client) as server:
        assert "RULE-MARK" not in server.instructions + call(server, Host(scene, name), "query_memory", {"query": "x"})
    with start(client) as server:  # The hooks run, but a matcher leaves out Postil's tools.
        Host(scene, name).send("SessionStart")
        assert "RULE-MARK" not in server.use("query_memory", query="tariff")
    for file in (scene.home / "hook-times").iterdir():
        os.utime(file, (0, 0))
    with start(client) as server:  # The hooks are set up but do not run, as when they are not trusted.
        together = [server.begin("query_memory", query="tariff") for _ in range(3)]
        assert sum("RULE-MARK" in server.text(id) for id in together) == 1
        assert "RULE-MARK" not in server.use("query_memory", query="tariff")


def test_the_instructions_hold_the_rules_wherever_claude_code_runs_no_hook(scene, user):
    def has_rules(folder):
        with closing(Mcp(scene, [*POSTIL, "-C", str(scene.root / folder)], "claude-code")) as server:
            return "RULE-MARK" in server.instructions

    user.request("add_rule", kind="never", text="RULE-MARK")
    scene.git("worktree", "add", "-q", ".claude/worktrees/w")
    scene.put({"pkg/a.py": ""})
    scene.run("setup", "claude-code")
    assert [has_rules(folder) for folder in (".", "pkg", ".claude/worktrees/w")] == [False, False, False]
    scene.put({".claude/settings.local.json": "{}"})
    assert [has_rules(folder) for folder in (".", "pkg")] == [False, True]
    scene.put({".claude/settings.local.json": '{"disableAllHooks": true}'})
    assert has_rules(".")
