"""The projects that one process has open."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from postil.extractors.pool import ParserPool
from postil.memory.anchors.resolver import Tracker
from postil.memory.index.indexer import Indexer
from postil.memory.index.plan import Urgency
from postil.memory.notebook.notebook import Notebook
from postil.memory.notebook.page_index import PageIndex
from postil.memory.notebook.recall_index import RecallIndexCache
from postil.memory.pending_prompts import PendingPrompts
from postil.memory.scheduler import TaskGroup
from postil.store.home import Home
from postil.store.index.queue import HookQueue, QueuedFile
from postil.store.layers.errors import LayerErrors
from postil.store.notes.note_store import NoteStore

if TYPE_CHECKING:
    from postil.memory.embeddings.vectors import ProjectVectors
    from postil.memory.typescript.inferrer import TypeInferrer

Watch = Callable[[Indexer], Callable[[], None]]
"""Starts keeping an index fresh, and returns what stops that."""

_MAX_IDLE_PROJECTS = 12
_PRUNING_SECONDS = 1
"""It goes on unwaited for after this, as a network drive may never answer."""


class Project:
    def __init__(self, root: str, home: Home, pool: ParserPool, global_store: NoteStore, watch: Watch | None) -> None:
        self.root = root
        self.indexer = Indexer(root, home, pool)
        self.notebook = Notebook(root, home, global_store)
        self.tracker = Tracker(self.indexer)
        self.page_index = PageIndex()
        self.recall_index = RecallIndexCache()
        self.tracking = TaskGroup()
        """Noting which symbols a task has read."""
        self.queue = HookQueue(home, self.indexer.folder)
        self.taken: set[QueuedFile] = set()
        """What this process is indexing from the queue."""
        self.users = 0
        self.layer_errors = LayerErrors(home, self.indexer.folder)
        self.pending_prompts = PendingPrompts()
        self.is_served = watch is not None
        """The process lives on, so what is started in the background gets done."""
        self._lock = threading.Lock()
        self._vectors: ProjectVectors | None = None
        self._type_inferrer: TypeInferrer | None = None
        self.indexer.on_change = self._indexed
        self._stop_watching = None
        if watch:
            self.indexer.catch_up()
            self._stop_watching = watch(self.indexer)

    @property
    def vectors(self) -> ProjectVectors:
        """Nothing of it is loaded while embeddings are off."""
        from postil.memory.embeddings.vectors import ProjectVectors

        with self._lock:
            self._vectors = self._vectors or ProjectVectors(self.indexer, self.layer_errors)
            return self._vectors

    @property
    def type_inferrer(self) -> TypeInferrer:
        """Nor of this, while `typescript.enabled` is false."""
        from postil.memory.typescript.inferrer import TypeInferrer

        with self._lock:
            self._type_inferrer = self._type_inferrer or TypeInferrer(
                self.indexer, self.layer_errors, works=self.is_served
            )
            return self._type_inferrer

    @property
    def is_idle(self) -> bool:
        workers = (self.indexer.background, self.tracking, self._vectors, self._type_inferrer)
        return not (self.users or any(worker and worker.busy for worker in workers) or self.indexer.watched())

    def close(self) -> None:
        if self._stop_watching:
            self._stop_watching()
        for part in (self._vectors, self._type_inferrer, self.indexer, self.notebook):
            if part:
                part.close()

    def _indexed(self, paths: Collection[str], urgency: Urgency) -> None:
        from postil.store.index import pruning

        if pruning.label(self.indexer.home, self.root):  # A new index is the occasion to clear old ones away.
            clearing = threading.Thread(target=pruning.prune, args=(self.indexer.home,), daemon=True)
            clearing.start()
            clearing.join(_PRUNING_SECONDS)
        if self.is_served and self.indexer.home.settings().typescript.enabled:
            self.type_inferrer.wake(paths, urgency)


class Projects:
    """Each holds files and threads, so those unused for longest are closed when there are many."""

    def __init__(self, home: Home, pool: ParserPool, watch: Watch | None) -> None:
        self.pool = pool
        self._home = home
        self._global_store = NoteStore(home, home.path / "global")
        self._watch = watch
        self._lock = threading.Lock()
        self._open: dict[str, Project] = {}

    @contextmanager
    def using(self, root: str) -> Iterator[Project]:
        with self._lock:
            project = self._open.pop(root, None)
            if project is None:
                self._close_surplus()
                project = Project(root, self._home, self.pool, self._global_store, self._watch)
            self._open[root] = project
            project.users += 1
        try:
            yield project
        finally:
            with self._lock:
                project.users -= 1

    def close(self) -> None:
        with self._lock:
            while self._open:
                self._open.popitem()[1].close()
        self._global_store.close()

    def _close_surplus(self) -> None:
        for project in [project for project in self._open.values() if project.is_idle][:-_MAX_IDLE_PROJECTS]:
            self._open.pop(project.root).close()
