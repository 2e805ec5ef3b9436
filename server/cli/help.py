"""`postil help`, which prints what `--help` does."""

from argparse import Namespace

from postil.server.cli.parsing.arguments import build_parser
from postil.server.cli.parsing.commands import list_subcommands
from postil.server.cli.parsing.mistakes import refuse_command


def show_help(arguments: Namespace) -> None:
    """Print the help of the named command, or of the whole program."""
    parser = build_parser()
    for name in arguments.names:
        parser = list_subcommands(parser).get(name) or refuse_command(parser, name)
    print(parser.format_help(), end="")
