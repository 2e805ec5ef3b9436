"""The commands that run a server: `postil serve`, `mcp` and `panel`."""

import os
from argparse import Namespace

from postil.server.hosts import all_hosts


def serve(arguments: Namespace) -> None:
    """Run the sidecar. Parser processes are started first, so that they load while this one does."""
    parent_pid = os.getppid()  # Read before the slow imports, during which the parent may die.
    from postil.extractors.pool import ParserPool

    pool = ParserPool()
    pool.warm_up()
    from postil.memory.service import Memory, Mode
    from postil.server.rpc.serve import serve_rpc
    from postil.store.home import Home

    serve_rpc(Memory(Home.from_environment(os.environ), pool, Mode(long_lived=True)), parent_pid)


def mcp(arguments: Namespace) -> None:
    """Run the MCP server for the project that `-C` or the host names, or else for the working folder."""
    parent_pid = os.getppid()
    from postil.extractors.pool import ParserPool
    from postil.memory.service import Memory, Mode
    from postil.server.mcp.serve import serve_mcp
    from postil.store.home import Home

    folder = arguments.folder if arguments.folder != "." else _find_root_from_host() or "."
    mode = Mode(long_lived=True, shares_sessions=True, reports_files=False)
    memory = Memory(Home.from_environment(os.environ), ParserPool(), mode)
    serve_mcp(memory, os.path.abspath(folder), parent_pid)


def panel(arguments: Namespace) -> None:
    """Serve the panel on loopback until interrupted."""
    from postil.memory.service import Mode
    from postil.server.cli.context import CliContext
    from postil.server.http.serve import serve_panel

    with CliContext(arguments, mode=Mode(long_lived=True)) as context:
        context.memory.pool.warm_up()
        serve_panel(context.memory, context.root, arguments.port, open_browser=not arguments.no_open)


def _find_root_from_host() -> str | None:
    """Return the project that a host has named in the environment. The server is not told which host started it."""
    for host in all_hosts():
        if host.mcp_root_variable and (root := os.environ.get(host.mcp_root_variable)):
            return root
    return None
