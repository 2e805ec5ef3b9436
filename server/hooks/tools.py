"""Translating a host's tool call into Postil's terms: the files that it touches, its command and its todo list."""

import os
import re
import sys
from collections.abc import Iterator
from itertools import chain
from typing import Literal, NamedTuple

from postil.protocol.methods.indexing import Observed
from postil.protocol.methods.sessions import ToolCall
from postil.protocol.native_paths import to_native_path
from postil.protocol.stored.tasks import Step
from postil.ranking.learning.outputs import bound_output
from postil.server.hosts import all_hosts
from postil.server.hosts.base import HookHost, ToolKind
from postil.server.hosts.fields import Fields

_GENERIC_TOOLS: dict[str, ToolKind] = {"view": "read", "create": "edit", "writefile": "edit"}
"""Usual names of file tools that no host lists. They are normalized."""

# The names that tools give their input fields, best first. They vary by tool more than by host.
_PATH_FIELDS = ("file_path", "path", "notebook_path", "target_file", "target_notebook")
_CWD_FIELDS = ("workdir", "working_directory", "dir_path", "cwd")
_COMMAND_FIELDS = ("command", "cmd", "patch", "input")

_WINDOWS_SHELLS = {"powershell": "powershell", "pwsh": "powershell", "cmd": "cmd"}
_PATCH_FILE_HEADER = r"(?m)^\*\*\* (Add|Update|Delete) File: (.*\S)(?:\s*\n\*\*\* Move to: (.*\S))?"
_STATUSES: dict[str, Literal["in_progress", "completed"]] = {"in_progress": "in_progress", "completed": "completed"}
_MAX_FILES = 60
_MAX_STEPS = 500
_MAX_STEP_CHARS = 10_000


class TodoUpdate(NamedTuple):
    """A change to one item of the host's todo list. An empty text or status stays as it was."""

    id: str
    text: str
    status: str


class ToolUse:
    """The tool call that a `before_tool`, `after_tool` or `tool_failed` event reports."""

    def __init__(self, host: HookHost, event: Fields, root: str, start_folder: str | None = None) -> None:
        """`start_folder` is where a command started, if the event's `cwd` may have moved since."""
        self._host, self._event = host, event
        self.raw_name = event.text("tool_name")
        self.name = _normalize(host.strip_server_prefix(self.raw_name))
        """The name without its MCP server or underscores, in lower case."""
        self.kind = _find_tool_kind(host, self.name)
        self.input = event.nested("tool_input")
        self._response = event.nested("tool_response")
        folders = (event.text("cwd"), self.input.text(*_CWD_FIELDS))
        self.cwd = start_folder or os.path.join(root, *(to_native_path(one) for one in folders if "\0" not in one))

    def to_calls(self, *, pending: bool) -> list[ToolCall]:
        """Return a call for each file that it touches and one for its shell command, or else one under its name."""
        files = self._find_files() if pending else self._find_files()[:_MAX_FILES]  # Any one may be guarded.
        calls = [ToolCall(action, path, None, pending) for action, path in files]
        if self.kind == "shell":
            failed, output = (None, None) if pending else self._host.read_outcome(self._event)
            output = output and bound_output(output)
            calls.append(ToolCall(self._find_dialect(), None, self._read_command(), pending, failed, output))
        return calls or [ToolCall(self.name, pending=pending)]

    def to_observations(self) -> Iterator[Observed]:
        """Yield what the indexer should be told about each file that it has read, written or deleted."""
        first_line, limit = (
            self.input.number("offset") or self.input.number("start_line") or 1,
            self.input.number("limit"),
        )
        last_line = first_line + limit - 1 if limit else self.input.number("end_line")
        for action, path in self._find_files()[:_MAX_FILES]:
            if action == "read":
                yield Observed(path, line=first_line, end_line=last_line)
            else:
                yield Observed(path, "absent" if action == "delete" else "present", "write")

    def to_todo_steps(self) -> list[Step] | None:
        """Return the todo list that it writes, or None if it writes none."""
        items = self.input.array(self.kind) if self.kind in ("todos", "plan") else None
        if items is None:
            return None
        steps = []
        for todo in map(Fields, items[:_MAX_STEPS]):
            text, status = todo.text("content", "step", "description"), todo.text("status").lower()
            if text and status != "cancelled":
                steps.append(build_todo_step(text, status))
        return steps

    def to_todo_update(self) -> TodoUpdate | None:
        """Return the change that it has made to one todo, or None if it has made none."""
        if self.kind != "todo_update" or self._response.values.get("success") is False:
            return None
        return TodoUpdate(self.input.text("taskId"), self.input.text("subject"), self.input.text("status"))

    def _find_files(self) -> list[tuple[str, str]]:
        """Return the action (read, edit or delete) and the absolute path of each file that it touches."""
        files: list[tuple[str, str]] = []
        if self.kind in ("read", "edit", "delete"):
            # An editor tool with subcommands only reads when its `command` is `view`.
            action = "read" if self.input.text("command") == "view" else self.kind
            files = [(action, self.input.text(*_PATH_FIELDS))]
        elif self.kind == "patch" or (self.kind == "shell" and "apply_patch" in self._read_command()):
            files = list(_find_patched_files(self._read_command()))
        files = [(action, to_native_path(path)) for action, path in files if path and "\0" not in path]
        return [(action, os.path.join(self.cwd, path)) for action, path in files]

    def _find_dialect(self) -> str:
        """Return the language of its command. A list of arguments is quoted for Bash, whichever shell it starts."""
        if self.input.strings("command"):
            return "bash"
        shell = _name_program(self.input.text("shell")) or self.name
        if shell in _WINDOWS_SHELLS:
            return _WINDOWS_SHELLS[shell]
        return self._host.windows_dialect if sys.platform == "win32" and not self.input.text("shell") else "bash"

    def _read_command(self) -> str:
        """Return its shell command or patch as one text, even if it came as a list of arguments."""
        words = self.input.strings("command")
        if not words:
            return self.input.text(*_COMMAND_FIELDS)
        if words[0] == "apply_patch":
            return "\n".join(words)
        if len(words) == 3 and words[1] in ("-c", "-lc") and _name_program(words[0]) not in _WINDOWS_SHELLS:
            return words[2]
        import shlex

        return shlex.join(words)


def build_todo_step(text: str, status: str) -> Step:
    """Build a step of the todo list. A status that Postil does not know counts as pending."""
    return Step(text[:_MAX_STEP_CHARS], _STATUSES.get(status, "pending"))


def _name_program(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def _normalize(tool_name: str) -> str:
    return tool_name.replace("_", "").lower()


def _find_tool_kind(host: HookHost, name: str) -> ToolKind | None:
    """Look up a normalized name among the host's tools and then among the other hosts'.

    One host may run another's hooks, and then sends the names of its own tools.
    """
    for candidate in chain([host], all_hosts()):
        for known_name, kind in candidate.tools.items():
            if _normalize(known_name) == name:
                return kind
    return _GENERIC_TOOLS.get(name)


def _find_patched_files(patch: str) -> Iterator[tuple[str, str]]:
    """Yield the action and path of each file in an `apply_patch` text. A move is a deletion and an edit."""
    for verb, path, moved_to in re.findall(_PATCH_FILE_HEADER, patch):
        if moved_to:
            yield "delete", path
            yield "edit", moved_to
        else:
            yield "delete" if verb == "Delete" else "edit", path
