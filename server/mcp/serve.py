"""Running the MCP server on standard input and output."""

import logging
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, NoReturn

from postil.memory.service import Memory
from postil.server.mcp.callers import is_second_server
from postil.server.mcp.connection import Connection
from postil.server.mcp.handlers import Handlers
from postil.server.mcp.hook_listener import HookListener
from postil.server.mcp.session import McpSession
from postil.server.rpc.frames import MAX_FRAME_BYTES, take_standard_input, take_standard_output
from postil.server.rpc.lifetime import Lifetime, close_and_exit
from postil.server.rpc.replies import PARSE_ERROR
from postil.server.tuning import tune_for_serving

_FINISH_SECONDS = 10
"""How long the requests that came before the end of input may take. A client that will not wait sends a signal."""
_CLOSE_SECONDS = 1.5
"""How long closing may take. Clients wait about two seconds before they kill a server."""


def serve_mcp(memory: Memory, root: str, parent_pid: int) -> NoReturn:
    """Serve the project at `root` until a signal, the end of input or the parent's death. Then exit."""
    standard_input = os.fdopen(take_standard_input(), "rb")
    session = McpSession(memory, root)
    hooks = HookListener(memory)
    is_second = is_second_server(root)
    connection = Connection(Handlers(session, offers_nothing=is_second), _build_sender())

    def close() -> None:
        hooks.close()
        session.close()

    def shut_down() -> NoReturn:
        close_and_exit(close, _CLOSE_SECONDS, memory.pool, 0)

    def serve_input() -> None:
        try:
            _read_messages(standard_input, connection)
        except Exception:
            logging.getLogger(__name__).exception("Reading failed")
        connection.wait_until_idle(_FINISH_SECONDS)
        shut_down()

    for signal_number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_number, lambda *_: shut_down())
    tune_for_serving()
    if not is_second:
        hooks.start()
        threading.Thread(target=session.warm_up, daemon=True).start()
    threading.Thread(target=serve_input, daemon=True).start()
    # Only this thread runs a signal's handler. It polls, since a signal may fail to interrupt a blocking read.
    Lifetime(parent_pid).wait_for_client_death()
    shut_down()


def _build_sender() -> Callable[[bytes], None]:
    """Build the function that writes one message, from any thread. If the client has gone, its input ends too."""
    output, lock = take_standard_output(), threading.Lock()

    def send(message: bytes) -> None:
        with lock, suppress(OSError):
            output.write(message + b"\n")
            output.flush()

    return send


def _read_messages(standard_input: IO[bytes], connection: Connection) -> None:
    """Pass on each line of the input. One that is too long is refused once, and skipped."""
    is_skipping = False
    while line := standard_input.readline(MAX_FRAME_BYTES):
        is_cut = len(line) == MAX_FRAME_BYTES and not line.endswith(b"\n")
        if is_cut and not is_skipping:
            connection.refuse(PARSE_ERROR, f"[BAD_FRAME] A message may have at most {MAX_FRAME_BYTES >> 20} MB.")
        elif line.strip() and not is_skipping:
            connection.receive(line)
        is_skipping = is_cut
