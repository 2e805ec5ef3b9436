import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from postil.protocol.errors import PostilError
from postil.server.hooks.events import parse_event
from postil.server.hooks.handlers import handle_event
from postil.server.hosts import hook_hosts, load_host
from support.fuzzing import damaged, json_values, seeded, texts
from support.scene import TARIFF

PATCH = "*** Update File: tariff.py\n*** Move to: b.py"
TOOLS = {
    "Read": {"file_path": "tariff.py", "offset": 1, "limit": 2},
    "Edit": {"file_path": "tariff.py"},
    "shell": {"command": ["bash", "-lc", "cd . && cat tariff.py"], "workdir": "."},
    "apply_patch": {"input": PATCH},
    "TodoWrite": {"todos": [{"content": "AnchorResolver", "status": "pending"}], "merge": True},
    "TaskUpdate": {"taskId": "1", "subject": "Prices", "status": "deleted"},
    "mcp__postil__manage_task": {"action": "select", "title": "Prices"},
}
EVENTS = [
    *(
        {"hook_event_name": name, "tool_name": tool, "tool_input": arguments}
        for name in ("PreToolUse", "PostToolUse", "PostToolUseFailure")
        for tool, arguments in TOOLS.items()
    ),
    {"hook_event_name": "SessionStart", "source": "compact", "agent_id": "a"},
    {"hook_event_name": "UserPromptSubmit", "prompt": "Fix compute_tariff in @tariff.py"},
    {"hook_event_name": "TaskCreated", "task_id": "1", "task_subject": "AnchorResolver"},
    {"hook_event_name": "PostToolBatch"},
    {"hook_event_name": "BeforeAgent", "prompt": "\n--- Content from referenced files ---\nContent from @tariff.py:"},
    {"hook_event_name": "AfterTool", "tool_name": "read_file", "tool_response": {"error": {}}, "transcript_path": "t"},
    {"hook_event_name": "Stop", "loop_count": 0},
]
VALUES = json_values(texts(["tariff.py", "cat ", "cd ", PATCH, "\ud83d", "[" * 5000]))


@pytest.mark.parametrize("host", [host.name for host in hook_hosts()])
def test_an_odd_event_gets_at_most_one_answer_within_the_hosts_limit(scene, host):
    client = scene.local({"tariff.py": TARIFF}, index=False)
    client.request("remember", title="Cents", body="Floats drift. " * 2000, files=["tariff.py:2"])
    environment = {"POSTIL_HOME": str(scene.home), "CLAUDE_PROJECT_DIR": str(scene.root)}
    # Whatever names the project stays whole, so that no event reaches outside the scene.
    project = {"cwd": str(scene.root)} if host in ("codex", "gemini") else {"workspace_roots": [str(scene.root)]}
    common = {"session_id": "s", "cwd": "."}

    @seeded(40, keeps_state=True)
    @given(st.sampled_from(EVENTS).flatmap(lambda event: damaged(event | common, VALUES)))
    @example({**EVENTS[0], "tool_input": "[" * 5000})
    def run(event):
        said, error = [], None
        data = json.dumps({**event, **project}).encode()
        try:
            handle_event(load_host(host), parse_event(data), environment, said.append)
        except PostilError as raised:
            error = raised
        assert error is None or error.code in ("OUTSIDE_PROJECT", "BAD_PARAMS")
        assert len(said) <= 1
        for output in map(json.loads, filter(None, said)):
            context = output.get("hookSpecificOutput", {}).get("additionalContext", "")
            limit = load_host(host).max_context_bytes
            assert limit is None or len(context.encode()) <= limit

    run()
