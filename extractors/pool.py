"""The pool of parser processes. They are started on demand, replaced when they die and stopped when idle."""

from __future__ import annotations

import os
import sys
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from postil.extractors import jobs
from postil.extractors.file_types import has_symbols
from postil.protocol.errors import Cancelled, Unreadable
from postil.protocol.extracted.effects import Dialect, Effects
from postil.protocol.extracted.entries import Symbol
from postil.protocol.extracted.records import FileRecord
from postil.protocol.settings import IndexSettings

if TYPE_CHECKING:
    import subprocess

CORES = min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, 6)
_SPARE_PROCESSES = 2
"""How many processes may run beyond a backfill's, so that an observed file never waits behind it."""
_WARM_PROCESSES = 2
"""About this many load on one core in the time that the sidecar takes on another."""
_IDLE_SECONDS = 3
_CHECK_SECONDS = 0.05
_START_SECONDS = 30
"""A process enforces its own time limit. We allow this much more, for its start, before we kill it."""
_LARGE_FILE_BYTES = 2 << 20
"""A process that parsed a larger file is not reused, because it keeps the memory that the file took."""


class ParserDied(Exception):
    """A parser process crashed or went over a limit. The message is the reason that users see."""


def is_parser_failure(problem: str | None) -> bool:
    """Whether a problem is the parser's and not a verdict on the file, so that another try may succeed."""
    return problem is not None and problem.startswith(("the parser ", "the extractor failed"))


class _RunningJob(Struct):
    """A job that a process is working on."""

    job: jobs.ParserJob
    started: float
    out_of_memory: bool = False


