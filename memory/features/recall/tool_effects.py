"""Works out what a host's tool call does: its ops, and the files that it reads, writes and deletes."""

import os
import re

from postil.memory.request import Request
from postil.memory.workspace import roots
from postil.protocol.extracted.effects import Effects, Op
from postil.protocol.methods.sessions import ToolCall
from postil.protocol.native_paths import to_native_path
from postil.ranking import recall_thresholds as thresholds

# The tools of all hosts, as `_normalise_tool_name` spells them.
_READ_TOOLS = {"read", "view", "readfile"}
_WRITE_TOOLS = {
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
_DELETE_TOOLS = {"delete", "deletefile"}
_OP_BY_TOOL: dict[str, Op] = {
    "webfetch": "fetch-web",
    "websearch": "fetch-web",
    "readimage": "read-image",
    "indexpath": "index-doc",
    "querymemory": "query-memory",
}
_PAGE_TOOL = "editmemorypage"
_WINDOWS_DRIVE = re.compile(r"^/mnt/[a-zA-Z]/")


def find_call_effects(request: Request, call: ToolCall, cwd: str | None) -> Effects:
    """Return what a tool call does, with paths relative to the project's root. A path outside it is absolute."""
    effects = _find_unresolved_effects(request, call)
    start = os.path.join(request.root, to_native_path(cwd or ""))

    def resolve(paths: list[str]) -> list[str]:
        return [
            roots.resolve(request.root, os.path.join(start, os.path.expanduser(path)))
            for path in paths[: thresholds.MAX_PATHS_PER_CALL]
            if "\0" not in path
        ]

    writes, deletes, reads = resolve(effects.writes), resolve(effects.deletes), resolve(effects.reads)
    resolved = Effects(effects.ops, writes, deletes, reads, effects.hosts, invocations=effects.invocations)
    if call.pending:  # Once a call has run, a note that only might concern it is noise.
        is_cut = max(len(effects.writes), len(effects.deletes)) > thresholds.MAX_PATHS_PER_CALL
        resolved.is_unread, resolved.has_more_paths = effects.is_unread, effects.has_more_paths or is_cut
    return resolved


def is_page_edit(call: ToolCall) -> bool:
    """Whether a tool call has changed a memory page."""
    return _normalise_tool_name(call) == _PAGE_TOOL and call.command not in (None, "view") and not call.pending


def _find_unresolved_effects(request: Request, call: ToolCall) -> Effects:
    """Return what a tool call does, with its paths as it gives them."""
    tool = _normalise_tool_name(call)
    paths = [to_native_path(call.path)] if call.path else []
    if tool in _READ_TOOLS or (tool in _WRITE_TOOLS and call.command == "view"):
        return Effects(reads=paths)
    if tool in _WRITE_TOOLS:
        hosts = {"wsl"} if any(_WINDOWS_DRIVE.match(path) for path in paths) else set()
        return Effects({"file-write"}, writes=paths, hosts=hosts)
    if tool in _DELETE_TOOLS:
        return Effects({"file-delete"}, deletes=paths)
    if tool in _OP_BY_TOOL:
        return Effects({_OP_BY_TOOL[tool]})
    if call.command and tool != _PAGE_TOOL:  # The page tool's `command` is not a shell command.
        return request.project.pool.effects(call.command, request.parse_deadline, call.dialect)
    return Effects()


def _normalise_tool_name(call: ToolCall) -> str:
    """Return the tool's name in lower case, without an MCP server's prefix or underscores."""
    return call.tool.rpartition("__")[2].replace("_", "").lower()
