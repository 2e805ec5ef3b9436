"""The thread that reads frames also answers the quick requests among them.

That spares a query two hops between threads. If a request turns out to be slow after all, a new thread takes over the
reading.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator

_log = logging.getLogger(__name__)
_RELIEF_SECONDS = 0.02

Work = Callable[[], None]


class Relay:
    def __init__(self, work: Iterator[Work]) -> None:
        """`work` blocks until there is something for its reader to do, and ends with the input."""
        self._work = work
        self._lock = threading.Lock()
        self._current: int | None = None
        self._started = 0
        self._active = threading.Event()
        self._ended = threading.Event()

    def run(self) -> None:
        """Returns when the input has ended."""
        threading.Thread(target=self._read, daemon=True).start()
        threading.Thread(target=self._relieve, daemon=True).start()
        self._ended.wait()

    def _read(self) -> None:
        try:
            for work in self._work:
                if not self._do(work):
                    return
        except OSError:
            pass
        except Exception:
            _log.exception("Reading failed")
        self._ended.set()

    def _do(self, work: Work) -> bool:
        """False if another thread has taken over meanwhile."""
        with self._lock:
            self._started = turn = self._started + 1
            self._current = turn
            self._active.set()
        try:
            work()
        except OSError:
            self._ended.set()
        except Exception:
            _log.exception("A request failed")
        with self._lock:
            if self._current != turn:
                return False
            self._current = None
            return True

    def _relieve(self) -> None:
        while self._active.wait():
            started = self._started
            time.sleep(_RELIEF_SECONDS)
            with self._lock:
                if self._started == started:
                    self._active.clear()
                    if self._current:
                        self._current = None
                        threading.Thread(target=self._read, daemon=True).start()
