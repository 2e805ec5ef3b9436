"""`postil serve`."""

import os
from argparse import Namespace

from postil.extractors.pool import ParserPool
from postil.memory.service import Memory
from postil.server.watcher import watch
from postil.store.home import Home


def serve(arguments: Namespace) -> None:
    memory = Memory(Home.of(os.environ), ParserPool(), watch)
    memory.projects.pool.warm_up()
    # pygls is slow to import, so the first parser process starts beside it.
    from postil.server.rpc import serve as sidecar

    sidecar.serve(memory)
