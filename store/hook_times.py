"""When each host last reported an event in each project, for `postil doctor`. That is the time of an empty file."""

import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from postil.protocol.errors import StorageFailed
from postil.store.home import Home


def record_hook(home: Home, root: str, host_name: str) -> None:
    """Note that a hook has fired now, if the disk allows."""
    file = _find_file(home, root, host_name)
    try:
        os.utime(file)
    except OSError:
        with suppress(OSError, StorageFailed):
            home.make_folder(file.parent)
            file.touch(0o600)


def read_last_hook(home: Home, root: str, host_name: str) -> datetime | None:
    """Return when a hook last fired, or None if none has."""
    try:
        return datetime.fromtimestamp(_find_file(home, root, host_name).stat().st_mtime, UTC)
    except OSError:
        return None


def _find_file(home: Home, root: str, host_name: str) -> Path:
    return home.path / "hook-times" / f"{home.index_folder(root).name}.{host_name}"
