"""Which function handles each operation, and the checks that every operation passes."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, cast

from postil.memory.features.sessions.lifecycle import count_tool_use
from postil.memory.request import Request
from postil.memory.secret_check import refuse_secrets
from postil.protocol.calls import Caller, Operation, P, R
from postil.protocol.errors import Forbidden
from postil.store.home import Home

# A handler is imported when it is first called, since importing them all takes longer than a hook may.
HANDLERS = {
    "query_memory": "features.search.answer:query_memory",
    "read_memory": "features.notes.read:read_memory",
    "read_code": "features.code.reading:read_code",
    "remember": "features.notes.remember:remember",
    "revise_memory": "features.notes.revise:revise_memory",
    "forget": "features.notes.forget:forget",
    "add_rule": "features.notes.remember:add_rule",
    "edit_memory_page": "features.pages.editing:edit_memory_page",
    "index_path": "features.indexing.handlers:index_path",
    "manage_task": "features.sessions.tasks:manage_task",
    "end_session": "features.sessions.lifecycle:end_session",
    "memory_status": "features.status.report:memory_status",
    "memory_audit": "features.notes.read:memory_audit",
    "fs/observed": "features.indexing.handlers:observe_file",
    "session/start": "features.sessions.lifecycle:start_session",
    "session/context": "features.recall.context:session_context",
    "session/compacted": "features.sessions.lifecycle:compact_session",
    "session/todos": "features.sessions.tracking:write_todos",
    "session/turn_ended": "features.sessions.lifecycle:end_turn",
    "session/closed": "features.sessions.lifecycle:close_session",
    "session/list": "features.sessions.lifecycle:list_sessions",
    "embeddings/fill": "features.indexing.embeddings:fill_embeddings",
    "host/tools": "features.sessions.commands:list_tools",
    "host/prompts": "features.host_model.handlers:list_prompts",
    "host/completion": "features.host_model.handlers:take_completion",
    "host/command": "service.slash_commands:run_slash_command",
    "panel/overview": "features.panel.overview:overview",
    "panel/note": "features.panel.notes:note_detail",
    "panel/revise": "features.panel.notes:revise_seen",
    "panel/delete": "features.panel.notes:delete_seen",
    "panel/decline": "features.panel.notes:decline_seen",
    "panel/search": "features.panel.search:search_memory",
    "panel/save_page": "features.pages.editing:save_page",
    "panel/import": "features.panel.transfer:import_file",
    "panel/undo_import": "features.panel.transfer:undo_import",
    "panel/recalls": "features.panel.recalls:recalls",
    "panel/export": "features.panel.transfer:export",
    "panel/settings": "features.panel.settings:change_settings",
    "panel/tasks": "features.panel.tasks:task_board",
    "panel/learned": "features.panel.learned:show_learned",
    "panel/sessions": "features.panel.sessions:list_session_entries",
    "panel/remove_learned": "features.panel.removal:remove_learned",
}


def dispatch(request: Request, operation: Operation[P, R], params: P) -> R:
    """Check the caller and the parameters, run the handler, and count the call in the caller's session."""
    _check(operation, params, is_user=request.author == "user")
    result = handler_of(operation.name)(request, params)
    if operation.counts_as and request.caller.session and not request.by_user:
        count_tool_use(request, is_write=operation.counts_as == "write" and not params.only_reads())
    return cast(R, result)


def dispatch_without_project(home: Home, caller: Caller, operation: Operation[P, R], params: P) -> R:
    """Run an operation that needs no project. Its handler is given the home in place of a request."""
    _check(operation, params, is_user=not (caller.session or caller.subagent))
    return cast(R, handler_of(operation.name)(home, params))


@cache
def handler_of(name: str) -> Callable[[Any, Any], object]:
    """Import and return the handler of the operation with this name."""
    module, function = HANDLERS[name].split(":")
    return cast(Callable[[Any, Any], object], getattr(import_module(f"postil.memory.{module}"), function))


def _check(operation: Operation[P, R], params: P, *, is_user: bool) -> None:
    if operation.audience == "user" and not is_user:
        raise Forbidden(f"Only the user can call {operation.name}.")
    if operation.saves_text:
        refuse_secrets(params)
