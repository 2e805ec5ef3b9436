"""The commands on the index: `postil index`, `watch`, `status` and `embed`."""

import signal
import sys
import time
from argparse import Namespace
from contextlib import suppress

from postil.memory.service import Mode
from postil.protocol.methods.indexing import INDEX_PATH, MEMORY_STATUS
from postil.protocol.methods.layers import EMBEDDINGS_FILL
from postil.server.cli.context import CliContext
from postil.server.cli.terminal import print_result, progress_bar


def index(arguments: Namespace) -> None:
    """Index a file, a folder or the whole project."""
    with CliContext(arguments, near=arguments.path) as context:
        _index_path(context, arguments, force=arguments.force)


def watch(arguments: Namespace) -> None:
    """Index a folder and keep it fresh until interrupted or, with `--stop`, end its watch."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell starts its background jobs with it ignored.
    with CliContext(arguments, near=arguments.path, mode=Mode(long_lived=not arguments.stop)) as context:
        _index_path(context, arguments, watch=not arguments.stop)
        if arguments.stop:
            return
        sys.stdout.flush()
        with suppress(KeyboardInterrupt):
            print(
                "Press Ctrl+C to leave. Agents and editors go on watching until `postil watch --stop`.", file=sys.stderr
            )
            while True:
                time.sleep(3600)


def status(arguments: Namespace) -> None:
    """Print what is indexed and what was skipped."""
    with CliContext(arguments) as context:
        print_result(context.perform(MEMORY_STATUS, limit=arguments.limit), arguments.json)


def embed(arguments: Namespace) -> int:
    """Compute the missing vectors, and exit with 1 if any are still missing."""
    with CliContext(arguments) as context, progress_bar() as job:
        result = context.perform(EMBEDDINGS_FILL, job, rebuild=arguments.rebuild)
    print_result(result, arguments.json)
    return 1 if result.left or result.problem else 0


def _index_path(context: CliContext, arguments: Namespace, **options: bool) -> None:
    with progress_bar() as job:
        report = context.perform(INDEX_PATH, job, path=context.absolute_path(arguments.path or context.root), **options)
    print_result(report, arguments.json)
