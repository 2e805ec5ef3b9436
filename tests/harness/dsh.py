"""The real harness, in a home and a project of its own."""

import json
import os
import re
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from support.sidecar import POSTIL

PLUGIN = Path(__file__).parents[2] / "editors" / "dsh"
MODEL_KEY = "the-scripted-models-key"
TIMEOUT = 120


class Harness:
    def __init__(self, folder, toolchain, model):
        self.model = model
        self.project, self.home, self.bin = folder / "project", folder / "my home", folder / "bin"
        self.profiles = self.home / ".dsh" / "profiles"
        for made in (self.project, self.home, self.bin, folder / "tmp"):
            made.mkdir()
        # `postil` is not on this PATH until a test links it into `bin`.
        path = [self.bin, toolchain / "bin", toolchain / "node_modules" / ".bin", "/usr/bin", "/bin"]
        self.env = {
            "PATH": os.pathsep.join(map(str, path)),
            "LANG": "C.UTF-8",
            "HOME": str(self.home),
            "TMPDIR": str(folder / "tmp"),
            "POSTIL_HOME": str(folder / "postil"),
            "DSH_TELEMETRY_DISABLED": "1",
            "DEEPSEEK_API_KEY": MODEL_KEY,
            "DEEPSEEK_BASE_URL": model.url,
            "DEEPSEEK_SEARCH_BASE_URL": model.url,
            "npm_config_update_notifier": "false",
            "npm_config_offline": "true",
            **{name: value for name, value in os.environ.items() if name == "PYTHONPYCACHEPREFIX"},
        }
        self.run("git", "init", "--quiet")

    def run(self, *command):
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def postil(self, *arguments):
        return self.run(*POSTIL, *arguments).stdout

    def configure(self, profile, **config):
        """The time-outs are long unless a test is about them, since a busy machine is not a slow sidecar."""
        config = {"startSeconds": TIMEOUT, "contextSeconds": TIMEOUT, **config}
        (self.profiles / profile / "cordis.patch.yml").write_text(json.dumps([{"id": "postil", "config": config}]))

    def headless(self, prompt, /, *, answer="Finished.", **steps):
        """One run. Returns its requests, as `Model.script` names them, and what the plugin told the user."""
        requests = self.model.script(prompt, **steps, answered=answer)
        done = self.run("dsh", "--profile", "headless", prompt)
        assert list(requests) == ["first", *steps]
        assert done.stdout.strip() == answer
        return requests, told(done.stderr)

    @contextmanager
    def web(self):
        log = self.home / "web.log"
        command = ["dsh", "web", "--no-open", "--port", "0"]
        with log.open("w") as output:
            process = subprocess.Popen(
                command, cwd=self.project, env=self.env, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        try:
            url = eventually(lambda: re.search(r"http://127.0.0.1:\d+", log.read_text()) or process.poll())
            assert process.poll() is None
            yield Web(self, url[0], log)
        finally:
            process.terminate()
            process.wait(TIMEOUT)
            print(log.read_text())

    def processes(self):
        """Everything that runs with this harness's `POSTIL_HOME`, whoever its parent now is."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("POSTIL_HOME") == self.env["POSTIL_HOME"]:
                    found.append(process)
        return found

    def sidecars(self):
        found = []
        for process in self.processes():
            with suppress(psutil.Error):
                # A child that the sidecar has just forked still shows the same command.
                if process.cmdline()[-2:] == ["postil", "serve"] != process.parent().cmdline()[-2:]:
                    found.append(process)
        return found


class Web:
    """`dsh web`, through the API that its page uses."""

    def __init__(self, harness, url, log):
        self._harness = harness
        self.url = url
        self._log = log

    @property
    def told(self):
        return told(self._log.read_text())

    def session(self, **options):
        return self.call("session.create", cwd=str(self._harness.project), **options)["sessionId"]

    def turn(self, session, prompt, /, **steps):
        requests = self._harness.model.script(prompt, **steps)
        before = len(self.events(session, "turn/end"))
        self.call("session.prompt", sessionId=session, mode="queue", content=[{"type": "text", "text": prompt}])
        (end,) = eventually(lambda: self.events(session, "turn/end")[before:])
        assert end["reason"] == {"kind": "completed"}
        assert list(requests) == ["first", *steps]
        return requests

    def command(self, session, line):
        return self.call("commands/execute", args={"agentId": session, "line": line, "images": []})["result"]

    def events(self, session, type):
        events = [entry["event"] for entry in self.call("session.history", sessionId=session)["events"]]
        return [event["data"] for event in events if event["type"] == type]

    def session_in_workspace(self):
        """Only such a session is listed in the page."""
        workspace = self.call("workspace.create", path=str(self._harness.project))["workspace"]
        return self.call("session.create", workspaceId=workspace["workspaceId"])["sessionId"]

    def panel(self, session, method, /, **params):
        return self._post("postil", "call", {"session": session, "method": method, "params": params})

    def call(self, method, **payload):
        return self._post("api", method, payload)

    def _post(self, channel, method, payload):
        body = {"type": "client-request", "rpcId": "1", "method": method, "payload": payload}
        headers = {"content-type": "application/json"}
        request = urllib.request.Request(f"{self.url}/{channel}/{method}", json.dumps(body).encode(), headers)
        without_proxies = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with without_proxies.open(request, timeout=TIMEOUT) as response:
            result = json.load(response)["result"]
        assert result["ok"], result
        return result["value"]


def told(output):
    return [line for line in output.splitlines() if line.startswith("postil: ")]


def eventually(condition):
    deadline = time.monotonic() + TIMEOUT
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return value
