"""Playing the tutorial: the reader's commands in a shell, and the agent's part through the real hooks."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from support.sidecar import TIMEOUT

BLOCK = re.compile(r"^```(console|text agent|python) ?(.*)\n((?s:.*?))^```", re.MULTILINE)
STEP = re.compile(r"^(\$|you:|agent runs:) (.*)\n((?:(?!\$ |you: |agent runs: ).*\n)*)", re.MULTILINE)
NOTE_OR_PITFALL_ID = re.compile(r"\b[np]-\w{8}\b")


def is_excerpt(shown, printed):
    """Whether a page shows what was printed, apart from ids and line wrapping. A line of `...` stands for more."""
    shown, printed = (" ".join(NOTE_OR_PITFALL_ID.sub("ID", text).split()) for text in (shown, printed))
    return bool(re.fullmatch(".*".join(re.escape(part.strip()) for part in shown.split("...")), printed))


class Reader:
    def __init__(self, base):
        self.folder, self.ids, self.sessions = base, {}, 0
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        person = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
        self.env = {
            **person,
            "PYTHONDONTWRITEBYTECODE": "1",
            "PATH": path,
            "HOME": str(base / "home"),
            "POSTIL_HOOK_SECONDS": "120",
        }

    def play(self, page):
        """Yield each step, with what the page says that it prints and what it does print."""
        for kind, name, body in BLOCK.findall(page):
            if kind == "python":
                (self.folder / name).write_text(body)
                continue
            self.sessions += kind == "text agent"
            for mark, line, shown in STEP.findall(body):
                printed = {"$": self._type, "you:": self._prompt, "agent runs:": self._call}[mark](line)
                # Later commands name an id as the page shows it.
                self.ids = dict(zip(*map(NOTE_OR_PITFALL_ID.findall, (shown, printed)), strict=False)) | self.ids
                yield line, shown, printed
            if kind == "text agent":
                self._hook("Stop", last_assistant_message="Done.", stop_hook_active=True)

    def _type(self, line):
        if line.startswith("cd "):
            self.folder /= line.removeprefix("cd ")
            return ""
        done = self._run(NOTE_OR_PITFALL_ID.sub(lambda found: self.ids[found[0]], line))
        assert done.returncode == 0 or line == "postil check", done.stdout
        return done.stdout

    def _prompt(self, text):
        return self._hook("SessionStart", source="startup") + self._hook("UserPromptSubmit", prompt=text)

    def _call(self, command):
        """Run one command as a whole answer of the model."""
        return self._run_between_hooks(command) + self._hook("PostToolBatch", tool_calls=[])

    def _run_between_hooks(self, command):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        if stopped := self._hook("PreToolUse", **call):
            return stopped
        done = self._run(command)
        if done.returncode:
            return done.stdout + self._hook("PostToolUseFailure", **call, error=f"Exit code 1\n{done.stdout}")
        return done.stdout + self._hook("PostToolUse", **call, tool_response={"stdout": done.stdout, "stderr": ""})

    def _hook(self, name, **fields):
        event = {"hook_event_name": name, "session_id": f"day-{self.sessions}", "cwd": str(self.folder), **fields}
        reply = json.loads(self._run("postil hook claude-code", json.dumps(event)).stdout or "{}")
        told = reply.get("hookSpecificOutput", {})
        return told.get("permissionDecisionReason", "") + told.get("additionalContext", "")

    def _run(self, line, text=""):
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        return subprocess.run(
            line, shell=True, cwd=self.folder, env=self.env, input=text, timeout=TIMEOUT, check=False, **output
        )
