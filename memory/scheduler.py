"""Background work. This is the only module in `memory` that starts threads.

Each open project has a `Scheduler`. Its work is of two kinds:

- A *task* ends by itself. It belongs to a named `TaskGroup`, and a request can wait for a group's tasks.
- A *worker*, such as the file watcher, runs until it is idle or the project closes. Nobody waits for it.

Closing the project cancels the scheduler's `lifetime`, which all of them check. The functions at the end serve work
that belongs to no one project.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from postil.protocol.calls import Job
from postil.protocol.errors import Cancelled, PostilError
from postil.protocol.logs import lazy_logger

if TYPE_CHECKING:  # It is slow to import, and a hook needs none of it.
    from concurrent.futures import Future, ThreadPoolExecutor

_POLL_SECONDS = 0.1
_log = lazy_logger(__name__)

T = TypeVar("T")
R = TypeVar("R")


class Scheduler:
    """One project's background work."""

    def __init__(self) -> None:
        self.lifetime = Job()
        """It is cancelled when the project closes."""
        self._groups: list[TaskGroup] = []
        self._queried_at = 0.0

    @property
    def busy(self) -> bool:
        """Whether any task is running. Workers do not count."""
        return any(group.busy for group in self._groups)

    @property
    def seconds_since_query(self) -> float:
        """How long ago the last query came."""
        return time.monotonic() - self._queried_at

    def new_group(self, name: str) -> TaskGroup:
        """Make a group for one kind of task. Its threads carry `name`."""
        group = TaskGroup(name)
        self._groups.append(group)
        return group

    def start_worker(self, name: str, work: Callable[[], object]) -> None:
        """Run a loop that watches `lifetime` and handles its own errors."""
        _start_thread(name, work)

    def record_query(self) -> None:
        """Note that a query is being answered, so that low-priority jobs pause."""
        self._queried_at = time.monotonic()

    def low_priority_job(self) -> LowPriorityJob:
        """Make a job that ends with the project and pauses for its queries."""
        return LowPriorityJob(self.lifetime, lambda: self._queried_at)

    def close(self) -> None:
        """Cancel all work, without waiting for it."""
        self.lifetime.cancelled.set()


class TaskGroup:
    """Tasks of one kind, each on a thread of its own, and each with a deadline for those who wait for it."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._changed = threading.Condition()
        self._deadlines: dict[object, float] = {}
        self.failure: PostilError | None = None
        """Why the last task failed, if it did."""

    @property
    def busy(self) -> bool:
        """Whether any of its tasks is running."""
        return bool(self._deadlines)

    def start(self, work: Callable[[], object], timeout: float = 0) -> None:
        """Run `work`. Callers of `wait` give up on it `timeout` seconds from now, and it runs on."""
        ticket = object()
        with self._changed:
            self._deadlines[ticket] = time.monotonic() + timeout
        _start_thread(self._name, lambda: self._run(work, ticket))

    def set_timeout(self, timeout: float) -> None:
        """Move the deadline of every running task to `timeout` seconds from now."""
        with self._changed:
            self._deadlines = dict.fromkeys(self._deadlines, time.monotonic() + timeout)

    def wait(self, deadline: float = float("inf")) -> bool:
        """Wait for the tasks started so far. Return False if one outlasted its own deadline, or this one."""
        if not self._deadlines:
            return True
        with self._changed:
            earlier = dict(self._deadlines)
            while pending := [due for ticket, due in earlier.items() if ticket in self._deadlines]:
                if (seconds := min(max(pending), deadline) - time.monotonic()) <= 0:
                    return False
                self._changed.wait(seconds)
        return True

    def _run(self, work: Callable[[], object], ticket: object) -> None:
        try:
            work()
            self.failure = None
        except Cancelled:
            pass
        except PostilError as error:
            _log.warning("%s", error)
            self.failure = error
        except Exception:
            _log.exception("Background work failed")
        finally:
            with self._changed:
                del self._deadlines[ticket]
                self._changed.notify_all()


class LowPriorityJob(Job):
    """A job that pauses while queries are coming in, because all threads share one core's worth of Python."""

    _SLICE_SECONDS = 0.005
    _PAUSE_SECONDS = 0.1
    _FREE_SECONDS = 0.25
    """A job that ends within this never pauses."""
    _IDLE_TIMEOUT_SECONDS = 1.0

    def __init__(self, lifetime: Job, queried_at: Callable[[], float]) -> None:
        super().__init__(cancelled=lifetime.cancelled)
        self._queried_at = queried_at
        self._slice_ends_at = time.monotonic() + self._FREE_SECONDS

    def stop_if_cancelled(self) -> None:
        """Pause if this slice of time is over and a query came lately, then check for cancellation."""
        if (now := time.monotonic()) > self._slice_ends_at:
            if now - self._queried_at() < self._PAUSE_SECONDS:
                self.cancelled.wait(self._PAUSE_SECONDS)
            self._slice_ends_at = time.monotonic() + self._SLICE_SECONDS
        super().stop_if_cancelled()

    def paced(self, items: Iterable[T]) -> Iterator[T]:
        """Yield the items, with a chance to pause or stop before each."""
        for item in items:
            self.stop_if_cancelled()
            yield item

    def wait_until_idle(self) -> None:
        """Wait briefly for a gap between queries. They come in bursts, and most bursts are short."""
        deadline = time.monotonic() + self._IDLE_TIMEOUT_SECONDS
        while (now := time.monotonic()) < deadline and now - self._queried_at() < self._PAUSE_SECONDS:
            self.cancelled.wait(self._PAUSE_SECONDS)


def map_unordered(
    work: Callable[[T], R], items: Iterable[T], job: Job, *, threads: int, ahead: int
) -> Generator[R | None]:
    """Run `work` on each item in parallel, and yield the results as they come.

    At most `ahead` results wait in memory. None is yielded while nothing is ready, so that the caller can save what
    it has during one slow item.
    """
    from concurrent.futures import ThreadPoolExecutor
    from queue import Empty, SimpleQueue

    executor = ThreadPoolExecutor(threads, "map")
    finished: SimpleQueue[Future[R]] = SimpleQueue()
    waiting, running = iter(items), 0
    try:
        while True:
            for item in islice(waiting, ahead - running):
                _submit(executor, work, item).add_done_callback(finished.put)
                running += 1
            if not running:
                return
            job.stop_if_cancelled()
            try:
                future = finished.get(timeout=_POLL_SECONDS)
            except Empty:
                yield None
            else:
                running -= 1
                yield future.result()
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


def run_detached(name: str, work: Callable[[], R]) -> Future[R]:
    """Start `work` and return its future. The process can exit without waiting for it, as for a silent server."""
    from concurrent.futures import Future

    future: Future[R] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    _start_thread(name, run)
    return future


def run_to_completion(work: Callable[..., R], *arguments: object) -> R:
    """Run `work` on a thread that Python waits for at exit, and return its result.

    Native code that is still running on any other thread at exit can abort the process.
    """
    return _submit(_completing_executor(), work, *arguments).result()


@cache
def _completing_executor() -> ThreadPoolExecutor:
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(8, "native")


def _submit(executor: ThreadPoolExecutor, work: Callable[..., R], *arguments: object) -> Future[R]:
    try:
        return executor.submit(work, *arguments)
    except RuntimeError:
        raise Cancelled("Postil is closing.") from None


def _start_thread(name: str, work: Callable[[], object]) -> None:
    threading.Thread(target=work, name=name, daemon=True).start()
