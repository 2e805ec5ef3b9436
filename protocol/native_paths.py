"""Reading the Unix-like spellings that programs on Windows give to a drive's paths."""

import sys

from postil.protocol.patterns import lazy_pattern

_DRIVE = lazy_pattern(r"(?:/cygdrive|/mnt)?/([a-zA-Z]):?(?:[/\\]|$)")


def to_native_path(path: str) -> str:
    """On Windows, turn Git Bash's `/c/x`, a URI's `/c:/x`, and Cygwin's and WSL's forms into `C:/x`."""
    if sys.platform == "win32" and (match := _DRIVE.match(path)):
        return f"{match[1].upper()}:/{path[match.end() :]}"
    return path
