"""`postil hook claude-code` under the harness's runner of Claude-Code-style hooks."""

import json
import shlex

from harness.model import call
from support.scene import TARIFF
from support.sidecar import POSTIL

EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")


def test_what_the_hooks_say_reaches_the_model(harness, toolchain):
    runner = toolchain / "node_modules" / "@deepseek-ai" / "dsh-hooks-claude-code" / "lib" / "index.js"
    assert runner.exists(), "Run `bash .ci/install-harness` again."
    (harness.project / "tariff.py").write_text(TARIFF)
    harness.postil("rule", "add", "never", "Edit generated files")
    harness.postil("note", "add", "ECONNRESET means the pool is stale", "Renew it.")
    harness.postil("note", "add", "Tariffs round up", "Carriers do.", "--file", "tariff.py:1")
    harness.postil("note", "add", "Tags deploy", "Ask first.", "--trigger", '{"when": {"ops": ["release"]}}')
    command = shlex.join(["env", "POSTIL_HOOK_SECONDS=100", *POSTIL, "hook", "claude-code"])
    hooks, patch = harness.home / "hooks.json", harness.home / "patch.yml"
    entry = [{"hooks": [{"type": "command", "command": command}]}]
    hooks.write_text(json.dumps({"hooks": dict.fromkeys(EVENTS, entry)}))
    row = {"id": "hooks", "name": str(runner.resolve()), "config": {"configPath": str(hooks)}}
    patch.write_text(json.dumps([{"insert": [row]}]))

    tag = call("bash", command="echo ran >> ran.log; git tag v1", description="Tag the release")
    prompt = "Why ECONNRESET again?"
    sent = harness.model.script(
        prompt,
        read=call("read", file_path="tariff.py"),
        todos=call("todo_write", todos=[{"content": "Rework the tariff", "status": "in_progress"}]),
        held=tag,
        retried=tag,
    )
    harness.run("dsh", "--profile", "headless", "--patch", str(patch), prompt)

    assert "the pool is stale" in sent["first"].prompts
    assert "Tariffs round up" in sent["read"].new_text
    assert "Tags deploy" in sent["held"].result
    assert (harness.project / "ran.log").read_text() == "ran\n"
    assert "call end_session" in sent["todos"].new_text
    assert list(sent)[-1] == "retried"
    assert sent["retried"].prompts.count("NEVER: Edit generated files") == 1
    assert "Rework the tariff" in harness.postil("query", "--type", "task")
