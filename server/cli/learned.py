"""The commands on what was learned unasked: `postil learned` and `sessions`."""

from argparse import Namespace

from postil.protocol.methods.learned import PANEL_LEARNED, PANEL_REMOVE_LEARNED, PANEL_SESSIONS
from postil.server.cli.context import CliContext
from postil.server.cli.terminal import confirm_deletion, print_result


def show(arguments: Namespace) -> None:
    """Print one item in full or, with no id, every pitfall in brief."""
    with CliContext(arguments) as context:
        print_result(context.perform(PANEL_LEARNED, id=arguments.id), arguments.json)


def remove(arguments: Namespace) -> None:
    """Keep an item as a note, dismiss it or delete it. The parser has set which."""
    if arguments.all and arguments.id is None and not arguments.yes:
        confirm_deletion(
            "Delete every pitfall and session record of this project?",
            "This erases every pitfall and session record of this project. Pass --yes.",
        )
    with CliContext(arguments) as context:
        result = context.perform(PANEL_REMOVE_LEARNED, action=arguments.action, id=arguments.id, all=arguments.all)
    print_result(result, arguments.json)


def sessions(arguments: Namespace) -> None:
    """Print the latest sessions, with their summaries and records."""
    with CliContext(arguments) as context:
        print_result(context.perform(PANEL_SESSIONS, limit=arguments.limit, offset=arguments.offset), arguments.json)
