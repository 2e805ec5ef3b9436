"""What the plugin sends, where the model's requests cannot show it."""

import json
import re
import shlex
import shutil
import subprocess

from harness.dsh import PLUGIN, TIMEOUT, eventually
from harness.model import call
from support.sidecar import POSTIL


def test_calls_todos_aborts_and_endings_are_forwarded_as_they_happened(harness):
    log = harness.home / "wire.log"
    (harness.project / "a.py").write_text("one = 1\ntwo = 2\nthree = 3\n")
    harness.postil("setup", "dsh", "--profile", "web")
    tap = f'tee {shlex.quote(str(log))} | {shlex.join(POSTIL)} "$@"'
    harness.configure("web", command=["sh", "-c", tap, "tap"])
    steps = [{"content": "Count", "status": "pending"}]

    def sent(method):
        messages = map(json.loads, re.split(r"Content-Length: \d+\n\n", log.read_text())[1:])
        return [message["params"] for message in messages if message.get("method") == method]

    with harness.web() as web:
        session = web.session()
        push = call("bash", command="git push", description="Push")
        child = harness.model.script("Look around", glob=call("glob", pattern="*"))
        web.turn(
            session,
            "Let us begin",
            todos=call("todo_write", todos=steps),
            select=call("manage_task", action="select", title="Count"),
            read=call("read", file_path="a.py", offset=2, limit=1),
            edit=call("edit", file_path="a.py", old_string="2", new_string="22"),
            page=call("edit_memory_page", command="create", path="MEMORY.md", file_text="- Count in twos"),
            note=call("remember", title="Pushes deploy", body="Ask first.", trigger={"when": {"ops": ["git-push"]}}),
            subagent=call("subagent", description="Look", prompt="Look around", run_in_background=False),
            summary=call("end_session", summary="Counted."),
        )
        assert "a.py" in child["glob"].result
        other = web.session()
        assert "Pushes deploy" in web.turn(other, "Carry on", held=push)["held"].result

        (sidecar,) = harness.sidecars()
        sidecar.suspend()
        asked = len(sent("host/tools"))  # The first request of a step.
        web.call("session.prompt", sessionId=other, mode="queue", content=[{"type": "text", "text": "Never mind"}])
        eventually(lambda: len(sent("host/tools")) > asked)
        web.call("session.cancel", sessionId=other)
        eventually(lambda: sent("$/cancelRequest"))
        sidecar.resume()
        assert web.told == []
    eventually(lambda: not harness.processes())

    meta = {"root": str(harness.project), "session": session, "subagent": False, "parent": None}
    assert sent("session/todos") == [{"todos": steps, "_meta": meta}]
    observed = {"path": str(harness.project / "a.py"), "kind": "present", "_meta": meta}
    assert sent("fs/observed") == [
        {**observed, "access": "read", "line": 2, "end_line": 2},
        {**observed, "access": "write"},
    ]
    asks = [params for params in sent("session/context") if params["parts"] == ["message", "reminder"]]
    assert {params["message"] for params in asks if params["_meta"] == meta} == {"Let us begin"}
    assert [{"tool": "edit", "path": "a.py"}] in [params["calls"] for params in asks]
    page = {"tool": "edit_memory_page", "path": "MEMORY.md", "command": "create"}
    assert [page] in [params["calls"] for params in asks]
    assert [params["calls"] for params in asks if params["_meta"]["session"] == other] == [[], []], "it was denied"
    from_child = [(params["_meta"]["parent"], params.get("message")) for params in asks if params["_meta"]["subagent"]]
    assert from_child == [(session, None)] * 2
    started = [params["_meta"]["session"] for params in sent("session/start")]
    assert len(started) == 3
    assert sorted(params["_meta"]["session"] for params in sent("session/closed")) == sorted(started)


def test_a_delegated_session_is_a_subagent_and_a_users_fork_is_not(toolchain):
    headers = [{}, {"parentSession": "p"}, {"origin": "subagent"}, {"delegationDepth": 1}, {"delegationDepth": 0}]
    script = (
        "import { LiveSession } from './sessions.js'\n"
        f"const found = {json.dumps(headers)}.map((header) => new LiveSession({{ id: 's', header }}).meta.subagent)\n"
        "console.log(JSON.stringify(found))"
    )
    assert printed_by(script, toolchain) == [False, False, True, True, False]


def test_the_last_events_are_kept_for_a_late_sidecar_and_a_tool_call_gives_up_on_a_stuck_one(scene, toolchain):
    script = """
        import { spawn } from 'node:child_process'
        import { Sidecar } from './sidecar.js'
        const [log, command] = process.argv.slice(1)
        let child
        const launch = {
          spawn: () => (child = spawn('sh', ['-c', `tee "$0" | ${command} serve`, log], { detached: true })),
          checkVersion() {},
        }
        const config = { startSeconds: 120, toolSeconds: 120 }
        const sidecar = new Sidecar(launch, config, console.error)
        for (let number = 0; number < 1500; number++) sidecar.notify('counted', { number })
        await sidecar.demand('host/tools', {})
        process.kill(-child.pid, 'SIGSTOP')
        config.toolSeconds = 0.1
        console.log(JSON.stringify(await sidecar.demand('host/tools', {}).catch((error) => error.message)))
        process.kill(-child.pid, 'SIGCONT')
        await sidecar.stop()
    """
    log = scene.base / "wire.log"
    error_text = printed_by(script, toolchain, log, shlex.join(["env", f"POSTIL_HOME={scene.home}", *POSTIL]))
    assert error_text.startswith("[UNAVAILABLE] Postil did not answer host/tools in 0.1 s")
    assert list(map(int, re.findall(r'"number":(\d+)', log.read_text()))) == list(range(500, 1500))


def printed_by(script, toolchain, *arguments):
    """The JSON that a script prints, run beside the plugin's modules."""
    command = [shutil.which("node", path=toolchain / "bin") or "node", "--input-type=module", "--eval", script]
    return json.loads(subprocess.check_output([*command, *arguments], cwd=PLUGIN, timeout=TIMEOUT))
