"""Declaring a command. `run` names the module and function behind it, which are imported only if it is chosen."""

from argparse import ArgumentParser
from typing import Any


def command(commands: Any, name: str, run: str, description: str, *, json: bool = True) -> ArgumentParser:
    parser: ArgumentParser = commands.add_parser(name, help=description, description=description)
    parser.set_defaults(run=run, json=False)
    if json:
        parser.add_argument("--json", action="store_true", help="print the result as JSON")
    return parser


def group(commands: Any, name: str, description: str) -> Any:
    parser = commands.add_parser(name, help=description, description=description)
    return parser.add_subparsers(required=True, metavar="COMMAND")
