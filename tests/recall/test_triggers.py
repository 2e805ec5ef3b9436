"""What fires a trigger, and how a triggered note holds a call."""

import pytest

from support.agent import Agent, bash, edit, read, remember

PUSH = {"when": {"ops": ["git-push"]}}
GENERATED = {"when": {"writes": ["gen/*"]}}
ARCHIVE = {"when": {"ops": ["file-delete"]}, "guard": {"paths": ["var/archive/*"]}}
REFUND = {"when": {"intents": ["refund", "退款"]}}

CASES = {
    "op": (PUSH, [bash("cd a && sudo git push")], [bash("echo git push"), bash("ls # git push"), "git push"]),
    "writes": (
        GENERATED,
        [edit("gen/a/b.py"), edit("./GEN/a.py"), bash("cd gen && echo x > a.py"), bash("rm -r gen")],
        [read("gen/a.py"), edit("src/gen.py"), {"tool": "str_replace_editor", "command": "view", "path": "gen/a"}],
    ),
    "program": (
        {"when": {"commands": ["pytest"]}},
        [bash(line) for line in ("cd a && timeout 9 pytest -x", ".venv/bin/pytest", "uv run pytest", "sh -c pytest")],
        [bash(line) for line in ("echo pytest", "pip install pytest", "command -v pytest", "pytest-watch")],
    ),
    "first words": (
        {"when": {"commands": ["npm run build", "./scripts/ship.sh"]}},
        [bash(line) for line in ("npm --prefix web run -s build -- -w", "CI=1 npm run 'build'", "sh scripts/ship.sh")],
        [bash(line) for line in ("npm run", "npm run build:docs", "npm help run build", "cat scripts/ship.sh")],
    ),
    "options": (
        {"when": {"commands": ["git clean -fd", "git push --force"]}},
        [bash("git -C a clean -d -xf"), bash("git push origin main --force")],
        [bash("git clean -f"), bash("git push --force-with-lease"), bash("git commit -m push --force")],
    ),
    "rooted pattern": ({"when": {"writes": ["/gen"]}}, [edit("gen/a.py")], [edit("src/a.py")]),
    "paths": (
        ARCHIVE,
        [bash(f"rm -rf {path}") for path in ("var/archive/1", "var", "var/arch*", "*", ".")],
        [bash("rm -rf var/cache"), bash("rm *.log"), bash("rm a; touch var/archive/b"), edit("var/archive/a")],
    ),
    "not_paths": ({**GENERATED, "guard": {"not_paths": ["gen/draft_*"]}}, [edit("gen/a")], [edit("gen/draft_a")]),
    "guard alone": ({"guard": {"paths": ["gen/*"]}}, [], [edit("gen/a")]),
    "tags": ({**PUSH, "guard": {"tags": ["Vue"]}}, [bash("git push")], []),
    "other tags": ({**PUSH, "guard": {"tags": ["react"]}}, [], [bash("git push")]),
    "hosts": ({**PUSH, "guard": {"hosts": ["plan9"]}}, [], [bash("git push")]),
    "shell": ({"when": {"ops": ["shell-run"]}}, [bash("make")], [{"tool": "edit_memory_page", "command": "create"}]),
    "intent": (
        REFUND,
        ["Refunds are broken", "帮客户退款"],
        ['Bold "Get a refund"', "Open src/refund.py", "把 退款流程.png 删了", "改「退款」的颜色", bash("refund")],
    ),
    "going public": ({"when": {"ops": ["go-public"]}}, ["Let's open source it"], ["Find an open source library"]),
    "older keys": (
        {"actions": ["npm-pack"], "keywords": ["changelog", "fix"], "paths": ["*.py"]},
        [bash("npm publish"), "Write the changelog"],
        ["fix it", edit("a.py")],
    ),
}


@pytest.mark.parametrize(("trigger", "firing", "silent"), CASES.values(), ids=CASES)
def test_what_fires_a_trigger(scene, trigger, firing, silent):
    client = scene.local({"package.json": '{"dependencies": {"@vue/shared": "1"}}'})
    remember(client, "Warning", trigger=trigger)

    def fires(event):
        agent = Agent(client, repr(event))
        return (agent.step(event) if isinstance(event, str) else agent.step(None, event))["notes"]

    assert [event for event in firing + silent if fires(event)] == firing


def test_an_intent_waits_for_the_write_that_its_guard_names(scene):
    client = scene.local({})
    note = remember(client, "Warning", trigger={**REFUND, "guard": {"paths": ["billing/*"]}})
    agent = Agent(client)
    assert agent.step("Add refunds")["notes"] == []
    assert agent.step("Add refunds", edit("billing/a.py"))["notes"] == [note]


def test_a_subagents_task_is_no_intent_but_its_calls_count(scene):
    client = scene.local({})
    remember(client, "Credit", trigger=REFUND)
    note = remember(client, "Warning", trigger=PUSH)
    assert Agent(client, subagent=True).step("refund", bash("git push"))["notes"] == [note]


def test_doctor_lists_the_triggers_that_cannot_fire(scene):
    client = scene.local({"package.json": '{"name": "shop"}'})
    dead = [
        {"guard": {"paths": ["a"]}},
        {"when": {"intents": ["src/a.py"]}},
        {**PUSH, "guard": {"hosts": ["plan9"]}},
        {**PUSH, "guard": {"tags": ["react"]}},
        {**GENERATED, "guard": {"not_paths": ["gen/*"]}},
        {**GENERATED, "guard": {"paths": ["src/*"]}},
        {"when": {"ops": ["read-image"]}, "guard": {"paths": ["a/*"]}},
    ]
    ids = [remember(client, f"Note {n}", trigger=trigger) for n, trigger in enumerate([*dead, PUSH, ARCHIVE, REFUND])]
    report = scene.run("doctor").stdout
    assert [id for id in ids if id in report] == ids[: len(dead)]


def test_a_call_is_held_once(scene):
    client = scene.local({})
    remember(client, "Pushes cost money", trigger=PUSH)
    agent = Agent(client)
    assert agent.hold(bash("git status")) is None
    assert "Pushes cost money" in agent.hold(bash("git push"))
    assert agent.step()["message"] == ""
    assert agent.hold(bash("git push")) is None
    assert agent.hold(bash("git push origin")) is None
    assert agent.step(None, bash("git push"))["notes"] == []


def test_calls_made_together_are_all_held(scene):
    client = scene.local({})
    remember(client, "Generated", trigger=GENERATED)
    agent = Agent(client)
    assert all(agent.hold(edit(path)) for path in ("gen/a", "gen/b"))
    agent.step()
    assert not any(agent.hold(edit(path)) for path in ("gen/c", "gen/a", "gen/b"))


def test_a_retry_passes_though_more_notes_are_waiting(scene):
    client = scene.local({})
    for number in range(5):
        remember(client, f"Warning {number}", trigger=PUSH)
    agent = Agent(client)
    assert "2 more notes" in agent.hold(bash("git push"))
    assert agent.hold(bash("git push")) is None
    assert len(agent.step()["notes"]) == 2


@pytest.mark.parametrize(("setting", "pending"), [("false", True), ("true", False)])
def test_a_call_that_is_not_held_gets_its_note_in_the_message(scene, setting, pending):
    scene.configure(f"[prompt]\nhold = {setting}")
    client = scene.local({})
    note = remember(client, "Warning", trigger=PUSH)
    context = Agent(client).step(None, {**bash("git push"), "pending": pending})
    assert (context["hold"], context["notes"]) == (None, [note])
