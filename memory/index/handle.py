"""One work tree's open index: opened on first use, compacted after writes, and started afresh when it breaks."""

from __future__ import annotations

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from postil.memory.scheduler import Scheduler
from postil.protocol.errors import PostilError, StoreDamaged
from postil.protocol.logs import lazy_logger
from postil.store.home import Home
from postil.store.index.lookup import index_exists

if TYPE_CHECKING:  # An open index needs numpy, which a hook has no time to load.
    from postil.store.index.index import Index

_COMPACTION_DELAY_SECONDS = 0.2

_log = lazy_logger(__name__)
T = TypeVar("T")


class IndexHandle:
    """Owns the open index, so that every user of it gets the same recovery from damage."""

    def __init__(self, home: Home, folder: Path, scheduler: Scheduler, on_loss: Callable[[], None]) -> None:
        """`on_loss` is called when the index that was open has been damaged or replaced."""
        self._home, self._folder, self._on_loss = home, folder, on_loss
        self._lock = threading.RLock()
        self._index: Index | None = None
        self._scheduler = scheduler
        self._compactions = scheduler.new_group("compaction")
        self._is_compaction_due = False

    @property
    def exists(self) -> bool:
        """Whether the index is open or on the disk."""
        return self._index is not None or index_exists(self._folder)

    def use(self, action: Callable[[Index], T]) -> T:
        """Run `action` on the index. If that proves damaged, it is started afresh and `action` runs again."""
        index = self._open()
        try:
            return action(index)
        except Exception as error:
            # Torn pages can give wrong rows without a word from SQLite, and then anything may be raised.
            if not isinstance(error, StoreDamaged) and (isinstance(error, PostilError) or index.is_intact()):
                raise
            self._scheduler.lifetime.stop_if_cancelled()
            with self._lock:
                if self._index is index:
                    _log.warning("Rebuilding the index: %s", error.__cause__ or error)
                    self.discard(index)
                    self._on_loss()
        return action(self._open())

    def discard(self, index: Index) -> None:
        """Delete this index, unless another thread has replaced it already."""
        with self._lock:
            if self._index is index:
                self._index = None
                index.discard()

    def compact_soon(self) -> None:
        """Compact the index in the background, after a short delay that gathers a burst of writes into one run."""
        with self._lock:
            if not self._is_compaction_due:
                self._is_compaction_due = True
                self._compactions.start(self._compact)

    def close(self) -> None:
        """Close the index if it is open."""
        with self._lock:
            if self._index:
                self._index.close()

    def _open(self) -> Index:
        with self._lock:
            self._scheduler.lifetime.stop_if_cancelled()
            if self._index and self._index.is_replaced():
                self.discard(self._index)
                self._on_loss()
            if self._index is None:
                from postil.store.index.index import Index

                self._home.make_folder(self._folder)
                self._index = Index(self._folder)
            return self._index

    def _compact(self) -> None:
        job = self._scheduler.low_priority_job()
        job.cancelled.wait(_COMPACTION_DELAY_SECONDS)
        job.wait_until_idle()
        self._is_compaction_due = False
        self.use(lambda index: index.compact())
