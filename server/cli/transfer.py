"""The commands that move memory in and out: `postil import` and `export`."""

import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import Literal

from postil.protocol.errors import BadParams
from postil.server.cli.context import CliContext
from postil.server.cli.terminal import print_result
from postil.store.files import replace_file


def import_(arguments: Namespace) -> int:
    """Import the source that the path names or, with no path, every plugin store of this project; or undo that.

    Return 1 if a part of an export could not be restored.
    """
    with CliContext(arguments) as context, context.open_client() as client:
        path = Path(context.absolute_path(arguments.path)) if arguments.path else None
        if arguments.undo:
            print_result(client.undo_import(path, dry_run=arguments.dry_run), arguments.json)
            return 0
        report = client.import_memory(path, os.environ, dry_run=arguments.dry_run, former_roots=arguments.was)
    print_result(report, arguments.json)
    return int(report.is_incomplete)


def export(arguments: Namespace) -> None:
    """Write the project's memory to standard output or to a file. Only an earlier export is ever replaced."""
    file = None if arguments.file == "-" else arguments.file
    with CliContext(arguments) as context, context.open_client() as client:
        text = client.export_memory(arguments.format or _guess_format(file), with_global=arguments.with_global)
        if not file:
            sys.stdout.write(text)
            return
        target = Path(context.absolute_path(file))
        if not target.parent.is_dir() or target.is_dir():
            raise BadParams(f"{file} cannot be written. Name a file in a folder that exists.")
        if target.exists() and not target.is_file():  # A pipe or a device, which must not be replaced.
            target.write_bytes(text.encode())
            return
        if not client.may_export_to(target):
            raise BadParams(f"{file} is not an earlier export, so it was left as it is. Name another file.")
    replace_file(Path(os.path.realpath(target)), text.encode())
    print(f"Exported to {file}")


def _guess_format(file: str | None) -> Literal["json", "markdown"]:
    return "markdown" if file and file.lower().endswith((".md", ".markdown")) else "json"
