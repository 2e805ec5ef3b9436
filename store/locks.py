"""Locks between processes. The system releases the locks of a process that dies."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress

from xxhash import xxh3_64_intdigest

from postil.protocol.errors import StorageFailed
from postil.store.home import Home

_LOCK_FILES = 64
"""Names are hashed onto this many files, so that no lock file ever has to be removed."""


def file_lock(home: Home, name: str) -> AbstractContextManager[None]:
    """Hold the lock called `name` for a block. Two names may share a file, so do not nest these."""
    return _hold_lock(home, str(xxh3_64_intdigest(name.encode()) % _LOCK_FILES))


def creation_lock(home: Home) -> AbstractContextManager[None]:
    """Hold the lock for creating a notes file or a socket. It has its own file, so it can be taken in a `file_lock`."""
    return _hold_lock(home, "create")


@contextmanager
def _hold_lock(home: Home, file_name: str) -> Iterator[None]:
    """Wait for the lock as long as it takes. If none can be had, as on a read-only disk, run the block without."""
    with ExitStack() as stack:
        with suppress(OSError, StorageFailed):
            folder = home.path / "locks"
            if not folder.is_dir():
                home.make_folder(folder)
            descriptor = os.open(folder / file_name, os.O_RDWR | os.O_CREAT, 0o600)
            stack.callback(os.close, descriptor)
            _acquire(descriptor)
        yield


def _acquire(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        while True:
            with suppress(PermissionError):
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
                return
            time.sleep(0.01)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX)
