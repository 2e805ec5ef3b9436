"""What Claude Code 2.1.358 and Codex 0.177.3 send for worktrees, failures, tasks, attachments and subagents."""

import json
import os
import subprocess

import pytest

from support.agent import Agent, block, remember
from support.hooks import Host
from support.scene import TARIFF

ARCHIVE = {"when": {"ops": ["file-delete"]}, "guard": {"paths": ["archive/*"]}}


@pytest.fixture
def user(scene):
    scene.put({"tariff.py": TARIFF, "my notes.py": "x = 1\n", "archive/1.csv": "a\n"})
    git(scene.root, "init")
    git(scene.root, "add", ".")
    git(scene.root, "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", "Start")
    return scene.local(index=False)


def git(folder, *words):
    subprocess.run(["git", "-C", str(folder), *words], check=True, capture_output=True)


def steps_of(user):
    (task,) = Agent(user, "onlooker").task("list")["tasks"]
    return [(step["content"], step["status"]) for step in task["steps"]]


def test_claude_code_is_followed_into_a_worktree_but_not_into_another_repository(scene, user):
    note = remember(user, "The archive is the only copy", trigger=ARCHIVE)
    git(scene.root, "worktree", "add", ".claude/worktrees/w")
    git(scene.root, "init", "vendor/lib")
    for folder, path in [(".claude/worktrees/w/archive", "1.csv"), ("vendor/lib", "../../archive/1.csv")]:
        host, call = Host(scene, session=folder), {"tool_name": "Bash", "tool_input": {"command": f"rm {path}"}}
        event = host.event("PreToolUse", cwd=str(scene.root / folder), **call)
        assert note in host.run(json.dumps(event), CLAUDE_PROJECT_DIR=str(scene.root)).stdout


@pytest.mark.parametrize("subagent", [{}, {"agent_id": "a1", "agent_type": "default"}])
@pytest.mark.parametrize("workdir", ["vendor/lib", ".."])
def test_codex_stays_in_its_project_whatever_the_workdir(scene, user, workdir, subagent):
    note = remember(user, "The archive is the only copy", trigger=ARCHIVE)
    git(scene.root, "init", "vendor/lib")
    host, folder = Host(scene, "codex"), (scene.root / workdir).resolve()
    host.send("SessionStart", source="startup")
    command = f"rm {os.path.relpath(scene.root / 'archive/1.csv', folder)}".replace("\\", "/")
    held = host.send("PreToolUse", cwd=str(folder), tool_name="Bash", tool_input={"command": command}, **subagent)
    assert note in held["hookSpecificOutput"]["permissionDecisionReason"]


def test_the_roots_of_old_codex_sessions_are_removed(scene, user):
    Host(scene, "codex", "old").send("SessionStart")
    (old,) = (scene.home / "sessions").iterdir()
    os.utime(old, (0, 0))
    Host(scene, "codex", "new").send("SessionStart")
    assert [file == old for file in (scene.home / "sessions").iterdir()] == [False]


def test_a_failed_command_counts_as_work_and_other_failed_calls_do_nothing(scene, user):
    host = Host(scene)

    def fail(tool, **arguments):
        return host.told(
            "PostToolUseFailure", tool_name=tool, tool_input=arguments, error="Exit code 1", is_interrupt=False
        )

    assert "call end_session" not in fail("Edit", file_path="tariff.py")
    assert "call end_session" in fail("Bash", command="echo x=1 > tariff.py && false")
    assert host.send("Stop") == {}


def test_claude_codes_tasks_are_matched_by_id(scene, user):
    host = Host(scene)

    def update(success=True, **arguments):
        host.send("PostToolUse", tool_name="TaskUpdate", tool_input=arguments, tool_response={"success": success})

    for number, subject in enumerate(["Plan", "Test", "Build", "Test"], 1):
        host.send("TaskCreated", task_id=str(number), task_subject=subject)
    update(taskId="1", status="deleted")
    host.send("TaskCompleted", task_id="3", task_subject="Build it")
    update(taskId="3", subject="Build it", status="completed")
    update(taskId="4", status="in_progress")
    update(taskId="9", subject="Not found", success=False)
    assert steps_of(user) == [("Test", "pending"), ("Build it", "completed"), ("Test", "in_progress")]


@pytest.mark.parametrize(
    ("prompt", "path"),
    [("See @tariff.py.", "tariff.py"), ("@tariff.py#L1-2", "tariff.py"), ('And @"my notes.py"?', "my notes.py")],
)
def test_an_attached_file_gets_its_margin(scene, user, prompt, path):
    note = remember(user, "Mind the order", files=[path])
    host = Host(scene)
    assert "postil-margin" not in host.told("UserPromptSubmit", prompt=f"Ask jo@{path} or @nobody or @\0")
    assert note in block(host.told("UserPromptSubmit", prompt=prompt), "margin")
