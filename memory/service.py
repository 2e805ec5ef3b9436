"""The one door into `memory`. It is safe to call from many threads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

from postil.extractors.pool import ParserPool
from postil.memory import roots
from postil.memory.call import Call
from postil.memory.indexing import requests as indexing
from postil.memory.notes.forgetting import forget
from postil.memory.notes.reading import memory_audit, read_memory
from postil.memory.notes.remembering import add_rule, remember
from postil.memory.notes.revising import revise_memory
from postil.memory.pages.editing import edit_memory_page
from postil.memory.project import Projects, Watch
from postil.memory.screening import refuse_secrets
from postil.memory.search.answer import query_memory
from postil.protocol import operations
from postil.protocol.calls import Caller, Job, Operation, P, R
from postil.protocol.errors import NoProject
from postil.store.home import Home

_HANDLERS: dict[str, Callable[[Call, Any], Any]] = {
    operations.QUERY_MEMORY.name: query_memory,
    operations.READ_MEMORY.name: read_memory,
    operations.REMEMBER.name: remember,
    operations.REVISE_MEMORY.name: revise_memory,
    operations.FORGET.name: forget,
    operations.ADD_RULE.name: add_rule,
    operations.EDIT_MEMORY_PAGE.name: edit_memory_page,
    operations.MEMORY_AUDIT.name: memory_audit,
    operations.INDEX_PATH.name: indexing.index_path,
    operations.MEMORY_STATUS.name: indexing.memory_status,
    operations.FS_OBSERVED.name: indexing.observed,
}


class Memory:
    def __init__(self, home: Home, pool: ParserPool, watch: Watch | None = None) -> None:
        """With `watch`, the projects in use are kept fresh in the background."""
        self.home = home
        self.projects = Projects(home, pool, watch)

    def perform(self, operation: Operation[P, R], params: P, caller: Caller, job: Job | None = None) -> R:
        if operation.saves_text:
            refuse_secrets(params)
        with self.call(caller, job) as call:
            return cast(R, _HANDLERS[operation.name](call, params))

    @contextmanager
    def call(self, caller: Caller, job: Job | None = None) -> Iterator[Call]:
        if caller.root is None:
            raise NoProject("No project is known. Name a workspace folder in `initialize`, or set `_meta.root`.")
        settings = self.home.settings()
        with self.projects.using(roots.root_of(caller.root, settings.project.markers)) as project:
            yield Call(project, caller, settings, job or Job(), self.projects)

    def close(self) -> None:
        self.projects.close()
