"""`postil index`, `watch`, `status` and `embed`."""

import signal
import sys
import time
from argparse import Namespace
from contextlib import suppress

from postil.memory.index import watcher
from postil.memory.workspace.roots import is_too_wide
from postil.protocol.operations import EMBEDDINGS_FILL, INDEX_PATH, MEMORY_STATUS
from postil.server.cli.context import Shell
from postil.server.cli.terminal import progress_bar, show


def index(arguments: Namespace) -> None:
    with Shell(arguments, near=arguments.path) as shell:
        _index(shell, arguments, force=arguments.force)


def watch(arguments: Namespace) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell starts its background jobs deaf to it.
    with Shell(arguments, near=arguments.path, watch=None if arguments.stop else watcher.watch) as shell:
        _index(shell, arguments, watch=not arguments.stop)
        if arguments.stop:
            return
        sys.stdout.flush()
        with suppress(KeyboardInterrupt):
            print("Press Ctrl+C to leave. `postil watch --stop` ends the watch for sidecars too.", file=sys.stderr)
            while True:
                time.sleep(3600)


def status(arguments: Namespace) -> None:
    with Shell(arguments) as shell:
        show(shell.perform(MEMORY_STATUS, limit=arguments.limit), arguments.json)


def embed(arguments: Namespace) -> int:
    with Shell(arguments) as shell, progress_bar() as job:
        if shell.memory.home.settings().embeddings.provider != "off" and not is_too_wide(shell.root):
            shell.perform(INDEX_PATH, job, path=shell.root)
        embedded = shell.perform(EMBEDDINGS_FILL, job, rebuild=arguments.rebuild)
    show(embedded, arguments.json)
    return bool(embedded.left or embedded.problem)


def _index(shell: Shell, arguments: Namespace, **options: bool) -> None:
    with progress_bar() as job:
        report = shell.perform(INDEX_PATH, job, path=shell.absolute(arguments.path or shell.root), **options)
    show(report, arguments.json)
