"""The four ways into Postil as real processes. Each gives the text that its user would see, answer or refusal."""

import json
import os
import subprocess
import threading
from contextlib import suppress

from support.hooks import Host
from support.sidecar import POSTIL, TIMEOUT, RpcError, Sidecar


class Doors:
    def __init__(self, scene, stack, volume=None):
        self._scene, self._stack, self._volume = scene, stack, volume

    def serve(self):
        return self._kept(Serve(self._scene, self._command()))

    def mcp(self):
        return self._kept(Mcp(self._scene, self._command()))

    def run(self, *arguments, input=""):
        done = subprocess.run(
            [*self._command(), *arguments],
            env=_environment(self._scene),
            input=input,
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
            check=False,
        )
        assert "Traceback" not in done.stderr
        return done

    def said(self, *arguments):
        done = self.run(*arguments)
        return done.stdout + done.stderr

    def hook(self, event, session="hooked", **fields):
        """What the host is given. It hides a hook's standard error."""
        text = json.dumps(Host(self._scene, session=session).event(event, **fields))
        done = self.run("hook", "claude-code", input=text)
        assert done.returncode == 0
        return done.stdout

    def _command(self):
        return [*(self._volume.prefix if self._volume else ()), *POSTIL, "-C", str(self._scene.root)]

    def _kept(self, door):
        self._stack.callback(door.close)
        return door


class Serve(Sidecar):
    def __init__(self, scene, command):
        super().__init__(scene.root, scene.home, command=command, stderr=subprocess.DEVNULL)

    def use(self, tool, **arguments):
        try:
            return self.request(tool, _meta={"session": "served"}, **arguments)["text"]
        except RpcError as error:
            return str(error)

    def prompt(self, session="served", **params):
        try:
            context = self.request("session/context", _meta={"session": session}, **params)
        except RpcError as error:
            return str(error)
        return context["system"] + context["message"]


class Mcp:
    def __init__(self, scene, command, client="test"):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen([*command, "mcp"], env=_environment(scene), text=True, **pipes)
        self.pid = self._process.pid
        self._answers = {}
        self._last_id = 0
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": client, "version": "1"}}
        self.instructions = self._result(self._ask("initialize", hello))["instructions"]
        self._send(method="notifications/initialized")

    def use(self, tool, **arguments):
        return self.text(self.begin(tool, **arguments))

    def begin(self, tool, meta=None, /, **arguments):
        return self._ask("tools/call", {"name": tool, "arguments": arguments, "_meta": meta or {}})

    def text(self, id):
        return self._result(id)["content"][0]["text"]

    def close(self):
        with suppress(ValueError):  # It has been closed before.
            self._process.communicate(timeout=TIMEOUT)

    def _ask(self, method, params):
        self._last_id += 1
        self._send(id=self._last_id, method=method, params=params)
        return self._last_id

    def _send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._process.stdin, flush=True)

    def _result(self, id):
        watchdog = threading.Timer(TIMEOUT, self._process.kill)
        watchdog.start()
        try:
            while id not in self._answers:
                message = json.loads(self._process.stdout.readline())
                self._answers[message.get("id")] = message
        finally:
            watchdog.cancel()
        return self._answers[id]["result"]


def _environment(scene):
    ours = {"POSTIL_HOME": str(scene.home), "CLAUDE_PROJECT_DIR": "", "POSTIL_HOOK_SECONDS": "50"}
    # Under a limit on file sizes, Python would leave a cut file of byte code behind.
    return {**os.environ, **ours, "PYTHONDONTWRITEBYTECODE": "1"}
