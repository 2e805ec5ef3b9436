"""Finding and running the user's programs, never from the working folder, which may hold anyone's code."""

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from subprocess import CompletedProcess


def find_program(name: str) -> str | None:
    """Return the program that a path names, or the first of this name in PATH's absolute folders.

    On Windows, `shutil.which` would look in the working folder first, and a process cannot be started from a `.cmd`
    file's name without its ending.
    """
    endings = [""]
    if sys.platform == "win32":
        known = [ending for ending in os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";") if ending]
        endings = [""] if name.lower().endswith(tuple(known)) else known
    folders = [""] if os.path.dirname(name) else filter(os.path.isabs, (one.strip('"') for one in os.get_exec_path()))
    candidates = (os.path.join(folder, name + ending) for folder in folders for ending in endings)
    return next((path for path in candidates if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def run_program(command: Sequence[str], **options: Any) -> "CompletedProcess[bytes]":
    """Run a command with the options of `subprocess.run`. Raise `OSError` if it cannot be started."""
    import subprocess

    program = find_program(command[0]) if command else None
    if program is None:
        raise FileNotFoundError(f"there is no program {''.join(command[:1])!r}")
    # A `.cmd` shim starts `node` by its name, for which cmd would look in the working folder too.
    environment = {**os.environ, "NoDefaultCurrentDirectoryInExePath": "1"}
    return subprocess.run([program, *command[1:]], env=environment, check=False, **options)
