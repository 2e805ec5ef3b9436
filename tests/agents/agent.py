"""A real agent, in a home and a project of its own. `clients.py` has what is particular to each."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from agents.apis import Call

TIMEOUT = 300


def by_setup(agent):
    """Install Postil with `postil setup`. Any function of an agent can take its place, to install a plugin."""
    agent.postil("setup", agent.name)


def call(tool, /, **arguments):
    return Call(tool, arguments)


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2) + "\n")


class Agent:
    """A client whose user has trusted the project and its hooks, and lets the model run commands and edit files."""

    name: str
    """The host's name in `postil setup`."""
    tool_prefix: str
    """What the client puts before the names of Postil's tools. A plugin may change it."""

    def __init__(self, folder, programs, model):
        self.model = model
        self.project, self.home, self.bin = folder / "project", folder / "my home", folder / "bin"
        for made in (self.project, self.home, self.bin, folder / "tmp"):
            made.mkdir()
        (self.bin / "postil").symlink_to(Path(sys.executable).with_name("postil"))
        self.env = {
            "PATH": os.pathsep.join(map(str, [self.bin, *programs, "/usr/bin", "/bin"])),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "HOME": str(self.home),
            "TMPDIR": str(folder / "tmp"),
            "POSTIL_HOOK_SECONDS": "25",  # A busy machine is not a slow hook.
            **{name: value for name, value in os.environ.items() if name == "PYTHONPYCACHEPREFIX"},
        }
        self.output = ""
        """What the client printed in its last session."""
        self.run("git", "init", "--quiet", "--initial-branch", "main")
        self.configure()

    def configure(self):
        """Point the client at the scripted model, with a dummy key."""
        raise NotImplementedError

    def build_command(self, prompt, flags):
        """Return the command that runs one headless session."""
        raise NotImplementedError

    def run(self, *command, cwd=""):
        """Run a command that must succeed, and return all that it printed."""
        # A pipe would stay open for as long as any process that the command leaves behind.
        with tempfile.TemporaryFile("w+") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            done = subprocess.run(
                command, cwd=self.project / cwd, env=self.env, timeout=TIMEOUT, check=False, **streams
            )
            log.seek(0)
            output = log.read()
        assert done.returncode == 0, output
        return output

    def postil(self, *arguments):
        return self.run("postil", *arguments)

    def add_files(self, files):
        for path, text in files.items():
            (self.project / path).parent.mkdir(parents=True, exist_ok=True)
            (self.project / path).write_text(text)

    def has_file(self, path):
        return (self.project / path).exists()

    @property
    def answer(self):
        """What a script would take for the last session's answer."""
        return self.output.splitlines()[-1]

    def play(self, prompt, /, *, cwd="", flags=(), answer="Finished.", **steps):
        """Run one session, in which every step must be played. Return its requests, as `Model.script` names them."""
        requests = self.model.script(prompt, **steps, answered=answer)
        self.output = self.run(*self.build_command(prompt, flags), cwd=cwd)
        assert list(requests)[: len(steps) + 1] == ["first", *steps], self.output
        return requests

    def tool(self, name, /, **arguments):
        """A call of one of Postil's tools. Each client also has `shell`, `read` and `write`."""
        return Call(self.tool_prefix + name, arguments)

    def close(self):
        """End whatever still runs in this agent's home."""
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("HOME") == str(self.home):
                    process.kill()
