"""Running the MCP server on standard input and output."""

import gc
import logging
import signal
import threading
from typing import NoReturn

import anyio
from mcp.server.stdio import stdio_server

from postil.memory.service import Memory
from postil.server.mcp.handlers import build_server
from postil.server.mcp.hook_listener import HookListener
from postil.server.mcp.session import McpSession
from postil.server.rpc.lifetime import Lifetime, close_and_exit
from postil.server.tuning import tune_for_serving

_GRACE_SECONDS = 1.5
"""How long closing may take. Clients wait about two seconds before they kill a server."""
_log = logging.getLogger(__name__)


def serve_mcp(memory: Memory, root: str, parent_pid: int) -> NoReturn:
    """Serve the project at `root` until a signal, the end of input or the parent's death. Then exit."""
    session = McpSession(memory, root)
    hooks = HookListener(memory)

    def close() -> None:
        hooks.close()
        session.close()

    def shut_down(status: int = 0) -> NoReturn:
        close_and_exit(close, _GRACE_SECONDS, memory.pool, status)

    def shut_down_with_parent() -> None:
        Lifetime(parent_pid).wait_for_client_death()
        shut_down()

    for signal_number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_number, lambda *_: shut_down())
    threading.Thread(target=shut_down_with_parent, daemon=True).start()
    tune_for_serving()
    gc.enable()
    try:
        anyio.run(_run, session, hooks)
    except Exception:
        _log.exception("The connection failed")
        shut_down(1)
    shut_down()


async def _run(session: McpSession, hooks: HookListener) -> None:
    # From here on, the SDK sends whatever else prints to standard error.
    async with stdio_server() as (reader, writer):
        server = build_server(session)
        session.warm_up()
        hooks.start()
        await server.run(reader, writer, server.create_initialization_options())
