"""Running quick requests on the thread that read them, which spares a query two hops between threads.

While that thread works, nothing is read. So a watchdog starts a new reader thread if a request proves slow, and the
old one ends when it has finished that request. Only one thread reads at a time.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator

_log = logging.getLogger(__name__)
_TAKEOVER_SECONDS = 0.02

Work = Callable[[], None]


class InlineRunner:
    """Takes work from a blocking iterator and runs it on the same thread, without letting slow work hold up more."""

    def __init__(self, source: Iterator[Work]) -> None:
        """`source` blocks until there is something for its reader to do, and ends with the input."""
        self._source = source
        self._lock = threading.Lock()
        self._started_count = 0
        self._running_number: int | None = None
        """The number of the work that the reader thread is busy with, counting from 1."""
        self._has_started_work = threading.Event()
        """It wakes the watchdog, which would otherwise poll while the sidecar is idle."""
        self._ended = threading.Event()

    def run(self) -> None:
        """Start the reader and the watchdog, and return when the input has ended."""
        self._start_reader()
        threading.Thread(target=self._replace_slow_readers, daemon=True).start()
        self._ended.wait()

    def _start_reader(self) -> None:
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        try:
            for work in self._source:
                is_still_reader = self._run_work(work)
                if not is_still_reader:
                    return
        except OSError:
            pass
        except Exception:
            _log.exception("Reading failed")
        self._ended.set()

    def _run_work(self, work: Work) -> bool:
        """Run one piece of work. Return False if another thread has taken over the reading meanwhile."""
        with self._lock:
            self._started_count += 1
            self._running_number = number = self._started_count
            self._has_started_work.set()
        try:
            work()
        except OSError:
            self._ended.set()
        except Exception:
            _log.exception("A request failed")
        with self._lock:
            if self._running_number != number:
                return False
            self._running_number = None
            return True

    def _replace_slow_readers(self) -> None:
        """Start a new reader whenever one piece of work has kept the reader busy for a whole interval."""
        while self._has_started_work.wait():
            count_before = self._started_count
            time.sleep(_TAKEOVER_SECONDS)
            with self._lock:
                if self._started_count == count_before:
                    self._has_started_work.clear()
                    if self._running_number is not None:
                        self._running_number = None
                        self._start_reader()
