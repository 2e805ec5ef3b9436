"""`postil import` and `export`."""

import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import Literal

import msgspec

from postil.protocol.errors import BadParams
from postil.server.cli.context import CliContext
from postil.store.files import replace_file


def import_(arguments: Namespace) -> None:
    with CliContext(arguments) as context, context.open() as client:
        path = Path(context.absolute(arguments.path)) if arguments.path else None
        report = client.import_memory(path, os.environ, dry_run=arguments.dry_run, former_roots=arguments.was)
    print(msgspec.json.encode(report).decode() if arguments.json else report.text)


def export(arguments: Namespace) -> None:
    file = None if arguments.file == "-" else arguments.file
    format: Literal["json", "markdown"] = arguments.format or (
        "markdown" if (file or "").lower().endswith((".md", ".markdown")) else "json"
    )
    with CliContext(arguments) as context, context.open() as client:
        text = client.export_memory(format, with_global=arguments.with_global)
        if not file:
            sys.stdout.write(text)
            return
        target = Path(context.absolute(file))
        if not target.parent.is_dir() or target.is_dir():
            raise BadParams(f"{file} cannot be written. Name a file in a folder that exists.")
        if target.exists() and not target.is_file():  # A pipe or a device, which must not be replaced.
            target.write_bytes(text.encode())
            return
        if not client.may_export_to(target):
            raise BadParams(f"{file} is not an earlier export, so it was left as it is. Name another file.")
    replace_file(Path(os.path.realpath(target)), text.encode())
    print(f"Exported to {file}")
