"""`postil completion`: a shell's completion script, which shtab writes from the parser.

The script lists everything itself, so pressing Tab never starts Postil.
"""

import re
from argparse import Action, ArgumentParser, Namespace
from typing import get_args

import shtab

from postil.protocol.methods.search import SearchType
from postil.protocol.stored.anchors import AnchorState
from postil.protocol.stored.notes import Author, Basis, Kind, Scope, Status
from postil.server.cli.parsing.arguments import build_parser
from postil.server.cli.parsing.commands import list_subcommands

_PATHS_BY_METAVAR = {
    "PATH": shtab.FILE,
    "FILE": shtab.FILE,
    "REF": shtab.FILE,
    "FOLDER": shtab.DIRECTORY,
}
_VALUES_BY_FLAG = {
    "--type": [name for name in get_args(SearchType) if name not in ("experience", "insight")],
    "--kind": [kind for kind in get_args(Kind) if kind != "rule"],
    "--status": [*get_args(Status), "expired", "all"],
    "--scope": get_args(Scope),
    "--basis": get_args(Basis),
    "--author": get_args(Author),
    "--anchor-state": get_args(AnchorState),
    "--show": ("source", "callers", "callees", "tests", "outline", "history"),
}
"""Values to offer where the parser declares no choices, because the operation checks them and takes more spellings."""
_FREE_TEXT = {"zsh": "()"}
"""An empty list. Given nothing at all, zsh shows the argument's help and does not complete a flag in its place."""
_ZSH_REPEATED_ARGUMENT = re.compile(r'"\(\*\)::?')
"""How shtab declares an argument that may be repeated. zsh would complete only the first."""


def print_script(arguments: Namespace) -> None:
    """Print the script for the shell that was named."""
    parser = build_parser()
    commands = list_subcommands(parser)
    commands["help"]._actions[-1].choices = list(commands)
    _add_completions(parser)
    script = shtab.complete(parser, arguments.shell)
    print(_ZSH_REPEATED_ARGUMENT.sub('"*:', script) if arguments.shell == "zsh" else script)


def _add_completions(parser: ArgumentParser) -> None:
    for action in parser._actions:
        if action.choices is None:
            _add_completion(action)
    for command in list_subcommands(parser).values():
        _add_completions(command)


def _add_completion(action: Action) -> None:
    if action.metavar == "PATH[:LINE]":
        action.metavar = "PATH"  # zsh would take the colon for a separator.
    if paths := _PATHS_BY_METAVAR.get(str(action.metavar)):
        vars(action)["complete"] = paths  # The attribute that shtab reads.
    elif action.option_strings:
        action.choices = _VALUES_BY_FLAG.get(action.option_strings[-1])
    else:
        vars(action)["complete"] = _FREE_TEXT
