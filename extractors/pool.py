"""Parser processes, started on demand, replaced when they die and retired when idle."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

import msgspec

from postil.extractors import jobs
from postil.extractors.code.languages import language_of
from postil.protocol.entries import Symbol
from postil.protocol.errors import Unreadable
from postil.protocol.records import FileRecord
from postil.protocol.settings import IndexSettings

CORES = min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, 6)
_SPARE_PROCESSES = 2
"""Beyond a backfill's, so that an observed file never waits behind it."""
_IDLE_SECONDS = 3
_LARGE_FILE_BYTES = 2 << 20
"""A process keeps the memory that such a file took, so it is not used again."""

_decode_reply = msgspec.msgpack.Decoder(jobs.Reply).decode


class ParserDied(Exception):
    """The message is the reason that users see."""


class ParserPool:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._slots = threading.Semaphore(CORES + _SPARE_PROCESSES)
        self._idle: list[subprocess.Popen[bytes]] = []
        self._all: set[subprocess.Popen[bytes]] = set()
        self._last_used = 0.0
        self._retiring = False
        self._closed = False

    def record(self, path: str, data: bytes, settings: IndexSettings) -> tuple[FileRecord | None, str | None]:
        """The file's record, a problem, or both when the grammar failed and plain patterns stood in."""
        try:
            reply = self._ask(jobs.Record(path, data, settings))
        except ParserDied as death:
            if language_of(path):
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

    def warm_up(self) -> None:
        """Start a process now, so that the first file does not wait for one."""
        with self._lock:
            self._idle.append(self._start())

    def close(self) -> None:
        with self._lock:
            self._closed = True
            processes = list(self._all)
        for process in processes:
            process.kill()
            process.wait()

    def _ask(self, task: jobs.Task) -> jobs.Reply:
        with self._slots:
            try:
                return self._ask_once(task)
            except _Killed:
                pass
            try:
                return self._ask_once(task)
            except _Killed:
                raise ParserDied("the parser crashed") from None

    def _ask_once(self, task: jobs.Task) -> jobs.Reply:
        with self._lock:
            process = self._idle.pop() if self._idle else self._start()
        assert process.stdin
        assert process.stdout
        started, message = time.monotonic(), None
        with suppress(OSError):
            jobs.send(process.stdin, task)
            message = jobs.receive(process.stdout)
        if message is not None:
            if len(task.data) > _LARGE_FILE_BYTES:
                self._end(process)
            else:
                self._release(process)
            return _decode_reply(message)
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)
        self._end(process)
        if process.returncode == jobs.OUT_OF_MEMORY:
            raise ParserDied(f"the parser took over {task.settings.parse_memory_mb} MB (index.parse_memory_mb)")
        if time.monotonic() - started >= task.seconds:
            raise ParserDied(f"the parser took over {task.seconds:.3g} s (index.parse_seconds)")
        raise _Killed

    def _start(self) -> subprocess.Popen[bytes]:
        if self._closed:
            raise RuntimeError("the parser pool is closed")
        # -P keeps the working folder, which may be anyone's code, off the import path.
        command = [sys.executable, "-P", "-m", "postil.extractors.worker", str(os.getpid())]
        environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
        folder = os.path.dirname(sys.executable)
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, cwd=folder)
        self._all.add(process)
        return process

    def _release(self, process: subprocess.Popen[bytes]) -> None:
        with self._lock:
            self._idle.append(process)
            self._last_used = time.monotonic()
            if len(self._idle) > 1 and not self._retiring:
                self._retiring = True
                threading.Thread(target=self._retire_spares, daemon=True).start()

    def _retire_spares(self) -> None:
        while (wait := self._last_used + _IDLE_SECONDS - time.monotonic()) > 0:
            time.sleep(wait)
        with self._lock:
            spares, self._idle, self._retiring = self._idle[:-1], self._idle[-1:], False
        for process in spares:
            self._end(process)

    def _end(self, process: subprocess.Popen[bytes]) -> None:
        with self._lock:
            self._all.discard(process)
        with suppress(OSError), process:
            process.kill()


class _Killed(Exception):
    """A process ended for no reason of its own. The file may be blameless, so it gets a second try."""
