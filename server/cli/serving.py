"""`postil serve`."""

import os
from argparse import Namespace


def serve(arguments: Namespace) -> None:
    # Before the slow imports, during which the parent may die.
    parent = os.getppid()
    from postil.extractors.pool import ParserPool

    pool = ParserPool()
    pool.warm_up()
    from postil.memory.service import Memory
    from postil.server.rpc import serve as sidecar
    from postil.server.watcher import watch
    from postil.store.home import Home

    sidecar.serve(Memory(Home.of(os.environ), pool, watch), parent)