class ParserPool:
    """Runs parsing jobs in other processes, within limits of time and memory. Any thread may use it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._slots = threading.Semaphore(CORES + _SPARE_PROCESSES)
        self._idle: list[subprocess.Popen[bytes]] = []
        self._all: set[subprocess.Popen[bytes]] = set()
        self._runs: dict[subprocess.Popen[bytes], _RunningJob] = {}
        self._last_used = 0.0
        self._supervised = False
        self._closed = False

    def record(self, path: str, data: bytes, settings: IndexSettings) -> tuple[FileRecord | None, str | None]:
        """Build a file's record for the index.

        Return the record, or a problem, or both when only a part was read: the grammar failed, or some pages did.
        """
        try:
            result = self._submit(jobs.RecordJob(path, data, settings))
        except ParserDied as error:
            if has_symbols(path, data):
                with suppress(ParserDied):
                    if record := self._submit(jobs.RecordJob(path, data, settings, without_grammar=True)).record:
                        return record, f"{error}; only its words and plain declarations were read"
            return None, str(error)
        return result.record, result.record.problem if result.record else result.unreadable

    def outline(self, path: str, data: bytes, settings: IndexSettings) -> list[tuple[Symbol, list[str]]]:
        """List a source file's symbols with their tokens. Raise `Unreadable` if it cannot be parsed."""
        try:
            result = self._submit(jobs.TokensJob(path, data, settings))
        except ParserDied as error:
            raise Unreadable(str(error)) from None
        if result.unreadable:
            raise Unreadable(result.unreadable)
        return result.outline

    def facts(self, path: str, data: bytes, settings: IndexSettings) -> tuple[list[str], bytes] | None:
        """Return the names that a source file uses and its packed `Facts`, or None if it cannot be parsed."""
        try:
            return self._submit(jobs.FactsJob(path, data, settings)).facts
        except ParserDied:
            return None

    def effects(self, command: str, deadline: float = float("inf"), dialect: Dialect = "bash") -> Effects:
        """Tell what a shell command would do. One that cannot be parsed in time is an unread `shell-run`."""
        job = jobs.ShellJob("", command.encode(errors="replace"), IndexSettings(), deadline, dialect)
        with suppress(ParserDied, Cancelled, OSError):
            if effects := self._submit(job).effects:
                return effects
        return Effects(ops={"shell-run"}, is_unread=True)

    def warm_up(self) -> None:
        """Start processes now, so that the first files do not wait for them. Those not used are stopped as idle."""
        with self._lock:
            self._idle += [self._start("--warm") for _ in range(min(CORES, _WARM_PROCESSES))]
            self._last_used = time.monotonic()
            self._start_supervising()

    def close(self) -> None:
        """Kill every process. Jobs under way, and later ones, are cancelled."""
        with self._lock:
            self._closed = True
            idle, self._idle = self._idle, []
            processes = list(self._all)
        for process in processes:
            process.kill()
            process.wait()
        for process in idle:
            self._terminate(process)

    def _submit(self, job: jobs.ParserJob) -> jobs.JobResult:
        deadline = job.deadline if isinstance(job, jobs.ShellJob) else float("inf")
        if not self._slots.acquire(timeout=min(max(deadline - time.monotonic(), 0), threading.TIMEOUT_MAX)):
            raise ParserDied("every parser was busy")
        try:
            # Whatever killed one process may have killed the idle ones, so the second try gets a new one.
            for fresh in (False, True):
                with suppress(_ProcessKilled):
                    return self._submit_once(job, fresh)
        finally:
            self._slots.release()
        raise ParserDied("the parser crashed")

    def _submit_once(self, job: jobs.ParserJob, fresh: bool) -> jobs.JobResult:
        """Run a job in an idle process, or in a new one if `fresh`, and tell why if the process dies."""
        import subprocess

        with self._lock:
            process = self._idle.pop() if self._idle and not fresh else self._start()
            run = self._runs[process] = _RunningJob(job, time.monotonic())
            self._start_supervising()
        assert process.stdin
        assert process.stdout
        message = None
        with suppress(OSError):
            jobs.send(process.stdin, job)
            message = jobs.receive(process.stdout)
        seconds = time.monotonic() - run.started
        if message is not None:
            if len(job.data) > _LARGE_FILE_BYTES:
                self._terminate(process)
            else:
                self._release(process)
            return msgspec.msgpack.decode(message, type=jobs.JobResult)
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)
        self._terminate(process)
        self._raise_if_closed()
        if run.out_of_memory or process.returncode == jobs.OUT_OF_MEMORY:
            raise ParserDied(f"the parser took over {job.settings.parse_memory_mb} MB (index.parse_memory_mb)")
        if seconds >= job.seconds:
            raise ParserDied(f"the parser took over {job.seconds:.3g} s (index.parse_seconds)")
        raise _ProcessKilled

    def _raise_if_closed(self) -> None:
        """Raise `Cancelled` after `close`, so that no file is recorded as having crashed a parser that we killed."""
        if self._closed:
            raise Cancelled("Postil is closing. What was indexed so far is kept.")

    def _start(self, *options: str) -> subprocess.Popen[bytes]:
        import subprocess

        self._raise_if_closed()
        # -P keeps the working folder, which may be anyone's code, off the import path.
        command = [sys.executable, "-P", "-m", "postil.extractors.worker", str(os.getpid()), *options]
        environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
        folder = os.path.dirname(sys.executable)
        try:
            process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=environment,
                cwd=folder,
                start_new_session=True,  # This keeps the terminal's Ctrl+C from it.
            )
        except OSError as error:
            raise OSError(f"A parser process could not be started: {error}") from error
        self._all.add(process)
        return process

    def _release(self, process: subprocess.Popen[bytes]) -> None:
        with self._lock:
            del self._runs[process]
            self._idle.append(process)
            self._last_used = time.monotonic()

    def _start_supervising(self) -> None:
        """Start the supervising thread, unless it is running. The caller holds the lock."""
        if not self._supervised:
            self._supervised = True
            threading.Thread(target=self._supervise, daemon=True).start()

    def _supervise(self) -> None:
        """Kill busy processes that go over a limit, and stop all but one once the pool is idle.

        This is done from outside, because a parser in C lets no other thread of its own process run.
        """
        while True:
            time.sleep(_CHECK_SECONDS)
            with self._lock:
                runs = list(self._runs.items())
                if not runs and time.monotonic() - self._last_used > _IDLE_SECONDS:
                    spares, self._idle, self._supervised = self._idle[:-1], self._idle[-1:], False
                    break
            for process, run in runs:
                if (seconds := time.monotonic() - run.started) > _CHECK_SECONDS:
                    run.out_of_memory |= _memory_of(process.pid) > run.job.settings.parse_memory_mb << 20
                    is_late = isinstance(run.job, jobs.ShellJob) and time.monotonic() > run.job.deadline
                    if run.out_of_memory or is_late or seconds > run.job.seconds + _START_SECONDS:
                        process.kill()
        for process in spares:
            self._terminate(process)

    def _terminate(self, process: subprocess.Popen[bytes]) -> None:
        with self._lock:
            self._all.discard(process)
            self._runs.pop(process, None)
        with suppress(OSError), process:
            process.kill()


def _memory_of(pid: int) -> int:
    """Return a process's resident memory in bytes, or 0 if it has gone."""
    import psutil

    try:
        process = psutil.Process(pid)
        # A virtual environment's python.exe is a launcher, with the interpreter as its child.
        processes = [process, *process.children()] if sys.platform == "win32" else [process]
        return sum(member.memory_info().rss for member in processes)
    except psutil.Error:
        return 0


class _ProcessKilled(Exception):
    """A process ended without going over a limit. The file may not be the cause, so it gets a second try."""
