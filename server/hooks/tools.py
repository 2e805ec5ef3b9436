"""The hosts' tool calls, in Postil's terms."""

import os
import re
from collections.abc import Iterator
from typing import Literal

from postil.protocol.methods.indexing import Observed
from postil.protocol.methods.sessions import ToolCall
from postil.protocol.stored.tasks import Step
from postil.server.hooks.events import Fields

_SHELLS = {"bash", "shell", "execcommand", "shellcommand", "localshell", "runterminalcmd", "powershell", "pwsh"}
_FILE_TOOLS = {
    **dict.fromkeys(("read", "readfile", "view", "notebookread"), "read"),
    **dict.fromkeys(("edit", "multiedit", "notebookedit", "editnotebook", "editfile", "strreplace"), "edit"),
    **dict.fromkeys(("write", "writefile", "create", "searchreplace", "strreplaceeditor"), "edit"),
    **dict.fromkeys(("delete", "deletefile"), "delete"),
}
_PATH_FIELDS = ("file_path", "path", "notebook_path", "target_file", "target_notebook")
_PATCHED = r"(?m)^\*\*\* (Add|Update|Delete) File: (.*\S)(?:\s*\n\*\*\* Move to: (.*\S))?"
_STATUSES: dict[str, Literal["in_progress", "completed"]] = {"in_progress": "in_progress", "completed": "completed"}
_MAX_FILES = 60
_MAX_STEPS, _MAX_STEP_CHARS = 500, 10_000


class Tool:
    def __init__(self, event: Fields, root: str) -> None:
        self.given_name = event.text("tool_name")
        self.name = self.given_name.rpartition("__")[2].rpartition(":")[2].replace("_", "").lower()
        """Without its server, its case or its underscores."""
        self.input = event.inner("tool_input")
        self.cwd = os.path.join(root, event.text("cwd"), self.input.text("workdir", "working_directory", "cwd"))

    def calls(self, *, pending: bool) -> list[ToolCall]:
        calls = [ToolCall(verb, path, None, pending) for verb, path in self._files()]
        if self.name in _SHELLS:
            calls.append(ToolCall("bash", None, self._command(), pending))
        return calls or [ToolCall(self.name, pending=pending)]

    def observations(self) -> Iterator[Observed]:
        first, limit = self.input.number("offset") or 1, self.input.number("limit")
        for verb, path in self._files():
            if verb == "read":
                yield Observed(path, line=first, end_line=limit and first + limit - 1)
            else:
                yield Observed(path, "absent" if verb == "delete" else "present", "write")

    def steps(self) -> list[Step] | None:
        """The todo list, if this call writes one."""
        items = self.input.items({"todowrite": "todos", "updateplan": "plan"}.get(self.name, ""))
        if items is None:
            return None
        todos = [
            (todo.text("content", "step"), todo.text("status").lower()) for todo in map(Fields, items[:_MAX_STEPS])
        ]
        return [step_of(text, status) for text, status in todos if text and status != "cancelled"]

    def _files(self) -> list[tuple[str, str]]:
        """What is done to each, and its absolute path."""
        files: list[tuple[str, str]] = []
        if verb := _FILE_TOOLS.get(self.name):
            files = [("read" if self.input.text("command") == "view" else verb, self.input.text(*_PATH_FIELDS))]
        elif self.name == "applypatch" or (self.name in _SHELLS and "apply_patch" in self._command()):
            files = list(_patched(self._command()))
        return [(verb, os.path.join(self.cwd, path)) for verb, path in files[:_MAX_FILES] if path and "\0" not in path]

    def _command(self) -> str:
        words = [word for word in self.input.items("command") or () if isinstance(word, str)]
        if words[:1] == ["apply_patch"]:
            return "\n".join(words)
        if words:
            import shlex

            return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)
        return self.input.text("command", "cmd", "patch", "input")


def step_of(text: str, status: str) -> Step:
    return Step(text[:_MAX_STEP_CHARS], _STATUSES.get(status, "pending"))


def _patched(patch: str) -> Iterator[tuple[str, str]]:
    for action, path, moved_to in re.findall(_PATCHED, patch):
        yield "delete" if action == "Delete" or moved_to else "edit", path
        if moved_to:
            yield "edit", moved_to
