"""The one door into `memory`. Nothing in `server` imports any other part of it.

`Memory.perform` runs one declared operation. A transport that needs several calls to share one request, or a call that
is no operation, opens a client with `Memory.open`: `editor.EditorClient`, `host.HostClient` or `cli.CommandClient`.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from postil.extractors.pool import ParserPool
from postil.memory.features.indexing.hook_queue import process_hook_queue
from postil.memory.project import Mode, Projects
from postil.memory.request import Request
from postil.memory.service.client import Client
from postil.memory.service.dispatch import dispatch, dispatch_without_project
from postil.memory.workspace import roots
from postil.protocol.calls import Caller, Job, Operation, P, R
from postil.protocol.errors import NoProject
from postil.store.home import Home

__all__ = ["Memory", "Mode"]

C = TypeVar("C", bound=Client)


class Memory:
    """All the projects of one process. It is synchronous, and safe to call from many threads."""

    def __init__(self, home: Home, pool: ParserPool, mode: Mode | None = None) -> None:
        self.home = home
        self.pool = pool
        self.projects = Projects(home, pool, mode or Mode())

    def perform(self, operation: Operation[P, R], params: P, caller: Caller, job: Job | None = None) -> R:
        """Run one operation, in a request of its own."""
        if not operation.needs_project:
            return dispatch_without_project(self.home, caller, operation, params)
        with self.request(caller, job) as request:
            return dispatch(request, operation, params)

    @contextmanager
    def open(self, client: type[C], caller: Caller, overlays: Mapping[str, bytes] | None = None) -> Iterator[C]:
        """Start a request, and give a client for it. `overlays` holds unsaved buffers, by their files' real paths."""
        with self.request(caller) as request:
            inside = ((roots.relative_to(request.root, file), data) for file, data in (overlays or {}).items())
            request.overlays = {path: data for path, data in inside if path}
            yield client(request)

    @contextmanager
    def open_for_hook(self, client: type[C], caller: Caller, parse_deadline: float = float("inf")) -> Iterator[C]:
        """Start the request that answers a hook's event. Its session is locked throughout, and saved once at the end.

        The hooks of a session and its subagents run side by side, and would overwrite each other's state. Raise
        `Cancelled` in the block to leave the session as it was.
        """
        with self.request(caller) as request:
            request.is_hook, request.parse_deadline = True, parse_deadline
            with request.lock_session_file(), request.notebook.sessions.batch():
                yield client(request)

    @contextmanager
    def request(self, caller: Caller, job: Job | None = None) -> Iterator[Request]:
        """Resolve the caller's settings and project, and keep that project open during the block."""
        if caller.root is None:
            raise NoProject("No project is known. Name a workspace folder in `initialize`, or set `_meta.root`.")
        settings = self.home.settings()
        # Clients mostly name the root itself, whose links and letter case were resolved when it was opened.
        is_known = caller.root in self.projects and roots.is_git_root(caller.root)
        root = caller.root if is_known else roots.root_of(caller.root, settings.project.markers)
        with self.projects.using(root) as project:
            request = Request(project, self.projects, caller, settings, project.open_notebook(settings), job or Job())
            if not project.mode.one_shot:
                process_hook_queue(request)
            yield request

    def has_open(self, folder: str) -> bool:
        """Whether this process has the project around `folder` open."""
        return roots.root_of(folder, self.home.settings().project.markers) in self.projects

    def close(self) -> None:
        """Close every project. The parser pool belongs to whoever made it."""
        self.projects.close()
