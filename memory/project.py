"""The long-lived state of each project that a process has open."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from msgspec import Struct

from postil.extractors.pool import ParserPool
from postil.memory.anchors.resolver import AnchorCache
from postil.memory.index.indexer import Indexer
from postil.memory.index.plan import Urgency
from postil.memory.notebook.decoder import Decoder
from postil.memory.notebook.notebook import Notebook, NotebookCache
from postil.memory.pending_prompts import PendingPrompts
from postil.memory.scheduler import Scheduler
from postil.memory.workspace.snapshot import FileCache
from postil.protocol.errors import PostilError
from postil.protocol.settings import Settings
from postil.store.detected_encodings import DetectedEncodings
from postil.store.home import Home
from postil.store.index.queue import HookQueue, QueuedFile
from postil.store.layers.errors import LayerErrors
from postil.store.notes.note_store import NoteStore

if TYPE_CHECKING:
    from postil.memory.commits.index import CommitIndex
    from postil.memory.embeddings.vectors import ProjectVectors
    from postil.memory.notebook.page_index import PageIndex
    from postil.memory.references.facts import FactCache
    from postil.memory.typescript.inferrer import TypeInferrer

_MAX_IDLE_PROJECTS = 12
_FILES_PER_IDLE_PROJECT = 64
"""A project holds up to about 25 files open. The rest is left for those that are at work."""


class Mode(Struct, frozen=True, kw_only=True):
    """What kind of process holds the projects. Transports state these facts, and `memory` draws the conclusions."""

    long_lived: bool = False
    """It serves until its client leaves, so it watches files and finishes what it starts in the background."""
    one_shot: bool = False
    """It answers one hook event and exits, so it queues the files that it observes and loads nothing slow."""
    shares_sessions: bool = False
    """Hooks change its sessions too, here or in other processes, so each change takes the session's file lock."""
    reports_files: bool = True
    """Its client says which files are read and written. If not, a search indexes the whole project first."""


