"""`postil import` and `export`."""

import os
import sys
from argparse import Namespace
from pathlib import Path

import msgspec

from postil.memory.features.transfer.exporting import Format, export_memory, may_replace
from postil.memory.features.transfer.importing import import_memory
from postil.protocol.calls import Caller
from postil.protocol.errors import BadParams
from postil.server.cli.context import CliContext
from postil.store.home import replace_file


def import_(arguments: Namespace) -> None:
    with CliContext(arguments) as context, context.memory.request(Caller(root=context.root)) as call:
        path = Path(context.absolute(arguments.path)) if arguments.path else None
        report = import_memory(call, path, os.environ, dry_run=arguments.dry_run, former_roots=arguments.was)
    print(msgspec.json.encode(report).decode() if arguments.json else report.text)


def export(arguments: Namespace) -> None:
    file = None if arguments.file == "-" else arguments.file
    format: Format = arguments.format or ("markdown" if (file or "").lower().endswith((".md", ".markdown")) else "json")
    with CliContext(arguments) as context, context.memory.request(Caller(root=context.root)) as call:
        text = export_memory(call, format, with_global=arguments.with_global)
    if not file:
        sys.stdout.write(text)
        return
    target = Path(context.absolute(file))
    if not target.parent.is_dir() or target.is_dir():
        raise BadParams(f"{file} cannot be written. Name a file in a folder that exists.")
    if target.exists() and not target.is_file():  # A pipe or a device, which must not be replaced.
        target.write_bytes(text.encode())
        return
    if not may_replace(target):
        raise BadParams(f"{file} is not an earlier export, so it was left as it is. Name another file.")
    replace_file(Path(os.path.realpath(target)), text.encode())
    print(f"Exported to {file}")
