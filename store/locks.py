"""Processes taking turns. The system releases the lock of one that dies."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress

from xxhash import xxh3_64_intdigest

from postil.protocol.errors import StorageFailed
from postil.store.home import Home

_FILES = 64
"""Names share these, so that none ever has to be removed."""


def file_lock(home: Home, name: str) -> AbstractContextManager[None]:
    return _holding(home, str(xxh3_64_intdigest(name.encode()) % _FILES))


def creation_lock(home: Home) -> AbstractContextManager[None]:
    """It shares its file with no name, so it can be taken during another turn."""
    return _holding(home, "create")


@contextmanager
def _holding(home: Home, lock: str) -> Iterator[None]:
    """Waits for as long as it takes. Where no lock can be had, as on a read-only disk, the work goes on without."""
    with ExitStack() as stack:
        with suppress(OSError, StorageFailed):
            if not (folder := home.path / "locks").is_dir():
                home.make_folder(folder)
            file = os.open(folder / lock, os.O_RDWR | os.O_CREAT, 0o600)
            stack.callback(os.close, file)
            _lock(file)
        yield


def _lock(file: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        while True:
            with suppress(PermissionError):
                msvcrt.locking(file, msvcrt.LK_NBLCK, 1)
                return
            time.sleep(0.01)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX)
