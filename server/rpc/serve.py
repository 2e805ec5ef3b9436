"""The sidecar's life: from the first frame until its input ends or its client dies."""

import asyncio
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import NoReturn

import anyio

from postil.memory.service import Memory
from postil.server.rpc.connection import Connection
from postil.server.rpc.frames import FrameWriter, read_frames
from postil.server.rpc.lifetime import Lifetime, exit_after
from postil.server.rpc.relay import Relay
from postil.server.tuning import tune_for_serving

_GRACE_SECONDS = 2
"""For the requests that were sent before the input ended."""


def serve(memory: Memory, parent: int) -> NoReturn:
    # Whatever else prints, from Python or from C, goes to standard error.
    writer = FrameWriter(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    if sys.platform == "win32":
        import msvcrt

        msvcrt.setmode(0, os.O_BINARY)
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    tune_for_serving()
    anyio.run(_run, memory, writer, parent)
    raise AssertionError("the sidecar ends through _exit")


async def _run(memory: Memory, writer: FrameWriter, parent: int) -> None:
    loop = asyncio.get_running_loop()
    lifetime = Lifetime(parent)
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_number, lambda *_: _exit(memory, 0))

    def read() -> None:
        Relay(connection.sort(read_frames(partial(os.read, 0)), loop.call_soon_threadsafe)).run()

    def end_after(wait: Callable[[], None]) -> None:
        wait()
        loop.call_soon_threadsafe(lifetime.end)
        # The loop may be stuck in a write that nobody reads.
        time.sleep(_GRACE_SECONDS * 2)
        _exit(memory, lifetime.status)

    async with anyio.create_task_group() as requests:
        connection = Connection(memory, writer, requests, lifetime)
        # Threads of our own: pipes cannot be read asynchronously on Windows.
        for wait in (read, lifetime.wait_for_client_death):
            threading.Thread(target=end_after, args=(wait,), daemon=True).start()
        await lifetime.ended.wait()
        loop.call_later(_GRACE_SECONDS / 2, connection.cancel_all)
        requests.cancel_scope.deadline = anyio.current_time() + _GRACE_SECONDS
        while connection.is_answering:
            await anyio.sleep(0.01)
    connection.editor.drafts.close()
    _exit(memory, lifetime.status)


def _exit(memory: Memory, status: int) -> NoReturn:
    exit_after(memory.close, _GRACE_SECONDS, memory.pool, status)
