"""Work that runs behind a project's requests, and how long a query waits for it."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from postil.protocol.calls import Job
from postil.protocol.errors import Cancelled, PostilError
from postil.protocol.logs import lazy_logger

_log = lazy_logger(__name__)
T = TypeVar("T")


class TaskGroup:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._deadlines: dict[object, float] = {}
        self.failure: PostilError | None = None
        """Why the last piece of work failed, if it did."""

    @property
    def busy(self) -> bool:
        return bool(self._deadlines)

    def start(self, work: Callable[[], object], patience: float) -> None:
        """Run `work`. Queries wait for it until `patience` seconds from now."""
        ticket = object()
        with self._changed:
            self._deadlines[ticket] = time.monotonic() + patience
        threading.Thread(target=self._run, args=(work, ticket), daemon=True).start()

    def wait_longer(self, patience: float) -> None:
        """Queries wait for the work under way until `patience` seconds from now."""
        with self._changed:
            self._deadlines = dict.fromkeys(self._deadlines, time.monotonic() + patience)

    def settle(self, latest: float = float("inf")) -> bool:
        """Wait for the work started so far. False if some outlasted its patience, or the time `latest`."""
        if not self._deadlines:
            return True
        with self._changed:
            earlier = dict(self._deadlines)
            while pending := [deadline for ticket, deadline in earlier.items() if ticket in self._deadlines]:
                if (wait := min(max(pending), latest) - time.monotonic()) <= 0:
                    return False
                self._changed.wait(wait)
        return True

    def _run(self, work: Callable[[], object], ticket: object) -> None:
        try:
            work()
            self.failure = None
        except Cancelled:
            pass
        except PostilError as refusal:
            _log.warning("%s", refusal)
            self.failure = refusal
        except Exception:
            _log.exception("Background work failed")
        finally:
            with self._changed:
                del self._deadlines[ticket]
                self._changed.notify_all()


class LowPriorityJob(Job):
    """A job for routine checks. Threads share one core's worth of Python, so a long one steps aside for queries."""

    _SLICE_SECONDS = 0.005
    _PAUSE_SECONDS = 0.1
    _FREE_SECONDS = 0.25
    """A check that ends within this never pauses."""
    _LULL_PATIENCE_SECONDS = 1.0

    def __init__(self, lifetime: Job, queried_at: Callable[[], float]) -> None:
        super().__init__(cancelled=lifetime.cancelled)
        self._queried_at = queried_at
        self._due = time.monotonic() + self._FREE_SECONDS

    def stop_if_cancelled(self) -> None:
        if (now := time.monotonic()) > self._due:
            if now - self._queried_at() < self._PAUSE_SECONDS:
                self.cancelled.wait(self._PAUSE_SECONDS)
            self._due = time.monotonic() + self._SLICE_SECONDS
        super().stop_if_cancelled()

    def paced(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            self.stop_if_cancelled()
            yield item

    def wait_until_idle(self) -> None:
        """Before work that nobody waits for. Queries come in bursts, and most bursts are short."""
        deadline = time.monotonic() + self._LULL_PATIENCE_SECONDS
        while (now := time.monotonic()) < deadline and now - self._queried_at() < self._PAUSE_SECONDS:
            self.cancelled.wait(self._PAUSE_SECONDS)
