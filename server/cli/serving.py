"""`postil serve`, `mcp` and `panel`."""

import gc
import os
from argparse import Namespace


def serve(arguments: Namespace) -> None:
    # Before the slow imports, during which the parent may die.
    parent = os.getppid()
    from postil.extractors.pool import ParserPool

    pool = ParserPool()
    pool.warm_up()
    from postil.memory.service import Memory, Mode
    from postil.server.rpc import serve as sidecar
    from postil.store.home import Home

    sidecar.serve(Memory(Home.of(os.environ), pool, Mode(long_lived=True)), parent)


def mcp(arguments: Namespace) -> None:
    parent = os.getppid()
    gc.disable()  # Until the SDK is imported, which makes many objects and little garbage.
    from postil.extractors.pool import ParserPool
    from postil.memory.service import Memory, Mode
    from postil.server.mcp import serve as server
    from postil.store.home import Home

    folder = arguments.folder if arguments.folder != "." else os.environ.get("CLAUDE_PROJECT_DIR") or "."
    memory = Memory(Home.of(os.environ), ParserPool(), Mode(long_lived=True, reports_files=False))
    server.serve(memory, os.path.abspath(folder), parent)


def panel(arguments: Namespace) -> None:
    from postil.memory.service import Mode
    from postil.server.cli.context import CliContext
    from postil.server.http import serve as server

    with CliContext(arguments, mode=Mode(long_lived=True)) as context:
        context.memory.pool.warm_up()
        server.serve(context.memory, context.root, arguments.port, opens_browser=not arguments.no_open)
