"""What a tool call does, in the project's own paths."""

import os
import re
from collections.abc import Iterable

from postil.memory.request import Request
from postil.memory.workspace import roots
from postil.protocol.extracted.effects import Effects, Op
from postil.protocol.methods.sessions import ToolCall

_READERS = {"read", "view", "readfile"}
_WRITERS = {
    "edit",
    "write",
    "multiedit",
    "notebookedit",
    "strreplaceeditor",
    "applypatch",
    "writefile",
    "editfile",
    "create",
}
_OPS: dict[str, Op] = {
    "webfetch": "fetch-web", "websearch": "fetch-web", "readimage": "read-image", "indexpath": "index-doc",
    "querymemory": "query-memory",
}  # fmt: skip
_PAGE_TOOL = "editmemorypage"
_WINDOWS_DRIVE = re.compile(r"^/mnt/[a-zA-Z]/")
_MAX_PATHS = 200


def effects_of(request: Request, tool_call: ToolCall, cwd: str | None) -> Effects:
    """A path outside the project stays absolute."""
    tool = _plain_name(tool_call)
    paths = [tool_call.path] if tool_call.path else []
    if tool in _READERS or (tool in _WRITERS and tool_call.command == "view"):
        effects = Effects(reads=paths)
    elif tool in _WRITERS:
        effects = Effects({"file-write"}, writes=paths, hosts={"wsl" for path in paths if _WINDOWS_DRIVE.match(path)})
    elif tool in ("delete", "deletefile"):
        effects = Effects({"file-delete"}, deletes=paths)
    elif tool in _OPS:
        effects = Effects({_OPS[tool]})
    elif tool_call.command and tool != _PAGE_TOOL:  # Its `command` is no shell's.
        effects = request.project.pool.effects(tool_call.command)
    else:
        effects = Effects()

    def in_project(paths: Iterable[str]) -> list[str]:
        start = os.path.join(request.root, cwd or "")
        given = (os.path.join(start, os.path.expanduser(path)) for path in paths if "\0" not in path)
        return [roots.resolve(request.root, path) for path in given]

    writes, deletes, reads = (
        in_project(each[:_MAX_PATHS]) for each in (effects.writes, effects.deletes, effects.reads)
    )
    return Effects(effects.ops, writes, deletes, reads, effects.hosts)


def edited_a_page(tool_call: ToolCall) -> bool:
    return _plain_name(tool_call) == _PAGE_TOOL and tool_call.command not in (None, "view") and not tool_call.pending


def _plain_name(tool_call: ToolCall) -> str:
    return tool_call.tool.rpartition("__")[2].replace("_", "").lower()
