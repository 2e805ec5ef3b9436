"""Answering a mistyped command line in two lines, with the likely correction."""

import re
from argparse import Action, ArgumentParser
from collections.abc import Iterable
from typing import Any, NoReturn

from postil.server.cli.parsing.commands import list_subcommands

_SYNONYMS = {
    "search": "query",
    "find": "query",
    "grep": "query",
    "init": "setup",
    "install": "setup",
    "claude": "claude-code",
    "new": "add",
    "create": "add",
    "ls": "list",
    "rm": "delete",
    "remove": "delete",
    "delete": "remove",
}
"""What people type by habit from other programs, and spelling would not lead to."""
_MIN_SIMILARITY = 0.7
_PLAIN_MESSAGES = {
    r"^the following arguments are required: (.+)": r"Missing \1.",
    r"^argument (\S+): invalid int value: (.+)": r"\1 must be a whole number, not \2.",
    r"^argument (\S+): invalid float value: (.+)": r"\1 must be a number, not \2.",
    r"^argument (\S+): expected one argument": r"\1 needs a value.",
}
"""argparse's commonest messages, and ours for them."""


class SuggestingParser(ArgumentParser):
    """A parser whose errors suggest a correction and point to the help, instead of printing the whole usage."""

    def error(self, message: str) -> NoReturn:
        """Print the message, and exit with 2."""
        for pattern, plain in _PLAIN_MESSAGES.items():
            message = re.sub(pattern, plain, message)
        self.exit(2, f"{self.prog}: {message}\nSee `{self.prog} --help`.\n")

    def _check_value(self, action: Action, value: Any) -> None:
        # argparse has no public hook for a wrong choice.
        if action.choices is None or value in action.choices:
            return
        if isinstance(action.choices, dict):
            refuse_command(self, value)
        name = action.option_strings[-1] if action.option_strings else action.metavar
        suggestion = _ask(_find_nearest(value, action.choices))
        self.error(f"{name} must be one of {', '.join(action.choices)}.{suggestion}")


def refuse_command(parser: ArgumentParser, typed: str) -> NoReturn:
    """Exit, saying that `parser` has no such command. One that a group has, such as `note add`, is suggested too."""
    commands = list_subcommands(parser)
    nested = (f"{name} {typed}" for name, group in commands.items() if typed in list_subcommands(group))
    flag = f"--{typed}" if f"--{typed}" in _list_flags(parser) else None
    parser.error(f"Unknown command {typed!r}.{_ask(flag or next(nested, None) or _find_nearest(typed, commands))}")


def refuse_leftovers(root: ArgumentParser, command: ArgumentParser, words: list[str]) -> NoReturn:
    """Exit, naming the first flag, or else the first word, that `command` does not take."""
    flag = next((word.partition("=")[0] for word in words if word.startswith("-") and word.strip("-")), None)
    if flag is None and words[0] in ("list", "ls"):
        command.error(f"Leave out {words[0]!r}.")
    if flag is None:
        command.error(f"Unexpected argument {words[0]!r}. Put quotes around text that has spaces.")
    if flag in _list_flags(command):
        command.error(f"Put {flag} after the command.")
    if flag in _list_flags(root):
        command.error(f"Put {flag} before the command.")
    # Dashes are left out of the comparison, since every flag has them.
    flags = {known.lstrip("-"): known for known in _list_flags(command)}
    command.error(f"Unknown option {flag!r}.{_ask(flags.get(_find_nearest(flag.lstrip('-'), flags) or ''))}")


def _find_nearest(typed: str, names: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    typed, names = typed.lower(), list(names)
    if _SYNONYMS.get(typed) in names:
        return _SYNONYMS[typed]
    if _SYNONYMS.get(typed) == "query" and "list" in names:  # A group's `list` also searches.
        return "list"
    completions = [name for name in names if name.startswith(typed)]
    if len(completions) == 1:
        return completions[0]
    return next(iter(get_close_matches(typed, names, n=1, cutoff=_MIN_SIMILARITY)), None)


def _list_flags(parser: ArgumentParser) -> list[str]:
    return [flag for action in parser._actions for flag in action.option_strings]


def _ask(suggestion: str | None) -> str:
    return f" Did you mean `{suggestion}`?" if suggestion else ""
