"""Each host's events, through the real command."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.agent import Agent, block, remember
from support.hooks import Host
from support.scene import TARIFF

PUSHING = {"when": {"ops": ["git-push"]}}


@pytest.fixture
def user(scene):
    user = scene.local({"tariff.py": TARIFF, "parcel.py": "def label_parcel():\n    return 1\n"}, index=False)
    user.request("add_rule", kind="never", text="Edit generated files")
    return user


def task_of(user):
    agent = Agent(user, "onlooker")
    (task,) = agent.task("list")["tasks"]
    return task


@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_rules_and_the_briefing_come_at_the_start_on_a_change_and_after_compaction(scene, user, name):
    remember(user, "Ship the tariff rework", kind="goal")
    host = Host(scene, name)
    first = host.told("SessionStart", source="startup")
    assert first.startswith("<postil-rules>")
    assert "Ship the tariff rework" in block(first, "briefing")
    assert host.told("UserPromptSubmit", prompt="Hello") == ""
    assert host.told("SessionStart", source="compact") == first
    user.request("add_rule", kind="must", text="Write tests")
    assert "MUST: Write tests" in host.told("UserPromptSubmit", prompt="Go on")
    for_subagent = host.told("SubagentStart", agent_id="a1", agent_type="Explore")
    assert "MUST: Write tests" in for_subagent
    assert not block(for_subagent, "briefing")


def test_a_read_is_queued_for_the_next_query_and_shows_the_margin(scene, user):
    note = remember(user, "Tariffs round up", files=["tariff.py:1"])
    host = Host(scene)
    assert note in block(host.after("Read", file_path=str(scene.root / "tariff.py")), "margin")
    assert user.cited("label_parcel") == []
    assert host.after("read", file_path="parcel.py") == ""
    assert user.cited("label_parcel") == ["parcel.py:1"]
    assert not list(scene.home.glob("indexes/*/queue/*"))


def test_notes_come_on_a_prompt_and_before_an_edit(scene, user):
    by_words = remember(user, "ECONNRESET means the pool is stale")
    anchored = remember(user, "Tariffs round up", files=["tariff.py:1"])
    host = Host(scene)
    text = host.told("UserPromptSubmit", prompt="Why ECONNRESET again?")
    assert by_words in block(text, "notes")
    assert Host(scene, session="echo").told("UserPromptSubmit", prompt=text) == ""
    assert anchored in host.told("PreToolUse", tool_name="Edit", tool_input={"file_path": "tariff.py"})


@pytest.mark.parametrize(("name", "tool"), [("claude-code", "Bash"), ("codex", "Bash"), ("cursor", "Shell")])
def test_a_hold_is_a_denial_and_the_retry_is_left_to_the_host(scene, user, name, tool):
    note = remember(user, "Pushing deploys", trigger=PUSHING)
    host = Host(scene, name)
    held = host.before(tool, command="git push")
    if name == "cursor":
        assert (held["permission"], note in held["agent_message"]) == ("deny", True)
    else:
        held = held["hookSpecificOutput"]
        assert (held["permissionDecision"], note in held["permissionDecisionReason"]) == ("deny", True)
    assert "permission" not in json.dumps(host.before(tool, command="git push"))


def test_codex_patches_plans_and_reads_through_the_shell(scene, user):
    note = remember(user, "Tariffs round up", files=["tariff.py"])
    host = Host(scene, "codex")
    assert "call end_session" in host.after(
        "update_plan", plan=[{"step": "Rework", "status": "in_progress"}, {"step": "Test", "status": "pending"}]
    )
    host.after("Bash", command="cd . && sed -n '1,40p' parcel.py | head")
    scene.put({"zones.py": "def zone_of():\n    pass\n"})
    patch = "*** Begin Patch\n*** Update File: tariff.py\n@@\n-a\n+b\n*** Add File: zones.py\n+x\n*** End Patch"
    assert note in host.after("apply_patch", command=patch)
    assert [user.cited(name) for name in ("label_parcel", "zone_of")] == [["parcel.py:1"], ["zones.py:1"]]
    task = task_of(user)
    assert [step["status"] for step in task["steps"]] == ["in_progress", "pending"]
    assert {file["path"] for file in task["files"] if file["written"]} == {"tariff.py", "zones.py"}
    assert host.send("Stop") == {}


def test_claude_codes_tasks_are_steps_and_a_resumed_one_knows_what_it_read(scene, user):
    host = Host(scene)
    host.after("TodoWrite", todos=[{"content": "Rework", "status": "pending", "activeForm": "Reworking"}])
    host.send("TaskCreated", task_id="2", task_subject="Test")
    host.send("TaskCompleted", task_id="1", task_subject="Rework")
    host.after("Read", file_path="parcel.py")
    task = task_of(user)
    assert task["steps"] == [{"content": "Rework", "status": "completed"}, {"content": "Test", "status": "pending"}]
    scene.put({"parcel.py": "def label_parcel():\n    return 2\n"})
    assert "label_parcel changed" in block(host.told("SessionStart", source="resume"), "task")


def test_a_session_outlives_its_hooks(scene, user):
    def is_open():
        Agent(user, "another")
        return not next(s for s in user.request("session/list")["sessions"] if s["id"] == "s")["ended_at"]

    host = Host(scene)
    host.send("SessionStart", source="startup")
    assert is_open()
    host.send("SessionEnd", reason="other")
    assert not is_open()


def test_parallel_hooks_lose_nothing_and_repeat_nothing(scene, user):
    paths = [f"part{number}.py" for number in range(6)]
    scene.put(dict.fromkeys(paths, "x = 1\n"))
    host = Host(scene)
    with ThreadPoolExecutor(len(paths)) as threads:
        texts = list(threads.map(lambda path: host.after("Read", file_path=path), paths))
    assert sum("<postil-rules>" in text for text in texts) == 1
    host.send("TaskCreated", task_subject="Rework")
    assert sorted(file["path"] for file in task_of(user)["files"]) == paths


def test_cursor_gets_at_the_next_call_what_it_cannot_take_at_once(scene, user):
    note = remember(user, "ECONNRESET means the pool is stale")
    host = Host(scene, "cursor")
    start = host.event("SessionStart", session_id="s")
    assert host.run(json.dumps(start), "hook", "claude-code").stdout == ""
    assert "Edit generated files" in host.told("SessionStart")
    assert host.send("UserPromptSubmit", prompt="Why ECONNRESET again?") == {"continue": True}
    assert note in host.after("Write", path="parcel.py")
    assert host.send("PreCompact", trigger="auto") == {}
    assert "Edit generated files" in host.after("Grep", pattern="x")
    assert host.send("Stop", status="aborted", loop_count=0) == {}


@pytest.mark.parametrize(("name", "most"), [("claude-code", 10_000), ("codex", 7500)])
def test_what_is_over_the_hosts_limit_is_announced_and_comes_later(scene, user, name, most):
    rules = [f"Rule {number}: " + f"规则{number} " * 120 for number in range(12)]
    for rule in rules:
        user.request("add_rule", kind="must", text=rule)
    user.request("edit_memory_page", command="create", path="MEMORY.md", file_text="long " * 2000 + "the end")
    note = remember(user, "ECONNRESET means the pool is stale")
    host = Host(scene, name)
    texts = [host.told("UserPromptSubmit", prompt="Why ECONNRESET again?")]
    assert texts[0].startswith("<postil-rules>")
    assert not user.request("memory_audit", action="recall")["events"]
    while "The rest follows" in texts[-1]:
        texts.append(host.after("Glob", pattern="*"))
    assert max(len(text.encode()) for text in texts) <= most
    assert [sum(item in text for text in texts) for item in (*map(str.strip, rules), note, "the end")] == [1] * 14
    assert all(text.count("<postil-") == text.count("</postil-") for text in texts)


def test_a_prompt_recalls_a_symbol_by_its_new_name(scene, user):
    note = remember(user, "Mind the order", files=["tariff.py:1"])
    scene.put({"tariff.py": TARIFF.replace("compute_tariff", "price_parcel")})
    user.request("index_path", path=".")
    assert note in Host(scene).told("UserPromptSubmit", prompt="Speed up price_parcel")
