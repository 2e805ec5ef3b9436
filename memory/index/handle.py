"""One work tree's open index: opened on first use, tidied after writes, and started afresh when it breaks."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from postil.memory.scheduler import LowPriorityJob
from postil.protocol.calls import Job
from postil.protocol.errors import Cancelled, PostilError, StoreDamaged
from postil.protocol.logs import lazy_logger
from postil.store.home import Home
from postil.store.index.schema import FILE_NAME

if TYPE_CHECKING:  # An open index needs numpy, which a hook has no time to load.
    from postil.store.index.index import Index

_TIDY_DELAY_SECONDS = 0.2

_log = lazy_logger(__name__)
T = TypeVar("T")


class IndexHandle:
    def __init__(self, home: Home, folder: Path, on_loss: Callable[[], None]) -> None:
        """`on_loss` is called when the index that was open has been damaged or replaced."""
        self._home, self._folder, self._on_loss = home, folder, on_loss
        self._path = str(folder / FILE_NAME)
        self._lock = threading.RLock()
        self._index: Index | None = None
        self._tidy_timer: threading.Timer | None = None
        self.lifetime = Job()
        """It is cancelled by `close`."""

    @property
    def exists(self) -> bool:
        return self._index is not None or os.path.exists(self._path)

    def use(self, action: Callable[[Index], T]) -> T:
        """Run `action` on the index. If that proves damaged, it is started afresh and `action` runs again."""
        index = self._open()
        try:
            return action(index)
        except Exception as error:
            # Torn pages can give wrong rows without a word from SQLite, and then anything may be raised.
            if not isinstance(error, StoreDamaged) and (isinstance(error, PostilError) or index.is_sound()):
                raise
            self.lifetime.stop_if_cancelled()
            with self._lock:
                if self._index is index:
                    _log.warning("Rebuilding the index: %s", error.__cause__ or error)
                    self.discard(index)
                    self._on_loss()
        return action(self._open())

    def discard(self, index: Index) -> None:
        with self._lock:
            if self._index is index:
                self._index = None
                index.discard()

    def tidy_soon(self, job: LowPriorityJob) -> None:
        with self._lock:
            if self._tidy_timer is None:
                self._tidy_timer = threading.Timer(_TIDY_DELAY_SECONDS, self._tidy, [job])
                self._tidy_timer.daemon = True
                self._tidy_timer.start()

    def close(self) -> None:
        self.lifetime.cancelled.set()
        with self._lock:
            if self._tidy_timer:
                self._tidy_timer.cancel()
            if self._index:
                self._index.close()

    def _open(self) -> Index:
        with self._lock:
            self.lifetime.stop_if_cancelled()
            if self._index and self._index.is_replaced():
                self.discard(self._index)
                self._on_loss()
            if self._index is None:
                from postil.store.index.index import Index

                self._home.make_folder(self._folder)
                self._index = Index(self._folder)
            return self._index

    def _tidy(self, job: LowPriorityJob) -> None:
        job.wait_until_idle()
        self._tidy_timer = None
        try:
            self.use(lambda index: index.compact())
        except Cancelled:
            pass
        except PostilError as refusal:
            _log.warning("%s", refusal)
