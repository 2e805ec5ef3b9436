"""`postil index`, `watch`, `status` and `embed`."""

import signal
import sys
import time
from argparse import Namespace
from contextlib import suppress

from postil.memory.service import Mode
from postil.protocol.methods.indexing import INDEX_PATH, MEMORY_STATUS
from postil.protocol.methods.layers import EMBEDDINGS_FILL
from postil.server.cli.context import CliContext
from postil.server.cli.terminal import progress_bar, show


def index(arguments: Namespace) -> None:
    with CliContext(arguments, near=arguments.path) as context:
        _index(context, arguments, force=arguments.force)


def watch(arguments: Namespace) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell starts its background jobs deaf to it.
    with CliContext(arguments, near=arguments.path, mode=Mode(long_lived=not arguments.stop)) as context:
        _index(context, arguments, watch=not arguments.stop)
        if arguments.stop:
            return
        sys.stdout.flush()
        with suppress(KeyboardInterrupt):
            print("Press Ctrl+C to leave. `postil watch --stop` ends the watch for sidecars too.", file=sys.stderr)
            while True:
                time.sleep(3600)


def status(arguments: Namespace) -> None:
    with CliContext(arguments) as context:
        show(context.perform(MEMORY_STATUS, limit=arguments.limit), arguments.json)


def embed(arguments: Namespace) -> int:
    with CliContext(arguments) as context, progress_bar() as job:
        embedded = context.perform(EMBEDDINGS_FILL, job, rebuild=arguments.rebuild)
    show(embedded, arguments.json)
    return bool(embedded.left or embedded.problem)


def _index(context: CliContext, arguments: Namespace, **options: bool) -> None:
    with progress_bar() as job:
        report = context.perform(INDEX_PATH, job, path=context.absolute(arguments.path or context.root), **options)
    show(report, arguments.json)
