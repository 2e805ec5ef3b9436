"""Writing a hook's command for the shell that its host runs it in, and reading one back."""

import re
import shlex
from collections.abc import Sequence

from postil.protocol.extracted.effects import Dialect

_PLAIN = r"[\w.:/~+-]+"
"""A word that Git Bash, PowerShell and cmd all take as it is."""
_POWERSHELL_QUOTE = "['\u2018-\u201b]"


def join_for_windows(words: Sequence[str], dialect: Dialect) -> str:
    """Join a program's path and its plain arguments. PowerShell would take a leading quote for the start of a text."""
    program, *arguments = words
    program = program.replace("\\", "/")
    if re.fullmatch(_PLAIN, program):
        quoted = program
    elif dialect == "powershell":
        quoted = "& '" + re.sub(_POWERSHELL_QUOTE, r"\g<0>\g<0>", program) + "'"
    else:
        # A host turns to PowerShell where Git Bash is missing. Both read quotes that begin after the drive.
        drive, slash, rest = program.partition("/")
        quoted = drive + slash + (shlex.quote(rest) if re.search('[$`"\u201c-\u201e]', rest) else f'"{rest}"')
    return " ".join([quoted, *arguments])


def split_command(command: str) -> list[str]:
    """Return the words of a command that set-up wrote on any system. Raise `ValueError` for an unclosed quote."""
    if called := re.fullmatch(r"& '((?:[^']|'')*)'( .*)", command):
        return [re.sub(rf"({_POWERSHELL_QUOTE})\1", r"\1", called[1]), *shlex.split(called[2])]
    return shlex.split(command.removeprefix("& "))
