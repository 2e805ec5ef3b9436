"""When and how a server process ends: on request, at the end of its input, or once its client has died."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

import anyio
import psutil

from postil.extractors.pool import ParserPool

_POLL_SECONDS = 0.5


class Lifetime:
    """Whether the server should end and with what status, and the processes that it must not outlive."""

    def __init__(self, parent_pid: int) -> None:
        self.ended = anyio.Event()
        self.status = 0
        self._parent_pid = parent_pid
        self._clients: list[psutil.Process] = []
        self.watch_process(parent_pid)

    def end(self, status: int = 0) -> None:
        """Ask the server to end. The first call decides the exit status."""
        if not self.ended.is_set():
            self.status = status
            self.ended.set()

    def watch_process(self, pid: int) -> None:
        """Count a process as a client. One that we cannot see is ignored, since it may be outside our container."""
        with suppress(psutil.Error, ValueError, OverflowError):
            self._clients.append(psutil.Process(pid))

    def wait_for_client_death(self) -> None:
        """Block until a client has died. The end of input is not enough, since another process may hold it open."""
        while not self._is_orphan() and not any(map(_has_ended, self._clients)):
            time.sleep(_POLL_SECONDS)

    def _is_orphan(self) -> bool:
        """Whether we have a new parent. That also reveals a parent that died before we could watch it."""
        return sys.platform != "win32" and os.getppid() != self._parent_pid


def close_and_exit(close: Callable[[], None], timeout: float, pool: ParserPool, status: int) -> NoReturn:
    """Give `close` at most `timeout` seconds, stop the parsers and exit.

    Threads may be deep in long work. Every store is safe to leave at any point, so they are not waited for.
    """
    thread = threading.Thread(target=close, daemon=True)
    thread.start()
    thread.join(timeout)
    pool.close()
    os._exit(status)


def _has_ended(process: psutil.Process) -> bool:
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)
