"""How a command ended, from each host's events. Cursor's follow its documentation, and the others were recorded."""

import json

import pytest

from postil.server.hooks.tools import ToolUse
from postil.server.hosts import hook_hosts
from postil.server.hosts.fields import Fields
from support.hooks import Host

HOSTS = {host.name: host for host in hook_hosts()}
NEITHER = (None, None)


def outcome_of(host, **fields):
    event = Fields({"tool_name": "Bash", "tool_input": {"command": "make"}, **fields})
    (call,) = ToolUse(HOSTS[host], event, "/project").to_calls(pending=False)
    return call.failed, call.output


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"error": "Exit code 3\nout\nerr", "is_interrupt": False}, (True, "out\nerr")),
        ({"error": "Exit code 1"}, (True, "")),
        ({"error": "Exit code 1\nout", "is_interrupt": True}, NEITHER),
        ({"error": "Exit code 143\nCommand timed out"}, NEITHER),
        ({"error": "The shell could not be started"}, NEITHER),
        ({"tool_response": {"stdout": "out", "stderr": "err"}}, (False, "out\nerr")),
        ({"tool_response": {"stdout": "bin", "stderr": "\nShell cwd was reset to /project"}}, (False, "bin")),
        ({"tool_response": {"stdout": "a", "backgroundTaskId": "b8", "timedOutAfterMs": 1000}}, NEITHER),
        ({"tool_response": {"stdout": "a", "interrupted": True}}, NEITHER),
        ({"tool_response": {"stdout": "", "returnCodeInterpretation": "No matches found"}}, NEITHER),
        ({"tool_response": "out"}, NEITHER),
    ],
)
def test_claude_code(fields, expected):
    assert outcome_of("claude-code", **fields) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Output: out\nerr\nExit Code: 3\nProcess Group PGID: 7", (True, "out\nerr")),
        ("Output: (empty)\nProcess Group PGID: 7", (False, "")),
        ("Output: a\nExit Code: 3\nb\nBackground PIDs: 8\nProcess Group PGID: 7", (False, "a\nExit Code: 3\nb")),
        ("Output: x\nSignal: 15\nProcess Group PGID: 7", NEITHER),
        ("Command moved to background (PID: 7). Output hidden. Press Ctrl+B to view.", NEITHER),
        ("Command was automatically cancelled because it exceeded the timeout", NEITHER),
    ],
)
def test_gemini(text, expected):
    response = {"llmContent": f"<untrusted_context>\n{text}\n</untrusted_context>"}
    assert outcome_of("gemini", tool_response=response) == expected


@pytest.mark.parametrize(
    ("call_id", "expected"), [("3", (True, "out")), ("0", (False, "out")), ("143", NEITHER), ("lost", (None, "out"))]
)
def test_codex_has_the_status_in_its_transcript(tmp_path, call_id, expected):
    items = [{"type": "CommandExecution", "id": str(status), "exit_code": status} for status in (3, 0, 143)]
    transcript = tmp_path / "rollout.jsonl"
    transcript.write_text("\n".join(json.dumps({"payload": {"item": item}}, separators=(",", ":")) for item in items))
    response = "Warning: truncated output (original token count: 42224)\nTotal output lines: 30000\n\nout"
    assert outcome_of("codex", tool_use_id=call_id, transcript_path=str(transcript), tool_response=response) == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"tool_output": '{"exitCode":0,"stdout":"out"}'}, (False, "out")),
        ({"tool_output": '{"exitCode":2,"stdout":"out","stderr":"err"}'}, (True, "out\nerr")),
        ({"failure_type": "error", "error_message": "err", "is_interrupt": False}, (True, "err")),
        ({"failure_type": "error", "error_message": "err", "is_interrupt": True}, NEITHER),
        ({"failure_type": "timeout", "error_message": "Command timed out after 30s"}, NEITHER),
    ],
)
def test_cursor(fields, expected):
    assert outcome_of("cursor", **fields) == expected


def test_a_long_output_keeps_its_start_and_its_end():
    _, output = outcome_of("claude-code", error="Exit code 1\nfirst\n" + "more\n" * 20_000 + "last")
    assert (output[:5], output[-4:]) == ("first", "last")
    assert len(output) <= 16_001


def test_a_command_that_cursor_has_denied_is_no_work(scene):
    scene.put({"pyproject.toml": "", "a.py": ""})
    host, call = Host(scene, "cursor"), {"tool_name": "Shell", "tool_input": {"command": "echo x > a.py; false"}}
    assert host.send("PostToolUseFailure", failure_type="permission_denied", **call) == {}
    assert "call end_session" in host.told("PostToolUseFailure", failure_type="error", **call)


def test_cursors_answer_outlasts_the_stop_that_follows_it(scene):
    scene.put({"pyproject.toml": "", "a.py": ""})
    host = Host(scene, "cursor")
    host.send("UserPromptSubmit", prompt="Limit the retries.")
    host.after("Write", path="a.py")
    assert host.send("AfterAgentResponse", text="Half is done.") == host.send("Stop", status="completed") == {}
    (record,) = json.loads(scene.run("export").stdout)["session_records"]
    assert record["answer"] == "Half is done."
