"""The server's life: until its input ends or its client dies."""

import gc
import logging
import signal
import threading
from typing import NoReturn

import anyio
from mcp.server.stdio import stdio_server

from postil.memory.service import Memory
from postil.server.mcp.agent import Agent
from postil.server.mcp.handlers import build_server
from postil.server.rpc.lifetime import Lifetime, exit_after
from postil.server.tuning import tune_for_serving

_GRACE_SECONDS = 1.5
"""Clients wait about two seconds before they kill a server."""
_log = logging.getLogger(__name__)


def serve(memory: Memory, root: str, parent: int) -> NoReturn:
    agent = Agent(memory, root)

    def leave(status: int = 0) -> NoReturn:
        exit_after(agent.leave, _GRACE_SECONDS, memory.pool, status)

    def leave_with_client() -> None:
        Lifetime(parent).wait_for_client_death()
        leave()

    for signal_number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_number, lambda *_: leave())
    threading.Thread(target=leave_with_client, daemon=True).start()
    tune_for_serving()
    gc.enable()
    try:
        anyio.run(_run, agent)
    except Exception:
        _log.exception("The connection failed")
        leave(1)
    leave()


async def _run(agent: Agent) -> None:
    # From here on, the SDK sends whatever else prints to standard error.
    async with stdio_server() as (reader, writer):
        server = build_server(agent)
        agent.follow_project()
        await server.run(reader, writer, server.create_initialization_options())
