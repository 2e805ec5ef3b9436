"""The sidecar's life: from the first frame until its input ends or its client dies."""

import asyncio
import gc
import logging
import os
import signal
import sys
import threading
from contextlib import suppress
from functools import partial
from typing import NoReturn

import anyio
import psutil

from postil.memory.service import Memory
from postil.server.rpc.connection import Connection
from postil.server.rpc.frames import FrameWriter, read_frames

_GRACE_SECONDS = 2
"""For the requests that were sent before the input ended."""
_PARENT_CHECK_SECONDS = 1


def serve(memory: Memory) -> NoReturn:
    # Whatever else prints, from Python or from C, goes to standard error.
    writer = FrameWriter(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    if sys.platform == "win32":
        import msvcrt

        msvcrt.setmode(0, os.O_BINARY)
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    gc.freeze()
    anyio.run(_run, memory, writer)
    raise AssertionError("the sidecar ends through _exit")


async def _run(memory: Memory, writer: FrameWriter) -> None:
    loop = asyncio.get_running_loop()
    ended = anyio.Event()
    leave = partial(_exit, memory)
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_number, lambda *_: leave(0))

    def read() -> None:
        with suppress(OSError):
            for frame in read_frames(partial(os.read, 0)):
                loop.call_soon_threadsafe(connection.receive, frame)
        loop.call_soon_threadsafe(ended.set)

    async with anyio.create_task_group() as lifetime:
        async with anyio.create_task_group() as requests:
            connection = Connection(memory, writer, requests, leave)
            # A thread of our own: pipes cannot be read asynchronously on Windows.
            threading.Thread(target=read, name="stdin", daemon=True).start()
            lifetime.start_soon(_outlive_nobody, connection, ended)
            await ended.wait()
            loop.call_later(_GRACE_SECONDS / 2, connection.cancel_all)
            requests.cancel_scope.deadline = anyio.current_time() + _GRACE_SECONDS
        leave(0)


async def _outlive_nobody(connection: Connection, ended: anyio.Event) -> None:
    """Another process may hold our input open, so its end is not enough to tell that the client has gone."""
    followed = {os.getppid(): _process(os.getppid())}
    while not any(process and _has_ended(process) for process in followed.values()):
        await anyio.sleep(_PARENT_CHECK_SECONDS if connection.editor.initialized else 0.1)
        if (client := connection.editor.server.process_id) and client not in followed:
            followed[client] = _process(client)
    ended.set()


def _process(pid: int) -> psutil.Process | None:
    """None for one that we cannot see: a client outside our container, perhaps."""
    try:
        return psutil.Process(pid)
    except (psutil.Error, ValueError, OverflowError):
        return None


def _has_ended(process: psutil.Process) -> bool:
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)


def _exit(memory: Memory, status: int) -> NoReturn:
    """Threads may be deep in long work. Every store is safe to leave at any point, so we wait only briefly."""
    closing = threading.Thread(target=memory.close, daemon=True)
    closing.start()
    closing.join(_GRACE_SECONDS)
    memory.projects.pool.close()
    os._exit(status)
