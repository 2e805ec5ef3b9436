"""Parser processes, started on demand, replaced when they die and retired when idle."""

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
from postil.extractors.code.languages import language_of
from postil.protocol.errors import Cancelled, Unreadable
from postil.protocol.extracted.effects import Effects
from postil.protocol.extracted.entries import Symbol
from postil.protocol.extracted.records import FileRecord
from postil.protocol.settings import IndexSettings

if TYPE_CHECKING:
    import subprocess

CORES = min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, 6)
_SPARE_PROCESSES = 2
"""Beyond a backfill's, so that an observed file never waits behind it."""
_IDLE_SECONDS = 3
_CHECK_SECONDS = 0.05
_START_SECONDS = 30
"""A process keeps its own time. We allow this much more, for its start, before we end it ourselves."""
_LARGE_FILE_BYTES = 2 << 20
"""A process keeps the memory that such a file took, so it is not used again."""

_decode_reply = msgspec.msgpack.Decoder(jobs.Reply).decode


class ParserDied(Exception):
    """The message is the reason that users see."""


class _Run(Struct):
    task: jobs.Task
    started: float
    out_of_memory: bool = False


class ParserPool:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._slots = threading.Semaphore(CORES + _SPARE_PROCESSES)
        self._idle: list[subprocess.Popen[bytes]] = []
        self._all: set[subprocess.Popen[bytes]] = set()
        self._runs: dict[subprocess.Popen[bytes], _Run] = {}
        self._last_used = 0.0
        self._supervised = False
        self._closed = False

    def record(self, path: str, data: bytes, settings: IndexSettings) -> tuple[FileRecord | None, str | None]:
        """The file's record, a problem, or both when the grammar failed and plain patterns stood in."""
        try:
            reply = self._ask(jobs.Record(path, data, settings))
        except ParserDied as death:
            if language_of(path, data):
                with suppress(ParserDied):
                    if record := self._ask(jobs.Record(path, data, settings, without_grammar=True)).record:
                        return record, f"{death}; only its words and plain declarations were read"
            return None, str(death)
        return reply.record, reply.unreadable

    def outline(self, path: str, data: bytes, settings: IndexSettings) -> list[tuple[Symbol, list[str]]]:
        try:
            reply = self._ask(jobs.Outline(path, data, settings))
        except ParserDied as death:
            raise Unreadable(str(death)) from None
        if reply.unreadable:
            raise Unreadable(reply.unreadable)
        return reply.outline

    def effects(self, command: str) -> Effects:
        """What a shell command would do. One that cannot be read is a plain `shell-run`."""
        with suppress(ParserDied, Cancelled, OSError):
            if effects := self._ask(jobs.Shell("", command.encode(errors="replace"), IndexSettings())).effects:
                return effects
        return Effects(ops={"shell-run"})

    def warm_up(self) -> None:
        """Start a process now, so that the first file does not wait for one."""
        with self._lock:
            self._idle.append(self._start("--warm"))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            idle, self._idle = self._idle, []
            processes = list(self._all)
        for process in processes:
            process.kill()
            process.wait()
        for process in idle:
            self._end(process)

    def _ask(self, task: jobs.Task) -> jobs.Reply:
        with self._slots:
            # Whatever killed one process may have killed the idle ones, so the second try gets a new one.
            for fresh in (False, True):
                with suppress(_Killed):
                    return self._ask_once(task, fresh)
        raise ParserDied("the parser crashed")

    def _ask_once(self, task: jobs.Task, fresh: bool) -> jobs.Reply:
        import subprocess

        with self._lock:
            process = self._idle.pop() if self._idle and not fresh else self._start()
            run = self._runs[process] = _Run(task, time.monotonic())
            if not self._supervised:
                self._supervised = True
                threading.Thread(target=self._supervise, daemon=True).start()
        assert process.stdin
        assert process.stdout
        message = None
        with suppress(OSError):
            jobs.send(process.stdin, task)
            message = jobs.receive(process.stdout)
        seconds = time.monotonic() - run.started
        if message is not None:
            if len(task.data) > _LARGE_FILE_BYTES:
                self._end(process)
            else:
                self._release(process)
            return _decode_reply(message)
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)
        self._end(process)
        self._refuse_if_closed()
        if run.out_of_memory or process.returncode == jobs.OUT_OF_MEMORY:
            raise ParserDied(f"the parser took over {task.settings.parse_memory_mb} MB (index.parse_memory_mb)")
        if seconds >= task.seconds:
            raise ParserDied(f"the parser took over {task.seconds:.3g} s (index.parse_seconds)")
        raise _Killed

    def _refuse_if_closed(self) -> None:
        """A file must not go on record as having crashed a parser that we ended."""
        if self._closed:
            raise Cancelled("Postil is closing. What was indexed so far is kept.")

    def _start(self, *options: str) -> subprocess.Popen[bytes]:
        import subprocess

        self._refuse_if_closed()
        # -P keeps the working folder, which may be anyone's code, off the import path.
        command = [sys.executable, "-P", "-m", "postil.extractors.worker", str(os.getpid()), *options]
        environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
        folder = os.path.dirname(sys.executable)
        # A session of its own keeps the terminal's Ctrl+C from it.
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, cwd=folder, start_new_session=True
        )
        self._all.add(process)
        return process

    def _release(self, process: subprocess.Popen[bytes]) -> None:
        with self._lock:
            del self._runs[process]
            self._idle.append(process)
            self._last_used = time.monotonic()

    def _supervise(self) -> None:
        """Bound the busy processes from outside, since a parser in C lets no thread of its own process run."""
        while True:
            time.sleep(_CHECK_SECONDS)
            with self._lock:
                runs = list(self._runs.items())
                if not runs and time.monotonic() - self._last_used > _IDLE_SECONDS:
                    spares, self._idle, self._supervised = self._idle[:-1], self._idle[-1:], False
                    break
            for process, run in runs:
                if (seconds := time.monotonic() - run.started) > _CHECK_SECONDS:
                    run.out_of_memory |= _memory_of(process.pid) > run.task.settings.parse_memory_mb << 20
                    if run.out_of_memory or seconds > run.task.seconds + _START_SECONDS:
                        process.kill()
        for process in spares:
            self._end(process)

    def _end(self, process: subprocess.Popen[bytes]) -> None:
        with self._lock:
            self._all.discard(process)
            self._runs.pop(process, None)
        with suppress(OSError), process:
            process.kill()


def _memory_of(pid: int) -> int:
    import psutil

    try:
        process = psutil.Process(pid)
        # A virtual environment's python.exe is a launcher, with the interpreter as its child.
        family = [process, *process.children()] if sys.platform == "win32" else [process]
        return sum(member.memory_info().rss for member in family)
    except psutil.Error:
        return 0


class _Killed(Exception):
    """A process ended for no reason of its own. The file may be blameless, so it gets a second try."""
