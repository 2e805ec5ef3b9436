"""The door into `memory` for all but hooks. It is safe to call from many threads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

from postil.extractors.pool import ParserPool
from postil.memory.features.host_model import handlers as asking
from postil.memory.features.indexing import handlers as indexing
from postil.memory.features.indexing.embeddings import embed
from postil.memory.features.indexing.hook_queue import take_queue
from postil.memory.features.notes.forget import forget
from postil.memory.features.notes.read import memory_audit, read_memory
from postil.memory.features.notes.remember import add_rule, remember
from postil.memory.features.notes.revise import revise_memory
from postil.memory.features.pages.editing import edit_memory_page, save_page
from postil.memory.features.panel.notes import note_detail, revise_seen
from postil.memory.features.panel.overview import overview, recalls
from postil.memory.features.panel.settings import change_settings
from postil.memory.features.panel.tasks import task_board
from postil.memory.features.panel.transfer import export, import_instructions
from postil.memory.features.recall.context import session_context
from postil.memory.features.search.answer import query_memory
from postil.memory.features.sessions import commands, lifecycle, tracking
from postil.memory.features.sessions.tasks import manage_task
from postil.memory.project import Projects, Watch
from postil.memory.request import Request
from postil.memory.secret_check import refuse_secrets
from postil.memory.workspace import roots
from postil.protocol import operations, schemas
from postil.protocol.calls import Caller, Job, Operation, P, R, checked
from postil.protocol.errors import Forbidden, NoProject
from postil.protocol.methods.hosts import Toolbox, ToolQuery
from postil.protocol.methods.panel import ChangeSettings
from postil.store.home import Home

_HANDLERS: dict[Operation[Any, Any], Callable[[Request, Any], Any]] = {
    operations.QUERY_MEMORY: query_memory,
    operations.READ_MEMORY: read_memory,
    operations.REMEMBER: remember,
    operations.REVISE_MEMORY: revise_memory,
    operations.FORGET: forget,
    operations.ADD_RULE: add_rule,
    operations.EDIT_MEMORY_PAGE: edit_memory_page,
    operations.INDEX_PATH: indexing.index_path,
    operations.MANAGE_TASK: manage_task,
    operations.END_SESSION: lifecycle.end_session,
    operations.MEMORY_STATUS: indexing.memory_status,
    operations.MEMORY_AUDIT: memory_audit,
    operations.FS_OBSERVED: indexing.observed,
    operations.SESSION_START: lifecycle.start,
    operations.SESSION_CONTEXT: session_context,
    operations.SESSION_COMPACTED: lifecycle.compacted,
    operations.SESSION_TODOS: tracking.write_todos,
    operations.SESSION_TURN_ENDED: lifecycle.turn_ended,
    operations.SESSION_CLOSED: lifecycle.closed,
    operations.SESSION_LIST: lifecycle.list_sessions,
    operations.EMBEDDINGS_FILL: embed,
    operations.HOST_PROMPTS: asking.prompts,
    operations.HOST_COMPLETION: asking.completion,
    operations.HOST_COMMAND: lambda request, typed: commands.run_command(request, typed, perform_in),
    operations.PANEL_OVERVIEW: overview,
    operations.PANEL_NOTE: note_detail,
    operations.PANEL_REVISE: revise_seen,
    operations.PANEL_SAVE_PAGE: save_page,
    operations.PANEL_RECALLS: recalls,
    operations.PANEL_IMPORT: import_instructions,
    operations.PANEL_EXPORT: export,
    operations.PANEL_TASKS: task_board,
}
_READS = ("query_memory", "read_memory")
_WRITES = ("remember", "revise_memory", "forget", "add_rule", "edit_memory_page")


class Memory:
    def __init__(self, home: Home, pool: ParserPool, watch: Watch | None = None) -> None:
        """With `watch`, the projects in use are kept fresh in the background."""
        self.home = home
        self.projects = Projects(home, pool, watch)

    def perform(self, operation: Operation[P, R], params: P, caller: Caller, job: Job | None = None) -> R:
        if isinstance(params, ToolQuery):
            toolset = params.toolset or self.home.settings().agent.toolset
            return cast(R, Toolbox(schemas.tools(toolset), commands.COMMANDS))
        if isinstance(params, ChangeSettings):
            if caller.session or caller.subagent:
                raise Forbidden(f"{operation.name} is for the user.")
            return cast(R, change_settings(self.home, params))
        with self.request(caller, job) as request:
            return cast(R, _perform(request, operation, params))

    @contextmanager
    def request(self, caller: Caller, job: Job | None = None) -> Iterator[Request]:
        if caller.root is None:
            raise NoProject("No project is known. Name a workspace folder in `initialize`, or set `_meta.root`.")
        settings = self.home.settings()
        with self.projects.using(roots.root_of(caller.root, settings.project.markers)) as project:
            project.notebook.shared.is_stale = True
            request = Request(project, caller, settings, job or Job(), self.projects)
            take_queue(request)
            yield request

    def close(self) -> None:
        self.projects.close()


def _perform(request: Request, operation: Operation[Any, Any], params: object) -> object:
    if operation.audience == "user" and request.author != "user":
        raise Forbidden(f"{operation.name} is for the user.")
    if operation.saves_text:
        refuse_secrets(params)
    result = _HANDLERS[operation](request, params)
    if request.caller.session and not request.by_user and operation.name in _READS + _WRITES:
        lifecycle.count(request, is_write=operation.name in _WRITES and getattr(params, "command", "") != "view")
    return result


def perform_in(request: Request, operation: Operation[P, R], params: object) -> R:
    """Within a call that is already under way, with parameters that are still to be checked."""
    return cast(R, _perform(request, operation, checked(params, operation.params, operation.name)))
