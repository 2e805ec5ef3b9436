"""`postil import` and `export`."""

import os
import sys
from argparse import Namespace
from pathlib import Path

import msgspec

from postil.memory.transfer.exporting import Format, export_memory
from postil.memory.transfer.importing import import_memory
from postil.protocol.calls import Caller
from postil.server.cli.shell import Shell


def move_in(arguments: Namespace) -> None:
    with Shell(arguments) as shell, shell.memory.call(Caller(root=shell.root)) as call:
        path = Path(shell.absolute(arguments.path)) if arguments.path else None
        report = import_memory(call, path, os.environ, dry_run=arguments.dry_run, former_roots=arguments.was)
    print(msgspec.json.encode(report).decode() if arguments.json else report.text)


def move_out(arguments: Namespace) -> None:
    file = None if arguments.file == "-" else arguments.file
    format: Format = arguments.format or ("markdown" if (file or "").lower().endswith((".md", ".markdown")) else "json")
    with Shell(arguments) as shell, shell.memory.call(Caller(root=shell.root)) as call:
        text = export_memory(call, format, with_global=arguments.with_global)
    if not file:
        sys.stdout.write(text)
        return
    # As private as the store that it comes from.
    with open(shell.absolute(file), "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as target:
        target.write(text.encode())
    print(f"Exported to {file}")
