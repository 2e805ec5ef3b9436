"""Replacing a damaged database that another process has open, which Windows does not let anyone delete.

Such a file gets a marker beside it, and every process moves on to the next *generation*: `NAME`, `NAME.1` and so on.
Markers stay, so that none moves back.
"""

import os
from contextlib import suppress
from itertools import count
from pathlib import Path

from postil.protocol.errors import StorageFailed
from postil.store.database import remove_database
from postil.store.files import writing


def find_current(first: Path) -> Path:
    """Return the file to open for a database, and delete its earlier generations if they are free by now."""
    path = first
    for number in count(1):
        if not is_retired(path):
            break
        with suppress(StorageFailed):
            remove_database(path)
        path = first.with_name(f"{first.name}.{number}")
    return path


def is_retired(path: Path) -> bool:
    """Tell whether a later generation has taken this file's place."""
    return os.access(f"{path}.retired", os.F_OK)


def discard_database(path: Path) -> None:
    """Delete a database that this process has closed, or retire it if that is refused."""
    try:
        remove_database(path)
    except StorageFailed:
        with writing(path):
            Path(f"{path}.retired").touch(mode=0o600)
