"""When the sidecar ends: on `exit`, at the end of its input, or once its client has died."""

import os
import sys
import threading
import time
from collections.abc import Callable
from typing import NoReturn

import anyio
import psutil

from postil.extractors.pool import ParserPool

_CHECK_SECONDS = 0.5


class Lifetime:
    def __init__(self, parent: int) -> None:
        self.ended = anyio.Event()
        self.status = 0
        self._parent = parent
        self._clients: list[psutil.Process] = []
        self.follow(parent)

    def end(self, status: int = 0) -> None:
        if not self.ended.is_set():
            self.status = status
            self.ended.set()

    def follow(self, pid: int) -> None:
        """One that we cannot see is passed over: a client outside our container, perhaps."""
        try:
            self._clients.append(psutil.Process(pid))
        except (psutil.Error, ValueError, OverflowError):
            return

    def wait_for_client_death(self) -> None:
        """Another process may hold our input open, so its end is not enough to tell that the client has gone."""
        while not self._is_orphan() and not any(map(_has_ended, self._clients)):
            time.sleep(_CHECK_SECONDS)

    def _is_orphan(self) -> bool:
        """This also tells of a parent that died before we could follow it."""
        return sys.platform != "win32" and os.getppid() != self._parent


def exit_after(close: Callable[[], None], seconds: float, pool: ParserPool, status: int) -> NoReturn:
    """Threads may be deep in long work. Every store is safe to leave at any point, so we wait only briefly."""
    closing = threading.Thread(target=close, daemon=True)
    closing.start()
    closing.join(seconds)
    pool.close()
    os._exit(status)


def _has_ended(process: psutil.Process) -> bool:
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)
