"""Starting the sidecar's event loop and threads, and shutting them down."""

import asyncio
import logging
import os
import signal
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import NoReturn

import anyio

from postil.memory.service import Memory
from postil.server.rpc.connection import Connection
from postil.server.rpc.frames import FrameWriter, read_frames, take_standard_input, take_standard_output
from postil.server.rpc.inline_runner import InlineRunner
from postil.server.rpc.lifetime import Lifetime, close_and_exit
from postil.server.tuning import tune_for_serving

_GRACE_SECONDS = 2
"""How long the requests that were sent before the end have to finish. They are cancelled halfway through it."""
_SIGNAL_CHECK_SECONDS = 0.5
"""How often the loop wakes. Only its thread runs a signal's handler, and a signal may fail to interrupt its wait."""


def serve_rpc(memory: Memory, parent_pid: int) -> NoReturn:
    """Serve standard input and output until `exit`, a signal, the end of input or the client's death. Then exit."""
    writer = FrameWriter(take_standard_output())
    standard_input = take_standard_input()
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    tune_for_serving()
    anyio.run(_run, memory, standard_input, writer, parent_pid)
    raise AssertionError("the sidecar ends through _exit")


async def _run(memory: Memory, standard_input: int, writer: FrameWriter, parent_pid: int) -> None:
    loop = asyncio.get_running_loop()
    lifetime = Lifetime(parent_pid)
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_number, lambda *_: _exit(memory, 0))

    def read_input() -> None:
        frames = read_frames(partial(os.read, standard_input))
        InlineRunner(connection.dispatch_frames(frames, loop.call_soon_threadsafe)).run()

    def end_after(wait: Callable[[], None]) -> None:
        wait()
        loop.call_soon_threadsafe(lifetime.end)
        # The loop normally exits first, but it may be stuck in a write that nobody reads.
        time.sleep(_GRACE_SECONDS * 2)
        _exit(memory, lifetime.status)

    async with anyio.create_task_group() as requests:
        connection = Connection(memory, writer, requests, lifetime)
        # These block on threads of their own, since pipes cannot be read asynchronously on Windows.
        for wait in (read_input, lifetime.wait_for_client_death):
            threading.Thread(target=end_after, args=(wait,), daemon=True).start()
        while not lifetime.ended.is_set():
            with anyio.move_on_after(_SIGNAL_CHECK_SECONDS):
                await lifetime.ended.wait()
        loop.call_later(_GRACE_SECONDS / 2, connection.cancel_all)
        requests.cancel_scope.deadline = anyio.current_time() + _GRACE_SECONDS
        while connection.has_pending_requests:
            await anyio.sleep(0.01)
    connection.lsp.drafts.close()
    _exit(memory, lifetime.status)


def _exit(memory: Memory, status: int) -> NoReturn:
    close_and_exit(memory.close, _GRACE_SECONDS, memory.pool, status)
