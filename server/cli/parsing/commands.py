"""Declaring a command, or a group of commands, to argparse."""

from argparse import ArgumentParser
from typing import Any

Subparsers = Any
"""What `add_subparsers` returns. argparse keeps its class private."""


def add_command(
    commands: Subparsers, name: str, handler: str, description: str, *, json: bool = True
) -> ArgumentParser:
    """Add a command, with a `--json` flag unless `json` is false.

    `handler` is "module:function" under `server.cli`, and is imported only if the command is chosen. The function takes
    the parsed arguments, and returns the exit status or None.
    """
    parser: ArgumentParser = commands.add_parser(name, help=description, description=description)
    parser.set_defaults(handler=handler, command_parser=parser, json=False)
    if json:
        parser.add_argument("--json", action="store_true", help="print the result as JSON")
    return parser


def add_group(commands: Subparsers, name: str, description: str) -> Subparsers:
    """Add a command that only has subcommands, and return the place to add them to."""
    parser = commands.add_parser(name, help=description, description=description)
    return add_subcommands(parser)


def add_subcommands(parser: ArgumentParser) -> Subparsers:
    """Let a parser have commands. If none is typed, `handler` is None, so that the help can be shown."""
    parser.set_defaults(handler=None, command_parser=parser)
    return parser.add_subparsers(title="commands", metavar="COMMAND", prog=parser.prog)


def list_subcommands(parser: ArgumentParser) -> dict[str, ArgumentParser]:
    """Return a parser's commands by name. argparse has no public way to."""
    return next((action.choices for action in parser._actions if isinstance(action.choices, dict)), {})
