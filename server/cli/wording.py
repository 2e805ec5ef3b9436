"""Rewording messages for a person at the command line.

`memory` writes for agents, so it names tools and their parameters. Here those become commands and flags.
"""

import re
from argparse import ArgumentParser

from postil.protocol.operations import OPERATIONS

_ADVICE = {
    "query_memory lists its notes": "`postil note list` lists its notes",
    "query_memory lists the notes": "`postil note list` lists the notes",
    "query_memory finds them": "`postil query` finds them",
    "query_memory with the type `session` lists them": "`postil sessions` lists them",
    "query_memory searches by words": "`postil query` searches by words",
    "query_memory with `files` lists them": "`postil note list` lists them",
    "read_code lists its callers": "`postil show` lists its callers",
    "confirm or correct them with revise_memory": "use `postil note confirm` or `postil note edit` on them",
    "edit_memory_page with view and view_range shows the rest": "Add --json for the whole page and its file",
    "Give one as ref:": "Name one of them:",
    "`files` takes paths from the root.": "Check the path after --file.",
    "in all; ask with offset=": "in all; ask with --offset ",
    "for length; ask with offset=": "for length; ask with --offset ",
    "use the type `note`": "use `postil note list`",
    "other hit: ask with offset=": "other hit: ask with --offset ",
    "other hits: ask with offset=": "other hits: ask with --offset ",
    "manage_task lists its tasks": "`postil tasks --status all` lists its tasks",
    "manage_task lists them": "`postil tasks` lists them",
    "Rules are made with add_rule": "Rules are made with `postil rule add`",
    "add_rule makes a rule": "`postil rule add` makes a rule",
    "Use add_rule for": "Use `postil rule add` for",
    "supersede that with revise_memory": "retire that with `postil note supersede`",
    'index_path with path "." adds the rest': "`postil index` adds the rest",
    "a JSON list of at most": "a list of at most",
}
"""Whole phrases, since a bare tool's name may be the user's own text."""
_ARGUMENT_NAMES = {"query": "text", "ref": "id", "ids": "id", "attempts": "failed"}
"""What the parser calls a parameter, where that differs."""
_QUOTED_OR_FIELD = re.compile(r"""(?<!\w)(['"])(?:\\.|(?!\1).)*+\1|`(?P<field>[a-z_]++[\w.\[\]]*+)`""")


def reword_error(message: str, command: ArgumentParser) -> str:
    """Reword the error that `command` met. What it quotes is the user's text, and stays."""
    subject, colon, problem = message.partition(": ")
    if colon and subject in OPERATIONS:
        message = problem
    # argparse has no public list of a parser's arguments.
    labels = {
        action.dest: action.option_strings[-1] if action.option_strings else str(action.metavar or action.dest)
        for action in command._actions
    }
    return _QUOTED_OR_FIELD.sub(
        lambda match: (match["field"] and _name_argument(match["field"], labels)) or match[0], reword_advice(message)
    )


def reword_advice(text: str) -> str:
    """Name a command wherever the text advises calling a tool."""
    for for_agents, for_people in _ADVICE.items():
        text = text.replace(for_agents, for_people)
    return text


def reword_last_line(text: str) -> str:
    """Reword the advice that ends a text, and leave the lines above it as the user wrote them."""
    above, newline, last = text.rpartition("\n")
    return above + newline + reword_advice(last)


def _name_argument(field: str, labels: dict[str, str]) -> str | None:
    """Return the flag or positional argument behind a field such as `tags[2]`, or None if the command has none."""
    name, _, inner = field.removeprefix("evidence.").partition(".")
    name = name.partition("[")[0]
    label = labels.get(name) or labels.get(_ARGUMENT_NAMES.get(name, ""))
    return f"`{inner}` in {label}" if label and inner and name == "trigger" else label
