"""The thread that reads frames also answers the quick requests among them.

That spares a query two hops between threads. If a request turns out to be slow after all, a new thread takes over the
reading.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

_RELIEF_SECONDS = 0.02

Work = Callable[[], None]


class Relay:
    def __init__(self, work: Iterator[Work]) -> None:
        """`work` blocks until there is something for its reader to do, and ends with the input."""
        self._work = work
        self._lock = threading.Lock()
        self._current: Work | None = None
        self._started = 0
        self._active = threading.Event()
        self._ended = threading.Event()

    def run(self) -> None:
        """Returns when the input has ended."""
        threading.Thread(target=self._read, daemon=True).start()
        threading.Thread(target=self._relieve, daemon=True).start()
        self._ended.wait()

    def _read(self) -> None:
        with suppress(OSError):
            for work in self._work:
                with self._lock:
                    self._current = work
                    self._started += 1
                    self._active.set()
                work()
                with self._lock:
                    if self._current is not work:
                        return
                    self._current = None
        self._ended.set()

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