class Project:
    """Builds one project's state, and closes it. Features reach it through a `Request`."""

    def __init__(self, root: str, home: Home, pool: ParserPool, global_store: NoteStore, mode: Mode) -> None:
        self.root = root
        self.home = home
        self.pool = pool
        self.mode = mode
        self.scheduler = Scheduler()
        self.file_cache = FileCache(is_for_one_request=mode.one_shot)
        self.indexer = Indexer(root, home, pool, self.scheduler, self._on_indexed)
        self.decoder = Decoder(DetectedEncodings(home) if mode.one_shot else None)
        self.anchor_cache = AnchorCache()
        self.tracking = self.scheduler.new_group("tracking")
        """The background tasks that record which files and symbols a session has touched."""
        self.mapping = self.scheduler.new_group("mapping")
        """The background tasks that list the project for a session's first map."""
        self.guessing = self.scheduler.new_group("guessing")
        """The background tasks that find the likely places for the report that opens a session."""
        self.hook_queue = HookQueue(home, self.indexer.folder)
        self.dequeued: set[QueuedFile] = set()
        """The items of that queue which this process is indexing."""
        self.layer_errors = LayerErrors(home, self.indexer.folder)
        self.pending_prompts = PendingPrompts()
        self.open_requests = 0
        self._notebook_cache = NotebookCache(root, home, global_store, self.decoder)
        self._lock = threading.Lock()
        self._page_index: PageIndex | None = None
        self._vectors: ProjectVectors | None = None
        self._type_inferrer: TypeInferrer | None = None
        self._reference_facts: FactCache | None = None
        self._commits: CommitIndex | None = None
        if mode.long_lived:
            from postil.memory.commits.follower import start_following
            from postil.memory.index.watcher import start_watching

            self.indexer.catch_up()
            start_watching(self.indexer)
            start_following(self.indexer, lambda: self.commits)

    @property
    def page_index(self) -> PageIndex:
        """The search index of the pages. It is imported on first use, since a hook never searches them."""
        from postil.memory.notebook.page_index import PageIndex

        with self._lock:
            if self._page_index is None:
                self._page_index = PageIndex()
            return self._page_index

    @property
    def vectors(self) -> ProjectVectors:
        """The project's embeddings. They are imported on first use, so that they cost nothing while they are off."""
        from postil.memory.embeddings.vectors import ProjectVectors

        with self._lock:
            if self._vectors is None:
                self._vectors = ProjectVectors(self.indexer, self.layer_errors)
            return self._vectors

    @property
    def type_inferrer(self) -> TypeInferrer:
        """The TypeScript type inferrer. It too is imported on first use."""
        from postil.memory.typescript.inferrer import TypeInferrer

        with self._lock:
            if self._type_inferrer is None:
                self._type_inferrer = TypeInferrer(
                    self.indexer, self.layer_errors, runs_in_background=self.mode.long_lived
                )
            return self._type_inferrer

    @property
    def reference_facts(self) -> FactCache:
        """What each file says about the names that it uses. It too is imported on first use."""
        from postil.memory.references.facts import FactCache

        with self._lock:
            if self._reference_facts is None:
                self._reference_facts = FactCache(self.indexer, fills_in_background=self.mode.long_lived)
            return self._reference_facts

    @property
    def commits(self) -> CommitIndex:
        """The index of the project's commits. It too is imported on first use."""
        from postil.memory.commits.index import CommitIndex

        with self._lock:
            if self._commits is None:
                self._commits = CommitIndex(self.indexer, updates_unasked=self.mode.long_lived)
            return self._commits

    @property
    def is_idle(self) -> bool:
        """Whether closing it would interrupt nothing."""
        is_inferring = self._type_inferrer and self._type_inferrer.busy
        return not (self.open_requests or self.scheduler.busy or is_inferring or self.indexer.watched_folders())

    def open_notebook(self, settings: Settings) -> Notebook:
        """Make a view of the project's notes for one request."""
        return Notebook(self._notebook_cache, settings.index.encodings)

    def close(self) -> None:
        """Cancel the background work, and close the stores."""
        if self.mode.long_lived:
            self._queue_pending_files()
        self.scheduler.close()
        layers = (self._vectors, self._type_inferrer, self._reference_facts, self._commits)
        for part in (*layers, self.indexer, self._notebook_cache, self.decoder):
            if part:
                part.close()

    def _queue_pending_files(self) -> None:
        """Leave the files that are still to be parsed for the next process, so that an exit need not wait for them."""
        if pending := self.indexer.pending_paths():
            with suppress(OSError, PostilError):
                for path in pending.difference(item.path for item in self.hook_queue.items()):
                    self.hook_queue.put(QueuedFile(path))

    def _on_indexed(self, paths: Collection[str], urgency: Urgency) -> None:
        if self.mode.long_lived and self.home.settings().typescript.enabled:
            self.type_inferrer.wake(paths, urgency)


class Projects:
    """The open projects. Each holds files and threads, so the least recently used are closed when there are many."""

    def __init__(self, home: Home, pool: ParserPool, mode: Mode) -> None:
        self._home = home
        self._pool = pool
        self._mode = mode
        self._global_store = NoteStore(home, home.path / "global")
        self._lock = threading.Lock()
        self._open: dict[str, Project] = {}

    def __contains__(self, root: str) -> bool:
        with self._lock:
            return root in self._open

    @contextmanager
    def using(self, root: str) -> Iterator[Project]:
        """Open the project at this root if need be, and keep it open during the block."""
        with self._lock:
            project = self._open.pop(root, None)
            if project is None:
                self._close_surplus()
                project = Project(root, self._home, self._pool, self._global_store, self._mode)
            self._open[root] = project
            project.open_requests += 1
        try:
            yield project
        finally:
            with self._lock:
                project.open_requests -= 1

    def close(self) -> None:
        """Close every project, and the global store."""
        with self._lock:
            while self._open:
                self._open.popitem()[1].close()
        self._global_store.close()

    def _close_surplus(self) -> None:
        idle = [project for project in self._open.values() if project.is_idle]
        for project in idle[: -_count_projects_to_keep()]:
            self._open.pop(project.root).close()


def _count_projects_to_keep() -> int:
    """Return how many idle projects stay open, which is fewer under a low limit on open files."""
    limit = -1 if sys.platform == "win32" else os.sysconf("SC_OPEN_MAX")
    return _MAX_IDLE_PROJECTS if limit < 0 else max(1, min(_MAX_IDLE_PROJECTS, limit // _FILES_PER_IDLE_PROJECT))
